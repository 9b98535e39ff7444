/* Implements sat.h in a build without CaDiCaL. */
#include "solver/sat/sat.h"

static answer give_up(void **state, problem *p, uint64_t effort)
{
    (void)state;
    (void)effort;
    return budget_give_up(&p->budget, STOP_NOT_BUILT);
}

const back_end sat_back_end = {.check = give_up,
                               .forget = back_end_keeps_nothing,
                               .stop = back_end_keeps_nothing,
                               .bytes = back_end_holds_nothing,
                               .unit_cost = 1,
                               .is_complete = true,
                               .polls_as_it_works = true};
