#include "harness/flip/rations.h"

#include "support/options.h"

static const unsigned percentages[RATION_KINDS] = {
    [RATION_CHECKS] = 4, [RATION_COVERED] = 25, [RATION_HARD] = 5};

static uint64_t share_of(uint64_t time, ration_kind kind) { return time / 100 * percentages[kind]; }

static uint64_t less_or_zero(uint64_t amount, uint64_t taken)
{
    return amount > taken ? amount - taken : 0;
}

void rations_begin_call(rations *r, uint64_t flip_time, bool is_free)
{
    r->call_time = flip_time;
    r->is_free = is_free;
}

void rations_end_call(rations *r, uint64_t time_taken)
{
    for (ration_kind kind = 0; kind < RATION_KINDS && !r->is_free; kind++)
        r->owed[kind] = less_or_zero(r->owed[kind], share_of(time_taken, kind));
}

ration ration_begin(const rations *r, ration_kind kind)
{
    uint64_t time = less_or_zero(share_of(r->call_time, kind), r->is_free ? 0 : r->owed[kind]);
    return (ration){kind, cpu_nanoseconds(),
                    cpu_budget_of(r->call_time == UNLIMITED ? UNLIMITED : time)};
}

bool ration_is_spent(ration *turn) { return cpu_budget_is_spent(&turn->time); }

void ration_end(rations *r, const ration *turn)
{
    if (!r->is_free)
        r->owed[turn->kind] += cpu_nanoseconds() - turn->began;
}
