#include "solver/words/words.h"

#include "expr/operation.h"
#include "solver/words/lemmas.h"
#include "solver/words/translate.h"
#include "support/clock.h"
#include "support/fork_guard.h"

/* In the nominal nanoseconds of back_end.h. */
enum { SUMMAND_COST = 40, Z3_UNIT_COST = 500, ROUND_COST = 200000, WORTH_STARTING_Z3 = 50000000 };

/* Z3 does not count its work on long numbers, so the clock ends a turn that overruns this much. */
enum { OVERRUN = 3 };

enum { MOST_TERMS = 1 << 16, MOST_POINT_ROUNDS = 24, LARGE_SUMMANDS = 4000 };
enum { BYTES_PER_STORED_WORD = 8 };

static void assign_inputs(linear_problem *l, const translation *t, problem *p)
{
    for (size_t i = 0; i < p->slice.variables.count; i++) {
        uint32_t variable = p->slice.variables.items[i];
        unsigned byte = 0;
        poly word = translate_input(t, variable, &byte);
        integer value =
            linear_knows(l, word) ? linear_value(l, word) : span_of(l->algebra, word).least;
        problem_assign(p, variable, (uint8_t)(integer_low_word(value) >> 8 * byte));
    }
}

static answer refine(linear_problem *l, const translation *t, problem *p, uint64_t effort)
{
    for (size_t i = 0; i < t->flags.count; i++)
        linear_require_any(l, (poly[]){poly_plus(l->algebra, t->flags.items[i], -1)}, 1);
    uint64_t allowed = effort / Z3_UNIT_COST;
    unsigned point_rounds = 0;
    for (uint64_t work = 0; work < allowed; work += ROUND_COST / Z3_UNIT_COST) {
        Z3_lbool result = linear_solve(l, allowed - work, &work);
        if (result != Z3_L_TRUE)
            return result == Z3_L_FALSE ? ANSWER_IMPOSSIBLE : ANSWER_UNDECIDED;
        assign_inputs(l, t, p);
        if (problem_verify(p))
            return ANSWER_POSSIBLE;
        problem_restart(p);
        lemma_kind added = add_lemmas(l);
        point_rounds += added == LEMMAS_AT_POINT;
        if (l->algebra->failed)
            break;
        if (added == LEMMAS_NONE || point_rounds > MOST_POINT_ROUNDS)
            return budget_give_up(&p->budget, STOP_UNSUITED);
    }
    return ANSWER_UNDECIDED;
}

static answer solve_linear(void **started, const translation *t, problem *p, uint64_t effort)
{
    if (!*started && effort < WORTH_STARTING_Z3)
        return ANSWER_UNDECIDED;
    size_t needed = (*started ? 0 : SESSION_BYTES) + SESSION_SPARE_BYTES;
    needed += t->algebra->polys.words.count * BYTES_PER_STORED_WORD;
    if (!budget_has_room(&p->budget, needed) || !heap_has_room(p->pool->heap, needed))
        return ANSWER_UNDECIDED;
    if (!z3_load(p->pool->heap))
        return budget_give_up(&p->budget,
                              p->pool->heap->exhausted ? STOP_OUT_OF_MEMORY : STOP_NOT_LOADED);
    if (!fork_guard_enter_z3())
        return budget_give_up(&p->budget, STOP_FORKED);
    z3_session *z = *started ? *started : session_new(&p->budget);
    linear_problem l = {.algebra = t->algebra, .session = z};
    p->budget.turn_ends_at = effort < UNLIMITED / OVERRUN ? clock_after(OVERRUN * effort) : 0;
    answer result =
        z && linear_start(&l, bit_length(effort) % 2) ? refine(&l, t, p, effort) : ANSWER_UNDECIDED;
    p->budget.turn_ends_at = 0;
    linear_free(&l);
    /* A context that was stopped at an arbitrary point is not trusted again. */
    bool is_large = l.size >= LARGE_SUMMANDS;
    *started = z && !z->failed && !z->ran_out && !is_large && z->result != Z3_L_UNDEF ? z : NULL;
    if (*started)
        session_clear(z);
    else if (z)
        session_dispose(z, is_large || z->result == Z3_L_UNDEF);
    fork_guard_leave_z3();
    return result;
}

static answer words_check(void **started, problem *p, uint64_t effort)
{
    const slice *part = problem_slice(p);
    if (!part || !problem_cone(p, &part->conjuncts, MOST_TERMS))
        return budget_give_up(&p->budget, STOP_UNSUITED);
    algebra g;
    translation t = {.algebra = &g, .pool = p->pool};
    algebra_start(&g, &p->budget, effort / SUMMAND_COST);
    if (!g.failed)
        translate_query(&t, p);
    bool is_too_large = g.failed && g.work <= g.most_work;
    answer result = g.failed                             ? ANSWER_UNDECIDED
                    : vector_last(&t.flags) == POLY_ZERO ? ANSWER_IMPOSSIBLE
                                                         : solve_linear(started, &t, p, effort);
    translation_free(&t);
    algebra_free(&g);
    if (result != ANSWER_UNDECIDED || p->budget.stopped != STOP_NONE)
        return result;
    return budget_give_up(&p->budget, is_too_large ? STOP_UNSUITED : STOP_EFFORT);
}

/* The state is a session of Z3 that holds nothing. */
static void words_stop(void **started)
{
    z3_session *z = *started;
    *started = NULL;
    if (z && fork_guard_enter_z3()) {
        session_dispose(z, false);
        fork_guard_leave_z3();
    } else if (z) {
        session_drop(z);
    }
}

static size_t words_bytes(const void *started) { return started ? SESSION_BYTES : 0; }

const back_end words_back_end = {.check = words_check,
                                 .forget = back_end_keeps_nothing,
                                 .stop = words_stop,
                                 .bytes = words_bytes,
                                 .floats = FLOATS_NEVER,
                                 .unit_cost = 1};
