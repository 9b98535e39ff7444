/* For a compiler that has no integer of 128 bits. */
#include "solver/linear/linear.h"

answer refute_linearly(linear_search *s, problem *p)
{
    (void)s;
    (void)p;
    return ANSWER_UNDECIDED;
}

void linear_search_free(heap *h, linear_search *s)
{
    (void)h;
    (void)s;
}
