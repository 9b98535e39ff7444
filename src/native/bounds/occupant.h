/* What the symbols and the debug information say lies at an address. */
#ifndef NATIVE_BOUNDS_OCCUPANT_H
#define NATIVE_BOUNDS_OCCUPANT_H

#include "native/executor/executor.h"

typedef struct {
    /* If it has no name, the gap between its neighbours. For an address in a red zone, or in the
     * room that rounding leaves after a block on the stack, it is the variable next to that. */
    variable variable;
    bool aggregate;   /* it may well be indexed */
    bool unoptimized; /* it is in a frame whose code names each variable by its own address */
    bool padding;     /* nothing is kept there */
    bool parameter;   /* it lies among its function's arguments */
    bool guarded;     /* a sanitizer has described it, and put red zones around it */
    bool nested;      /* its block ends before its frame does */
} occupant;

/* It has no bytes where there is nothing, and for heap blocks and inputs. */
occupant occupant_at(executor *ex, uint64_t address);

/* The nearest named variable that starts above `address`, within `reach`; else one of no bytes. */
occupant occupant_above(executor *ex, uint64_t address, uint64_t reach);

/* The bounds for a pointer that is first used there. */
variable bounds_of_occupant(executor *ex, const occupant *found);
variable bounds_of_area(variable v); /* the same, for a part of a frame that has no name */

/* Lets a pointer to `v` mean the named variable at `address` too, if there is one. */
void allow_alternative(executor *ex, variable *v, uint64_t address);

/* Whether the C library's code, or its like, is using its own data, which is taken on trust. */
bool is_runtimes_own(const executor *ex, uint64_t address);

#endif
