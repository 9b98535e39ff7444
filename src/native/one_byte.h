/* Values that depend on one input byte, which are cheaper to try in turn than to leave as a gap. */
#ifndef NATIVE_ONE_BYTE_H
#define NATIVE_ONE_BYTE_H

#include "native/machine.h"

/* The input byte of which `x` is a function; else VARIABLES_NONE or VARIABLES_MANY. */
static inline uint32_t only_byte_of(const machine *m, value x)
{
    if (is_constant(x))
        return VARIABLES_NONE;
    const term_node *node = term_at(m->pool, x.symbolic);
    return node->uninitialized ? VARIABLES_MANY : node->variable;
}

/* As machine_pin(), for a caller that may still fork: what depends on one byte forks over its
 * values. */
static inline uint64_t pin_unless_few(machine *m, value x, const char *reason)
{
    return only_byte_of(m, x) == VARIABLES_MANY ? machine_pin(m, x, reason)
                                                : machine_enumerate(m, x);
}

#endif
