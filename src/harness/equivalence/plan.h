/* What a comparison must do with its two functions: what the second gets, and what must agree. The
 * run in the engine and the real calls both follow it. */
#ifndef HARNESS_EQUIVALENCE_PLAN_H
#define HARNESS_EQUIVALENCE_PLAN_H

#include <symexe/equivalence.h>

#include "harness/equivalence/prototype.h"

typedef enum {
    SIDE_BY_SIDE,
    UNDO_RESULT,   /* the result becomes the first argument */
    UNDO_IN_PLACE, /* the `inout` buffers are passed on */
    UNDO_OUTPUT,   /* `sink` becomes `source` */
} arrangement;

typedef struct {
    sx_comparison request;
    prototype prototype;
    arrangement arrangement;
    /* The rest is for UNDO_OUTPUT. These are indexes of arguments. */
    size_t source, sink;
    size_t length;     /* that of `source`, if each function returns how much it wrote */
    size_t sized_like; /* the argument whose size the second function's `sink` has */
} plan;

bool plan_make(const sx_comparison *request, plan *out, error_record *error);

sx_type plan_second_result(const plan *p);
bool plan_compares_results(const plan *p);
tolerance plan_tolerance(const plan *p); /* for the second result */

bool numbers_agree(tolerance t, uint64_t a, uint64_t b);

/* How many bytes are compared as one at `offset`, in a buffer of `size`. */
static inline unsigned element_bytes(tolerance t, uint64_t offset, uint64_t size)
{
    return t.by_value && offset % (t.width / 8) == 0 && size - offset >= t.width / 8 ? t.width / 8
                                                                                     : 1;
}

#endif
