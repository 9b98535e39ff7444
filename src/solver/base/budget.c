#include "solver/base/budget.h"

#include "support/clock.h"

bool limits_run_is_over(const solver_limits *limits)
{
    return atomic_load(&limits->interrupted) || clock_nanoseconds() >= limits->deadline;
}

bool budget_poll(budget *b)
{
    uint64_t allowed = b->limits->query_time ? b->limits->query_time : b->options->solver_timeout;
    if (!b->timeout_at && b->limits->counts_cpu_time)
        b->cpu_time = cpu_budget_of(allowed);
    if (!b->timeout_at)
        b->timeout_at = clock_after(allowed);
    uint64_t now = clock_nanoseconds();
    b->polls++;
    if (b->heap->exhausted)
        budget_give_up(b, STOP_OUT_OF_MEMORY);
    else if (atomic_load_explicit(&b->limits->interrupted, memory_order_relaxed))
        budget_give_up(b, STOP_INTERRUPTED);
    else if (now >= b->limits->deadline)
        budget_give_up(b, STOP_DEADLINE);
    else if (now >= b->timeout_at &&
             (!b->limits->counts_cpu_time || cpu_budget_is_spent(&b->cpu_time)))
        budget_give_up(b, STOP_TIMEOUT);
    return budget_is_over(b);
}

bool budget_ends_turn(budget *b, size_t sudden_bytes)
{
    /* A refusal may be for time, so the poll comes after it and has the last word. */
    if (!heap_allows(b->heap, 1 + sudden_bytes))
        budget_give_up(b, STOP_MEMORY_LIMIT);
    if (budget_poll(b) || b->stopped == STOP_MEMORY_LIMIT)
        return true;
    return b->turn_ends_at && clock_nanoseconds() >= b->turn_ends_at;
}

void budget_excuse(budget *b, uint64_t nanoseconds)
{
    if (b->timeout_at && b->timeout_at <= UINT64_MAX - nanoseconds)
        b->timeout_at += nanoseconds;
}

uint64_t budget_room(const budget *b)
{
    return b->options->max_memory > b->heap->used ? b->options->max_memory - b->heap->used : 0;
}

bool budget_has_room(budget *b, size_t bytes)
{
    if (bytes > budget_room(b))
        budget_give_up(b, STOP_MEMORY_LIMIT);
    return !budget_ends_turn(b, bytes);
}

answer budget_give_up(budget *b, stop_reason reason)
{
    if (!budget_is_over(b))
        b->stopped = reason;
    return ANSWER_UNDECIDED;
}

const char *stop_reason_text(stop_reason reason)
{
    static const char *const texts[STOP_COUNT] = {
        [STOP_NONE] = "",
        [STOP_EFFORT] = "the solver gave up on an optional query",
        [STOP_UNSUITED] = "no back end suits the query (solver.backend)",
        [STOP_MEMORY_LIMIT] = "the query does not fit in the memory allowed (max-memory)",
        [STOP_FAILED] = "the solver's back end failed (solver.backend)",
        [STOP_NOT_BUILT] = "the library was built without CaDiCaL (solver.backend)",
        [STOP_ENVIRONMENT] = "a CADICAL_* environment variable rules out CaDiCaL (solver.backend)",
        [STOP_FORKED] = "Z3 cannot be used, as another thread was in it when this process forked",
        [STOP_NOT_LOADED] = "the query needs Z3, whose shared library cannot be loaded",
        [STOP_FUNCTION] = "a search found no input, and nothing is proved of sin, pow or the like",
        [STOP_TIMEOUT] = "the solver ran out of time (solver.timeout)",
        [STOP_DEADLINE] = "the run's time ran out in the solver (max-time)",
        [STOP_INTERRUPTED] = "the solver was interrupted",
        [STOP_OUT_OF_MEMORY] = "the solver ran out of memory",
    };
    return texts[reason];
}
