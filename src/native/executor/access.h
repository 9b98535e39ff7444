/* An access that is being checked, and the questions about its address that all checks share. */
#ifndef NATIVE_EXECUTOR_ACCESS_H
#define NATIVE_EXECUTOR_ACCESS_H

#include "native/executor/executor.h"

typedef struct {
    term guard; /* the access happens only for these inputs */
    value address, size;
    pointer_use use;
    bool direct; /* with no tag, it is the compiler's own access to a variable, and so is right */
    bool only_checked;
    struct widened_read *widened; /* for a read that may be one: see machine/widened.h */
} access_request;

/* One of the simple pointers that an address is a choice among. */
typedef struct {
    term guard, address, tag;
} pointer_case;

target target_in_region(executor *ex, pointer_case c, region_id region);

/* The condition that an address is in a range. */
term lies_within(executor *ex, term address, interval range);

bool may_hold(executor *ex, term guard, term condition);

/* A fault for the inputs that meet the guard, which make an access where there is no memory. */
void check_stray(executor *ex, term guard, term address, const access_request *request);

/* Records the faults that a target can have, and goes on with the other inputs. */
void check_target(executor *ex, target *one, term size, pointer_use use);
void check_if(executor *ex, fault_kind kind, term fails, const char *message);

#endif
