/* Implements sat.h in a build without CaDiCaL. */
#include "solver/sat/sat.h"

static answer give_up(void **state, problem *p, uint64_t effort)
{
    (void)state;
    (void)effort;
    return budget_give_up(&p->budget, STOP_NOT_BUILT);
}

static void drop_nothing(void **state) { (void)state; }

static size_t no_bytes(const void *state)
{
    (void)state;
    return 0;
}

const back_end sat_back_end = {.check = give_up,
                               .forget = drop_nothing,
                               .stop = drop_nothing,
                               .bytes = no_bytes,
                               .polls_as_it_works = true};
