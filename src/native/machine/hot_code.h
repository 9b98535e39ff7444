/* Decides which blocks are worth translating, and links the results. Where the system refuses
 * executable memory, no block ever gets any code, and the interpreter runs them all. */
#ifndef NATIVE_MACHINE_HOT_CODE_H
#define NATIVE_MACHINE_HOT_CODE_H

#include "native/executor/executor.h"
#include "native/translation.h"

typedef struct {
    block_exit way;
    const block *from;
    uint64_t earlier; /* one more than the index of the next that waits for the same block; or 0 */
} waiting_exit;

/* Finds the code for an indirect jump without a look at any block. */
typedef struct {
    uint64_t key; /* the block's address, doubled, plus one if it is foreign */
    const void *head;
} known_head;

/* The code for a return from the latest call at some depth. */
typedef struct {
    uint64_t address;
    const void *code;
} way_back;

enum { KNOWN_HEADS = 2048, WAYS_BACK = 64 };

typedef struct generated_code {
    way_back ways_back[WAYS_BACK];
    known_head heads[KNOWN_HEADS];
    code_memory memory;
    translator *translator; /* NULL until the first batch */
    bool has_ended;         /* the memory is full, or was refused */
    VECTOR(block *) batch;
    uint64_t steps_in_batch; /* that its blocks have been interpreted for */
    VECTOR(waiting_exit) exits;
    map waiting_for; /* from the address of a block with no code to the newest of `exits`, as above
                      */
} generated_code;

static inline known_head *known_head_at(generated_code *g, uint64_t address)
{
    return &g->heads[(address ^ address >> 12) % KNOWN_HEADS];
}

/* For a block with no code that is about to be interpreted. It may then have some. */
void note_interpreted(executor *ex, block *b, const engine_services *services);

void generated_code_free(engine *e);

#endif
