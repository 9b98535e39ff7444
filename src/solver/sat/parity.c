#include "solver/sat/parity.h"

#include <string.h>

enum { MOST_EXPANSIONS = 1 << 14 };

/* Adds a wire to the sorted set of those that occur an odd number of times, or takes it out. */
static bool toggle(circuit *c, wire w)
{
    numbers *odd = &c->odd_wires;
    size_t at = odd->count;
    while (at && odd->items[at - 1] > w)
        at--;
    size_t above = odd->count - at;
    if (at && odd->items[at - 1] == w) {
        memmove(&odd->items[at - 1], &odd->items[at], above * sizeof w);
        odd->count--;
        return true;
    }
    if (!vector_push(c->heap, odd, w))
        return false;
    memmove(&odd->items[at + 1], &odd->items[at], above * sizeof w);
    odd->items[at] = w;
    return true;
}

/* A gate is newer than its inputs, so the newest wire can only go by being expanded. */
bool parity_is_sum(circuit *c, wire sum, wire a, wire b)
{
    numbers *odd = &c->odd_wires;
    odd->count = 0;
    if ((sum != WIRE_FALSE && !toggle(c, sum)) || !toggle(c, a) || !toggle(c, b))
        return false;
    for (unsigned expansions = 0; odd->count; expansions++) {
        const gate *newest = &c->gates.items[wire_gate(vector_pop(odd))];
        if (newest->kind != GATE_XOR || expansions == MOST_EXPANSIONS || budget_tick(c->budget) ||
            !toggle(c, newest->in[0]) || !toggle(c, newest->in[1]))
            return false;
    }
    return true;
}
