/* What SSE's floating-point instructions and x87's have in common: exceptions, and comparisons
 * that set the integer flags. */
#ifndef NATIVE_X86_64_INSTRUCTIONS_FLOAT_STATUS_H
#define NATIVE_X86_64_INSTRUCTIONS_FLOAT_STATUS_H

#include "native/float_value.h"
#include "native/x86_64/instruction.h"

/* Gives up unless each of those is set. */
void require_masked(machine *m, uint64_t control, uint64_t exception_masks);

/* Sets MXCSR's flags from an operation's. The path ends for the inputs on which one traps. */
void raise_in_mxcsr(machine *m, value flags);

/* All 32 bits. */
value mxcsr_word(machine *m);

typedef struct {
    uint32_t modes;
    value flags;
} mxcsr_parts;

/* Forks over the modes that a new word may have, and checks them. */
mxcsr_parts parse_mxcsr(machine *m, value word);

/* All three hold of floats that are unordered. */
typedef struct {
    value below, equal, unordered;
} float_order;

float_order order_of(term_pool *pool, float_operation comparison, const long_value operands[3],
                     value *flags);
void set_flags_by_order(machine *m, float_order order);

#endif
