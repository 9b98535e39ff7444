/* All that the engine keeps of one path, besides the path's memory and constraints.
 *
 * A child resumes from a saved copy, and a merge joins two. A field that a join forgets gives one
 * side's value to the inputs of both, and so a wrong proof. So each field has its place in every
 * function of engine_state.c, and tests/native/executor perturbs them one by one. */
#ifndef NATIVE_EXECUTOR_ENGINE_STATE_H
#define NATIVE_EXECUTOR_ENGINE_STATE_H

#include "memory/interval.h"
#include "native/executor/call_stack.h"
#include TARGET_HEADER

enum { WALK_ENTRIES = 32, MOST_SEAMS = 6, MOST_STARTS = 16 };

/* The variable that an indexed access last went to, where no register can carry its tag. */
typedef struct {
    uint32_t key;
    term tag;
} walk_entry;

/* A value that the stack pointer had when a frame was grown or cut back by a computed amount, as
 * for a variable-length array. No object lies across it. */
typedef struct {
    uint64_t address, frame;
} stack_seam;

/* A block that the code is making on the stack: see bounds/stack_blocks.h. */
typedef struct {
    value rounded_size;    /* the last number that was rounded up to the stack's alignment */
    uint64_t instruction;  /* that moves the stack pointer, until the step is finished; else 0 */
    uint64_t top_before;   /* the stack pointer before it */
    uint32_t tagging_left; /* instructions for which a register may yet get the block's address */
} stack_growth;

/* The memory that existed at some moment, whose use a model wants to hear of: see
 * machine/watch.h. A zeroed one watches nothing. */
typedef struct {
    uint64_t stack_from;   /* writes to the stack from here up, unless it is 0 */
    object_id last_object; /* writes to the other objects up to this one */
    uint32_t has_reads;    /* of the host's writable memory */
} memory_watch;

typedef struct {
    cpu cpu; /* first, so that it follows the machine */
    call_stack calls;
    object_id host, written_map, statics, stack;
    bool ran_replacement;
    walk_entry walks[WALK_ENTRIES];
    stack_seam seams[MOST_SEAMS]; /* the lowest first */
    stack_growth growth;
    term starts[MOST_STARTS]; /* see may_be_an_end(); TERM_NONE ends them */
    unsigned result_bits;     /* that the outermost function returns, if that is known */
    uint64_t probed_frame;    /* it grows a page at a time, so that its seams mean nothing */
    uint64_t stack_unused;    /* the bytes below this offset are unwritten */
    uint64_t lowest_marked;   /* the shadow of the stack is clear below this address */
    interval stack_layered;   /* the addresses for which memory may hold more than their cells */
    memory_watch watch;
} engine_state;

/* Makes a running state that of a path which has run no code: one frame, and no objects yet.
 * This and engine_state_restore() return false when memory runs out. */
bool engine_state_reset(heap *h, engine_state *running);

/* A saved copy shares its frames with others, and cannot run. */
void engine_state_save(heap *h, engine_state *running, engine_state *saved);
bool engine_state_restore(heap *h, engine_state *running, const engine_state *saved);
void engine_state_release(heap *h, engine_state *state);

/* The entry of `starts` that has the tag, or else would get it; MOST_STARTS if there is no room. */
size_t engine_state_find_start(const engine_state *state, term tag);
void engine_state_add_start(engine_state *state, term tag);

/* The rest take saved copies. */
void engine_state_mark(const engine_state *state, term_pool *pool);
state_relation engine_state_compare(const engine_state *a, const engine_state *b);

/* Makes `into` stand for `other` too, for the inputs that meet the condition. The two must not be
 * STATES_APART. */
void engine_state_join(term_pool *pool, engine_state *into, const engine_state *other,
                       value condition);

#endif
