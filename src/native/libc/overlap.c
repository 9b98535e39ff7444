#include "native/libc/overlap.h"

#include <stdio.h>

static bool ends_before(machine *m, byte_range a, byte_range b)
{
    uint64_t last_start = machine_range(m, a.start).most, next = machine_range(m, b.start).least;
    return last_start <= next && machine_range(m, a.size).most <= next - last_start;
}

static value holds_start(machine *m, byte_range outer, byte_range inner)
{
    value distance = difference(m, untagged(inner.start), untagged(outer.start));
    return both(m, below(m, distance, outer.size), negated(m, is_zero(m, inner.size)));
}

/* Most copies are between two objects, which the ranges show without a query. */
value ranges_overlap(machine *m, byte_range a, byte_range b)
{
    if (ends_before(m, a, b) || ends_before(m, b, a))
        return constant(false);
    return either(m, holds_start(m, a, b), holds_start(m, b, a));
}

void check_no_overlap(machine *m, value overlaps)
{
    if (is_false(overlaps))
        return;
    char message[128];
    snprintf(message, sizeof message, "the source and the target of %s overlap",
             machine_model_name(m));
    machine_check(m, FAULT_OVERLAP, overlaps, message);
}
