/* From any address to the checked targets of an access. */
#ifndef NATIVE_MACHINE_RESOLVE_H
#define NATIVE_MACHINE_RESOLVE_H

#include "native/machine/state.h"

typedef struct {
    term guard; /* the access happens only for these inputs */
    value address, size;
    pointer_use use;
    bool direct; /* with no tag, it is the compiler's own access to a variable, and so is right */
    bool only_checked;
} access_request;

/* Records the faults that the access can have, goes on with the other inputs, and replaces `out`
 * with narrow targets for them. Returns the most bytes that it can touch. */
uint64_t resolve_access(thread *t, access_request request, targets *out);

/* One of the simple pointers that an address is a choice among. */
typedef struct {
    term guard, address, tag;
} pointer_case;

typedef void case_visitor(thread *t, pointer_case c, void *user);

/* Visits cases whose tags are constants. It forks where a tag cannot be taken apart. */
void visit_cases(thread *t, term guard, value pointer, case_visitor *visit_case, void *user);

/* A constant in the address that is itself an address, or the pointer's origin; else 0. */
uint64_t anchor_of(thread *t, pointer_case c);

/* What an address with no telling tag is meant to stay inside. */
typedef struct {
    variable variable; /* GRIP_UNBOUNDED stands for the whole stretch that holds its start */
    /* Where an access on constants would be seen to leave the variable, too. */
    interval evident[2];
    bool inferred;
} intention;

/* It may record faults, fork, and restrict the path. Returns false if no input is left to the case.
 */
bool infer_intention(thread *t, pointer_case c, const access_request *request, intention *out);

target target_in_region(thread *t, pointer_case c, region_id region);

/* The condition that an address is in a range. */
term lies_within(thread *t, term address, interval range);

bool may_hold(thread *t, term guard, term condition);

/* A fault for the inputs that meet the guard, which make an access where there is no memory. */
void check_stray(thread *t, term guard, term address, const access_request *request);

#endif
