/* What the engine and a target's translator know of each other.
 *
 * The translator turns a block into code for the host, which keeps all state where the interpreter
 * does. That code handles only the plain case of each instruction: constant operands, and tags that
 * need no new term. It tests for that case before it changes anything, and otherwise has the
 * interpreter run the instruction. So it puts no question to the path, and a path may change
 * between the two at any instruction. */
#ifndef NATIVE_TRANSLATION_H
#define NATIVE_TRANSLATION_H

#include "native/instruction.h"
#include "support/code_memory.h"

/* ---- What the engine does for generated code ---- */

/* What is known of a memory operand, and so what generated code passes as its address. */
typedef enum {
    ROUTE_SLOT,    /* a distance from the stack pointer: the address, with no tag */
    ROUTE_FIXED,   /* one from the instruction: the same */
    ROUTE_THREAD,  /* one from the thread pointer: the same */
    ROUTE_POINTER, /* the sum, with the tag of the one register that has any; perhaps symbolic */
    ROUTE_FRAME,   /* the same, where the base is the frame pointer's register and has no index */
    ROUTE_INDEXED_FRAME,
    ROUTE_GENERAL, /* nothing: the engine works it out from registers that are constants */
    ROUTE_COUNT
} operand_route;

/* In a value's `symbolic`, or as false: the interpreter must run the instruction. */
#define NOT_DONE UINT32_MAX

enum { ACCESS_SIZES = 4 }; /* 1, 2, 4 and 8 bytes. Only the last may be symbolic, or have a tag. */

/* A value as two words: its terms above its bits. Compilers keep it in two registers and, unlike a
 * struct, pass it on through a tail call. */
__extension__ typedef unsigned __int128 value_words;

/* In place of its terms, an address on ROUTE_SLOT or ROUTE_FIXED has that of the instruction if it
 * is only computed, or if a word is loaded on ROUTE_FIXED. An access on ROUTE_SLOT gets no `i`. */
typedef value_words quick_load(machine *m, const instruction *i, value_words address);
typedef bool quick_store(machine *m, const instruction *i, value_words address, value_words x);
typedef bool quick_vector_access(machine *m, const instruction *i, value_words address,
                                 value *words);

typedef struct {
    quick_load *load[ROUTE_COUNT][ACCESS_SIZES];
    quick_store *store[ROUTE_COUNT][ACCESS_SIZES];
    quick_load *address[ROUTE_COUNT]; /* as machine_address() gives one that is not accessed */
    /* Of two words, and of four. A load that is not done writes none of them. */
    quick_vector_access *load_vector[ROUTE_COUNT][2], *store_vector[ROUTE_COUNT][2];
    bool (*push)(machine *m, value_words x);
    value_words (*pop)(machine *m);
} quick_accesses;

typedef struct {
    const quick_accesses *accesses;
    /* For a direct call, whose exit follows. `entered` is its destination if `call_leaves`, or 0.
     * `back` is the code of the exit to `return_address`. */
    void (*call)(machine *m, const instruction *i, uint64_t return_address, const void *back,
                 uint64_t entered);

    /* Each of these gives the code with which to go on. The first interprets from an instruction of
     * the current block on, and the second is for an exit that is not linked. */
    const void *(*interpret)(machine *m, const instruction *i);
    const void *(*arrive)(machine *m, uint64_t pc);
    const void *(*jump_to)(machine *m, uint64_t pc, bool is_foreign);
    const void *(*call_to)(machine *m, const instruction *i, uint64_t return_address,
                           const void *back, uint64_t pc, bool is_foreign);
    const void *(*return_from)(machine *m, const instruction *i);

    /* Two handlers of the engine's own. The first stands for a direct jump, and the second does
     * nothing unless the comparison before it has found its operands equal. */
    instruction_handler *jump, *note_if_equal;

    /* Distances from the machine. A block is not entered once `steps` has reached `next_pause`. */
    int32_t current_block, steps, next_pause, thread_pointer;
} engine_services;

/* ---- What the translator does ---- */

/* Where generated code can take over from the interpreter, before some instruction. */
typedef struct resume_point {
    const void *code; /* NULL if it cannot */
    uint64_t assumed; /* see translator_may_enter() */
} resume_point;

/* A direct jump to another block. It goes through `arrive` until it is linked. */
typedef struct {
    uint8_t *site; /* NULL for none */
    uint64_t target;
} block_exit;

typedef struct {
    const void *block; /* for `current_block`; the instructions lie inside it */
    const instruction *instructions;
    uint32_t count;
    uint64_t address;
    int32_t permission;   /* from the machine to a bool without which it is not entered; or 0 */
    bool plain_addresses; /* an address that is computed from numbers gets no tag */
    bool links_call;      /* its last instruction is a call that `call` may run */
    bool call_leaves, is_foreign; /* passed on to the services */
    bool follows_last;            /* the last exit that was made leads here, and may be linked */

    /* Results. The first resume point assumes nothing, and leaves the counting to its user. */
    resume_point *entries; /* one for each instruction */
    const void *head;      /* for links: it counts the block's steps */
    block_exit exits[2];   /* the second, if it has one, is the last of its code */
} block_translation;

typedef struct translator translator;

/* Both outlive it, and the memory is writable whenever it is used. NULL when memory runs out. */
translator *translator_new(heap *h, const engine_services *services, code_memory space);
void translator_free(translator *t);

bool translator_has_room(const translator *t); /* for any one block */

/* Returns false if it fails, after which none of its code may be run. */
bool translate_block(translator *t, block_translation *b);

void translator_link(block_exit from, const void *head);

/* Whether the registers are as the code at an resume point takes them to be. */
bool translator_may_enter(machine *m, uint64_t assumed);

/* Runs generated code, until a service answers with translator_way_out(). */
void translator_run(const translator *t, machine *m, const void *code);
const void *translator_way_out(const translator *t);

#endif
