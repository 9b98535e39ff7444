#include "solver/exhaust/exhaust.h"

#include "solver/exhaust/float_steps.h"
#include "solver/exhaust/lower.h"
#include "solver/exhaust/vector_loop.h"

enum { MOST_TERMS = 1 << 16, BYTES_PER_TERM = 512 };

/* In nominal nanoseconds, for ten steps on one row. */
static const uint8_t step_costs[] = {[VECTORS_NONE] = 50, [VECTORS_AVX2] = 2, [VECTORS_AVX512] = 1};

enum { COST_PER_POLL = 200000 };

/* It stretches a turn by up to this much, if that will be its last. */
enum { LAST_STRETCH = 16 };

/* More than 2^32 inputs are only tried if they take no longer than this. */
#define LONGEST_OPTIONAL_SEARCH UINT64_C(4000000000)

typedef struct {
    heap *heap;
    uint64_t serial; /* of the query */
    space space;
    program program;
    vector_loop loop;
    void *memory;
    lane_vector *values, *table;
    uint64_t tables_done, next_table;
} exhaustion;

static void exhaust_stop(void **state)
{
    exhaustion *e = *state;
    *state = NULL;
    if (!e)
        return;
    vector_loop_free(&e->loop);
    program_free(&e->program);
    vector_free(e->heap, &e->space.wheels);
    heap_free(e->heap, e->memory);
    heap_free(e->heap, e);
}

static bool prepare(exhaustion *e, problem *p, vector_set widest)
{
    const slice *part = problem_slice(p);
    program_start(&e->program, e->heap);
    if (!part || !problem_cone(p, &part->conjuncts, MOST_TERMS) || !space_plan(&e->space, p) ||
        !budget_has_room(&p->budget, BYTES_PER_TERM * p->cone.order.count) ||
        !lower_query(p, &e->space, &e->program))
        return false;
    size_t steps = e->program.code.count, size = sizeof(lane_vector);
    e->memory = heap_zeroed(e->heap, steps + e->space.rows * e->space.columns + 1, size);
    if (!e->memory)
        return false;
    e->values = (lane_vector *)((char *)e->memory + (size - (uintptr_t)e->memory % size));
    e->table = e->values + steps;
    space_fill_table(&e->space, e->table);
    e->loop = vector_loop_compile(&e->program, e->values, widest);
    return !e->heap->exhausted;
}

/* If evaluation accepts no lane of the row, the last is left for the caller to reject. */
static answer propose(const exhaustion *e, problem *p, size_t row)
{
    for (size_t lane = 0; lane < VECTOR_LANES; lane++) {
        problem_restart(p);
        space_assign(&e->space, e->next_table, row * VECTOR_LANES + lane, p);
        if (problem_verify(p))
            break;
    }
    return ANSWER_POSSIBLE;
}

static answer go_on(exhaustion *e, problem *p, uint64_t effort)
{
    const space *s = &e->space;
    uint64_t cost = s->rows * e->program.code.count * step_costs[e->loop.set] / 10 + 1;
    uint64_t left = s->tables - e->tables_done, affordable = effort / cost + 1;
    uint64_t turn = left / LAST_STRETCH <= affordable ? left : affordable;
    if (s->inputs - 1 > UINT32_MAX && left > LONGEST_OPTIONAL_SEARCH / cost)
        return budget_give_up(&p->budget, STOP_UNSUITED);
    uint32_t settings[2 * MOST_WHEELS];
    for (uint64_t done = 0, unpolled = 0; done < turn; done++, e->tables_done++, unpolled += cost) {
        p->budget.overtime += done < affordable ? 0 : cost;
        if (unpolled >= COST_PER_POLL && budget_poll(&p->budget))
            return ANSWER_UNDECIDED;
        unpolled %= COST_PER_POLL;
        space_settings(s, e->next_table, settings);
        size_t row = e->loop.set != VECTORS_NONE
                         ? vector_loop_run(&e->loop, e->values, settings, e->table, s->rows)
                         : program_interpret(&e->program, e->values, settings, e->table, s->rows);
        if (row < s->rows)
            return propose(e, p, row);
        e->next_table = (e->next_table + s->stride) % s->tables;
    }
    return e->tables_done == s->tables ? ANSWER_IMPOSSIBLE
                                       : budget_give_up(&p->budget, STOP_EFFORT);
}

static answer take_turn(void **state, problem *p, uint64_t effort, vector_set widest)
{
    exhaustion *e = *state;
    if (!e || e->serial != p->serial) {
        exhaust_stop(state);
        *state = e = heap_alloc(p->pool->heap, sizeof *e);
        if (e)
            *e = (exhaustion){.heap = p->pool->heap, .serial = p->serial};
        if (!e || !prepare(e, p, widest)) {
            exhaust_stop(state);
            return budget_give_up(&p->budget, STOP_UNSUITED);
        }
    }
    answer result = go_on(e, p, effort);
    if (result != ANSWER_UNDECIDED || p->budget.stopped != STOP_EFFORT)
        exhaust_stop(state);
    return result;
}

static answer compile_and_run(void **state, problem *p, uint64_t effort)
{
    return take_turn(state, p, effort, VECTORS_AVX512);
}

static answer compile_to_avx2_and_run(void **state, problem *p, uint64_t effort)
{
    return take_turn(state, p, effort, VECTORS_AVX2);
}

static answer interpret(void **state, problem *p, uint64_t effort)
{
    return take_turn(state, p, effort, VECTORS_NONE);
}

static size_t exhaust_bytes(const void *state)
{
    const exhaustion *e = state;
    return e ? e->loop.code.size : 0;
}

#define EXHAUST_WITH(how)                                                                          \
    {                                                                                              \
        .check = (how), .forget = exhaust_stop, .stop = exhaust_stop, .bytes = exhaust_bytes,      \
        .unit_cost = 1, .keeps_float = has_float_step, .polls_as_it_works = true                   \
    }

const back_end exhaust_back_end = EXHAUST_WITH(compile_and_run);
const back_end avx2_exhaust_back_end = EXHAUST_WITH(compile_to_avx2_and_run);
const back_end interpreting_exhaust_back_end = EXHAUST_WITH(interpret);
