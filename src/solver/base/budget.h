/* What one query may spend, and why it was given up. */
#ifndef SOLVER_BASE_BUDGET_H
#define SOLVER_BASE_BUDGET_H

#include "solver/base/query.h"
#include "support/cpu_budget.h"

typedef enum {
    STOP_NONE,
    /* These end one back end's turn; another may still answer. */
    STOP_EFFORT,
    STOP_UNSUITED,
    STOP_MEMORY_LIMIT,
    STOP_FAILED,
    STOP_NOT_BUILT,
    STOP_ENVIRONMENT,
    STOP_FORKED,
    STOP_NOT_LOADED,
    STOP_FUNCTION,
    /* These end the query. */
    STOP_TIMEOUT,
    STOP_DEADLINE,
    STOP_INTERRUPTED,
    STOP_OUT_OF_MEMORY,
    STOP_COUNT
} stop_reason;

typedef struct {
    heap *heap;
    const options *options;
    const solver_limits *limits;
    uint64_t timeout_at;   /* 0 until the clock is first read, which most queries never do */
    cpu_budget cpu_time;   /* starts with it, if the limits ask */
    uint64_t turn_ends_at; /* for a back end whose work cannot all be counted; 0 for never */
    uint32_t ticks;
    uint64_t polls;    /* a measure of work */
    uint64_t overtime; /* by which a back end has stretched its turn, in nominal nanoseconds */
    stop_reason stopped;
    struct background_thread
        *newest_thread; /* these two are background.c's, and outlast the query */
    uint64_t background_faults;
} budget;

static inline bool budget_is_over(const budget *b) { return b->stopped >= STOP_TIMEOUT; }

/* Reads the clock, and tells whether the query must end. */
bool budget_poll(budget *b);

/* The same for each small step of a long loop: few of them read the clock. */
static inline bool budget_tick(budget *b)
{
    return ++b->ticks % 1024 == 0 ? budget_poll(b) : budget_is_over(b);
}

/* Whether a back end must stop: as for budget_poll(), or at `turn_ends_at`, or because "max-memory"
 * leaves no room for what it may take at a stroke. */
bool budget_ends_turn(budget *b, size_t sudden_bytes);

/* Keeps time that was spent on other things from counting towards "solver.timeout". */
void budget_excuse(budget *b, uint64_t nanoseconds);

/* The bytes that "max-memory" leaves to the back ends. */
uint64_t budget_room(const budget *b);

/* Whether it leaves so many. If not, the turn is over. */
bool budget_has_room(budget *b, size_t bytes);

/* Records the reason, unless the query is over for another. */
answer budget_give_up(budget *b, stop_reason reason);

const char *stop_reason_text(stop_reason reason);

#endif
