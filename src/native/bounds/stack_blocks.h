/* Variable-length arrays and the blocks of alloca(), which no debug information places.
 *
 * A checked build announces each, with its size. Unoptimised code shows the size as it rounds it
 * up. In other code there are only seams: the stack pointer before and after each computed step. */
#ifndef NATIVE_BOUNDS_STACK_BLOCKS_H
#define NATIVE_BOUNDS_STACK_BLOCKS_H

#include "native/executor/executor.h"

/* Notes, which run before the instructions that target.h names. */
void note_rounded_size(machine *m, const instruction *self);
void note_stack_step(machine *m, const instruction *self);
void note_stack_probe(machine *m, const instruction *self);

/* The block of the frame at `depth` that holds `address`, or whose red zones do if it is `guarded`,
 * or else whose rounding does. */
bool stack_block_near(executor *ex, size_t depth, uint64_t address, bool guarded, variable *out);

#endif
