/* Evaluates terms while each byte is known only to lie in a set. A choice whose condition is
 * settled is followed, so that a read at a settled index is just the byte that it finds. */
#ifndef SOLVER_STAGES_PARTIAL_H
#define SOLVER_STAGES_PARTIAL_H

#include "solver/problem/problem.h"

typedef enum {
    PARTIAL_KNOWN,  /* it is `number` */
    PARTIAL_OFFSET, /* it is the variable plus `number`, wrapping at the term's width */
    PARTIAL_TEST,   /* a bit that is set for some of the variable's values: see partial_test() */
    PARTIAL_WAITS_FOR_TEST, /* more can be said once that test is settled */
    PARTIAL_WAITS,          /* more can be said once the variable has one value */
} partial_kind;

typedef struct {
    uint64_t number;
    uint32_t variable;
    partial_kind kind;
} partial_value;

typedef struct {
    byte_set values;
    uint32_t variable, count;
    uint32_t replaced; /* what `newest_set` had before */
} narrowed_set;

typedef struct {
    term subject;
    partial_value value;
} partial_result;

/* A zeroed one is ready for partial_begin(). */
typedef struct {
    problem *problem;
    long fuel;     /* in terms; once it is spent, no result means anything */
    bool off_path; /* a term has a value that the path rules out, until the sets are widened */

    VECTOR(narrowed_set) sets;
    column newest_set; /* by variable: the position in `sets`, plus one */

    /* A known value holds until its sets are widened again, and the others for one pass. */
    VECTOR(partial_result) results[2];
    column positions; /* by term: twice the position, plus one if it is known */
    VECTOR(byte_set) tests;
} partial;

typedef struct {
    size_t sets, known;
} partial_mark;

/* Starts from the path's domains. */
void partial_begin(partial *e, problem *p, long fuel);
void partial_free(heap *h, partial *e);

/* The pointer is valid until the next call of any function here. */
const narrowed_set *partial_set(partial *e, uint32_t variable);

/* `values` is a part of the variable's set. Returns false, changing nothing, if it is empty. */
bool partial_narrow(partial *e, uint32_t variable, const byte_set *values);

static inline partial_mark partial_now(const partial *e)
{
    return (partial_mark){e->sets.count, e->results[true].count};
}

void partial_undo(partial *e, partial_mark mark);

/* Results of an earlier pass hold for narrower sets too, but may say less than could be said. */
void partial_start_pass(partial *e);
partial_value partial_evaluate(partial *e, term t);

/* The values in the variable's set for which a test of this pass gives `outcome`. */
byte_set partial_test(partial *e, partial_value test, bool outcome);

#endif
