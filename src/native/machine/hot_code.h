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

typedef struct generated_code {
    code_memory memory;
    translator *translator; /* NULL until the first batch */
    bool has_ended;         /* the memory is full, or was refused */
    VECTOR(block *) batch;
    uint64_t steps_in_batch; /* that its blocks have been interpreted for */
    VECTOR(waiting_exit) exits;
    map waiting_for; /* from the address of a block with no code to the newest of `exits`, as above
                      */
} generated_code;

/* For a block with no code that is about to be interpreted. It may then have some. */
void note_interpreted(executor *ex, block *b, const engine_services *services);

void generated_code_free(engine *e);

#endif
