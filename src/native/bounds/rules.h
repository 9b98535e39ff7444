/* What the lists of rules offer one another. */
#ifndef NATIVE_BOUNDS_RULES_H
#define NATIVE_BOUNDS_RULES_H

#include "native/bounds/bounds.h"
#include "native/bounds/occupant.h"
#include "native/bounds/origins.h"

/* An access this close to a variable, in padding, is taken for that variable's. */
enum { PADDING_REACH = 32 };

/* How far below an array compilers are seen to fold its address. */
enum { FOLDING_REACH = 256 };

/* Further from its variable, a tag has more likely strayed through a difference of pointers. */
enum { TAG_REACH = 4096 };

static inline interval surroundings_of(const variable *v)
{
    return interval_widened(variable_extent(v), TAG_REACH);
}

/* ---- taken_address.c ---- */

origin_entry *find_origin(executor *ex, origin_entry *entry, uint64_t address);

/* The tag for an address that the current instruction takes. */
static inline const origin_entry *origin_of(executor *ex, uint64_t address)
{
    origin_entry wanted = origin_wanted(ex, ex->current->address, address);
    origin_entry *entry = origin_place(ex, wanted.instruction, address);
    if (is_same_origin(entry, wanted))
        return entry;
    *entry = wanted;
    return find_origin(ex, entry, address);
}

/* A note: see notes.c for where it runs. */
void tag_immediate_address(machine *m, const instruction *self);

/* ---- first_use.c ---- */

/* Whether a variable's slot now holds something larger. */
bool slot_has_grown(executor *ex, const variable *v);

/* Whether the tag alone decides what an access at `address` may touch. */
bool tag_decides(executor *ex, term tag, uint64_t address);

/* The tag for an access at a constant address whose own tag does not decide. `pointer` is the value
 * that it was reached from, or 0 if the instruction itself names the address. */
term bind_access(executor *ex, value address, uint64_t pointer);

/* Lists what a verdict takes for granted once an access has had bounds that are not exact. */
void note_partial_bounds(executor *ex, uint64_t address);

/* ---- symbolic.c ---- */

access_bounds bounds_of_symbolic_access(executor *ex, pointer_case c,
                                        const access_request *request);

/* ---- cases.c ---- */

/* A constant in the address that is itself an address, or the pointer's origin; else 0. */
uint64_t anchor_of(executor *ex, pointer_case c);

#endif
