/* Implements sat.h in a build without CaDiCaL. */
#include "solver/sat/sat.h"

answer sat_check(sat **s, problem *p, uint64_t effort)
{
    (void)s;
    (void)effort;
    return budget_give_up(&p->budget, STOP_NOT_BUILT);
}

void sat_free(sat *s) { (void)s; }

size_t sat_bytes(const sat *s)
{
    (void)s;
    return 0;
}
