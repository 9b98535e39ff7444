/* Decodes straight runs of instructions, once each, with their models and imports. */
#ifndef NATIVE_MACHINE_BLOCKS_H
#define NATIVE_MACHINE_BLOCKS_H

#include "native/executor/executor.h"

/* Ends the path if there is no code at `address` that can be run. */
block *block_at(executor *ex, uint64_t address);

/* Ends the path if it has written to the block's code. */
void block_check_unchanged(executor *ex, const block *b);

/* Stands for a jump through a slot, whose destination is its immediate. */
void jump_to_import(machine *m, const instruction *self);

/* Whether it calls its immediate, perhaps in place of a slot, and does nothing else. */
bool is_direct_call(const instruction *i);

#endif
