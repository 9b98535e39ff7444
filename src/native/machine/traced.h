/* Memory on a path that traces a fuzzer's seed (path/trace.h). Addresses and sizes take the seed's
 * values, so every access is as cheap as a concrete one, and what other values would do is left in
 * the trace as a check. Only reads of small tables keep their dependence on the input. */
#ifndef NATIVE_MACHINE_TRACED_H
#define NATIVE_MACHINE_TRACED_H

#include "native/machine.h"

/* A block of up to this size keeps a size that depends on the input. Each access to it is then a
 * check, which finds a size that wraps around, but is too slow for the pixels of an image. */
enum { LARGEST_UNPINNED_BLOCK = 256 };

static inline bool is_traced(const machine *m) { return m->path->trace != NULL; }

/* Whether it depends on the input in a way that the functions below would remove. */
static inline bool needs_pinning(const machine *m, value x)
{
    return is_traced(m) && (x.symbolic || (x.tag && !term_is_const(m->pool, x.tag)));
}

/* The seed's value, which is not recorded. */
uint64_t traced_example(machine *m, value x);

/* The seed's value, from here on. */
value traced_pin(machine *m, value x);

/* The same for the address of an access, after noting that it might leave its object. */
value traced_address(machine *m, value address, value size);

/* Whether the seed makes an access that is under this guard. */
bool traced_guard(machine *m, term guard);

value traced_load(machine *m, value address, unsigned bytes);

/* How many bytes from a constant address on can be read without a fault. */
uint64_t traced_room(machine *m, value address);

/* Keeps the term of a new block's size, for the checks of its accesses. */
void traced_note_size(machine *m, value start, value size);

#endif
