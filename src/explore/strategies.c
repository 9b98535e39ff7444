#include "explore/strategies.h"

#include "explore/guesser.h"
#include "explore/prover.h"
#include "explore/run_report.h"
#include "explore/schedule.h"
#include "memory/interval.h"
#include "support/clock.h"

#define SHORTEST_TURN (10 * MILLISECOND)
#define LONGEST_TURN (100 * MILLISECOND)
#define FIRST_QUERY_TIME (250 * MILLISECOND)
#define INVITED_QUERY_TIME (5000 * MILLISECOND)
#define HARD_QUERY_SPACING (50 * MILLISECOND)
#define AFTER_WRONG_INVARIANT (200 * MILLISECOND)
#define INDUCTION_HEAD_START (3000 * MILLISECOND) /* by then it has mostly succeeded or failed */
#define SPLIT_SPACING (5 * MILLISECOND)
#define ON_TRIAL (400 * MILLISECOND)
#define EAGER_GUESSING (50 * MILLISECOND)

/* After a search that left only the gaps of limits, the provers get this long, and as long again as
 * the run has taken. */
#define GRACE (3 * NANOSECONDS_PER_SECOND)

/* The search's first turn is counted and not timed, so that a small one always ends the same way.
 * It is about a tenth of a second, and ends by then if it has hard queries. */
enum {
    FIRST_TURN = 1 << 24,
    WORK_OF_A_FORK = 512,
    WORK_OF_A_HARD_QUERY = 1 << 16,
    DEEP_PATH = 512
};

enum {
    INVITED_SHARE = 64,
    FULL_SHARE = 16,
    SMALL_SHARE = 2,
    LEAST_SHARE = 1,
    FORCED_SHARE = 1 << 10
};

/* With fewer forks and merges, a hard query is likely to come from arithmetic, not from a loop. */
enum { FEW_BRANCHES = 8, FEW_PRUNED = 64 };

typedef enum {
    BY_INDUCTION,
    BY_PRUNING,
    BY_EXHAUSTION,
    BY_GUESSES,
    BY_SEARCH,
    STRATEGY_COUNT
} strategy;

enum { PROVER_COUNT = BY_GUESSES };

static const struct {
    abstraction_kind kind;
    const char *states, *seconds, *proofs;
} provers[PROVER_COUNT] = {
    {ABSTRACT_BY_INDUCTION, "induction.states", "induction.seconds", "induction.proofs"},
    {ABSTRACT_BY_PRUNING, "prune.states", "prune.seconds", "prune.proofs"},
    {ABSTRACT_NOTHING, "exhaust.splits", "exhaust.seconds", "exhaust.proofs"},
};

typedef struct strategies {
    struct {
        uint64_t option; /* STRATEGY_OFF once it has failed */
        uint64_t spent, work;
        uint64_t debt; /* its time, each piece divided by its share then; the least goes next */
    } of[STRATEGY_COUNT];
    prover provers[PROVER_COUNT];
    guesser guesser;
    bool is_fair, have_begun, has_ending;
    bool is_proved;
    strategy whose_turn, proved_by;
    bool is_settled;
    uint64_t turn_began, turn_ends, grace_ends;
    uint64_t hard_queries; /* of the search's */
    uint64_t query_time;   /* the search's, while a prover may spare it the query */
} strategies;

static bool is_on(const strategies *s, strategy which)
{
    return s->of[which].option != STRATEGY_OFF;
}

static uint64_t work_so_far(const workspace *w)
{
    return w->steps + WORK_OF_A_FORK * (w->forks + w->merges) +
           WORK_OF_A_HARD_QUERY * solver_hard_queries(w->solver);
}

/* Without loops, or without merges and splits, a prover would only repeat the search. It is given
 * some work to find them in, which is counted, so that a slow machine gives the same verdict. */
static bool is_promising(const sx_context *cx, strategy which)
{
    const prover *pr = &cx->strategies->provers[which];
    if (!is_on(cx->strategies, which) || !pr->has_started ||
        cx->strategies->of[which].option == STRATEGY_ON ||
        cx->strategies->of[which].work < FIRST_TURN / 32)
        return is_on(cx->strategies, which);
    return which == BY_EXHAUSTION ? pr->abstraction->states || cx->shared.merges
                                  : pr->abstraction->has_loops;
}

static bool has_hard_queries(const sx_context *cx)
{
    return cx->strategies->query_time > FIRST_QUERY_TIME ||
           cx->strategies->hard_queries * HARD_QUERY_SPACING > cx->strategies->of[BY_SEARCH].spent;
}

/* A prover that has run so long with little to show mostly repeats the search's own queries. */
static uint64_t share_of(const sx_context *cx, strategy which)
{
    const strategies *s = cx->strategies;
    uint64_t spent = s->of[which].spent;
    if (s->of[which].option == STRATEGY_ON)
        return FORCED_SHARE;
    if (which == BY_SEARCH)
        return FULL_SHARE;
    if (which == BY_GUESSES)
        return spent < EAGER_GUESSING ? FULL_SHARE : SMALL_SHARE;
    const abstraction *a = s->provers[which].abstraction;
    if (!a || !is_promising(cx, which))
        return LEAST_SHARE;
    bool splits_much = a->states * SPLIT_SPACING > spent;
    if (which == BY_EXHAUSTION && has_hard_queries(cx))
        return splits_much || spent < ON_TRIAL ? FULL_SHARE : SMALL_SHARE;
    if (which == BY_EXHAUSTION)
        return LEAST_SHARE;
    if (which == BY_INDUCTION)
        return a->has_invariants                              ? INVITED_SHARE
               : a->has_loops && spent < INDUCTION_HEAD_START ? 3 * FULL_SHARE
                                                              : FULL_SHARE;
    bool prunes_much = a->pruned > FEW_PRUNED && a->pruned >= a->states / 2;
    return prunes_much || spent < ON_TRIAL / 4 ? FULL_SHARE : SMALL_SHARE;
}

static void limit_queries(sx_context *cx, uint64_t time, bool postpones)
{
    workspace *w = &cx->shared;
    w->limits.query_time = time < w->options.solver_timeout ? time : 0;
    w->postpones_queries = postpones && w->limits.query_time;
}

static void give_turn(sx_context *cx, strategies *s, strategy which)
{
    _Static_assert((int)STRATEGY_COUNT <= SOLVER_CLIENTS, "each strategy is a client");
    s->whose_turn = which;
    solver_serve(cx->shared.solver, BY_SEARCH - which); /* the search stays client 0 */
}

static void begin_search_turn(sx_context *cx, strategies *s)
{
    bool may_be_spared = false;
    for (strategy which = 0; which < BY_GUESSES; which++)
        may_be_spared |= is_on(s, which) &&
                         (!s->provers[which].has_started || share_of(cx, which) >= FULL_SHARE);
    limit_queries(cx, may_be_spared ? s->query_time : UNLIMITED, true);
    cx->shared.turn_is_over = false;
    give_turn(cx, s, BY_SEARCH);
}

static uint64_t resolved(uint64_t option, bool wants_verdict)
{
    return option == STRATEGY_AUTO && !wants_verdict ? STRATEGY_OFF : option;
}

void strategies_start(sx_context *cx, bool wants_verdict)
{
    const options *o = &cx->shared.options;
    const sx_callbacks *calls = &cx->callbacks;
    /* These callbacks would be shown paths that are not real. */
    if (!cx->subject->abstract || o->split || calls->on_fork || calls->on_release ||
        o->search == SEARCH_CUSTOM)
        return;
    strategies made = {.guesser.random = o->seed, .query_time = FIRST_QUERY_TIME};
    made.is_fair = resolved(o->fair, wants_verdict) != STRATEGY_OFF;
    made.of[BY_GUESSES].option = resolved(o->guess, wants_verdict);
    /* An arbitrary byte does not tell whether it had been written. */
    bool may_abstract = o->check[FAULT_UNINITIALIZED] == CHECK_OFF;
    made.of[BY_INDUCTION].option =
        may_abstract ? resolved(o->induction, wants_verdict) : STRATEGY_OFF;
    made.of[BY_PRUNING].option = may_abstract ? resolved(o->prune, wants_verdict) : STRATEGY_OFF;
    made.of[BY_EXHAUSTION].option = resolved(o->exhaust, wants_verdict);
    cx->shared.exhausts = is_on(&made, BY_EXHAUSTION);
    bool any = made.is_fair;
    for (strategy which = 0; which < BY_SEARCH; which++) {
        any |= is_on(&made, which);
        made.have_begun |= made.of[which].option == STRATEGY_ON;
    }
    made.have_begun |= o->fair == STRATEGY_ON;
    made.turn_began = clock_nanoseconds();
    cx->strategies = any ? heap_copy(&cx->shared.heap, &made, sizeof made) : NULL;
    if (cx->strategies)
        begin_search_turn(cx, cx->strategies);
    cx->shared.turn_is_over = cx->strategies && made.have_begun;
}

static void retire(sx_context *cx, strategies *s, strategy which)
{
    s->of[which].option = STRATEGY_OFF;
    if (which != BY_GUESSES) {
        prover_release_paths(cx, &s->provers[which]);
        prover_free(&cx->shared.heap, &s->provers[which]);
    }
}

void strategies_leave_to_others(sx_context *cx)
{
    for (strategy which = 0; cx->strategies && which < BY_SEARCH; which++)
        retire(cx, cx->strategies, which);
    if (cx->strategies)
        begin_search_turn(cx, cx->strategies);
}

static bool has_had_first_turn(const sx_context *cx)
{
    return work_so_far(&cx->shared) >= FIRST_TURN ||
           (cx->running && cx->running->core.depth >= DEEP_PATH);
}

void strategies_poll(sx_context *cx, uint64_t now)
{
    strategies *s = cx->strategies;
    workspace *w = &cx->shared;
    bool is_slow = solver_hard_queries(w->solver) && now > s->turn_began + LONGEST_TURN;
    w->turn_is_over |= s->have_begun ? now >= s->turn_ends : is_slow || has_had_first_turn(cx);
    /* A model or a merge cannot be set aside, but its next hard query can be cut short. The search
     * then puts that path off, and a prover that only repeats the search gives up. */
    bool may_cut =
        w->postpones_queries || s->whose_turn == BY_PRUNING || s->whose_turn == BY_EXHAUSTION;
    if (may_cut && is_slow && s->of[s->whose_turn].option != STRATEGY_ON &&
        now > s->turn_began + LONGEST_TURN + s->query_time)
        w->limits.query_time = 1;
}

void strategies_note_path(sx_context *cx, const open_path *p)
{
    strategies *s = cx->strategies;
    workspace *w = &cx->shared;
    s->hard_queries += solver_hard_queries(w->solver) - p->turn_began;
    if (w->turn_is_over)
        guesser_learn(&s->guesser, p->core.model);
    if (!p->core.runs_again || !w->postpones_queries || !solver_timed_out(w->solver))
        return;
    s->query_time *= 2;
    w->turn_is_over = true;
}

static void charge(sx_context *cx, strategies *s, strategy which)
{
    uint64_t now = clock_nanoseconds(), time = now - s->turn_began;
    s->of[which].spent += time;
    s->of[which].debt += time / share_of(cx, which);
    s->turn_began = now;
}

/* The user's invariants may well be nonlinear. Without a loop, the search can do the arithmetic. */
static uint64_t query_time_of(const sx_context *cx, strategy which)
{
    const strategies *s = cx->strategies;
    const abstraction *a = which < BY_EXHAUSTION ? s->provers[which].abstraction : NULL;
    if (a && !a->has_loops && cx->shared.forks + cx->shared.merges < FEW_BRANCHES)
        return FIRST_QUERY_TIME / 4;
    uint64_t least = a && a->has_invariants ? INVITED_QUERY_TIME : 2 * FIRST_QUERY_TIME;
    return greater(least, (s->turn_began - cx->started) / 4);
}

static void begin_turn(sx_context *cx, strategies *s)
{
    enum { TURNS_IN_A_RUN = 32 };
    uint64_t length = (s->turn_began - cx->started) / TURNS_IN_A_RUN;
    s->turn_ends = s->turn_began + lesser(greater(length, SHORTEST_TURN), LONGEST_TURN);
    cx->shared.turn_is_over = false;
}

static bool goes_on(sx_context *cx)
{
    return !schedule_must_stop(cx, true) && !cx->shared.turn_is_over;
}

static bool take_guessing_turn(sx_context *cx, strategies *s)
{
    limit_queries(cx, query_time_of(cx, BY_GUESSES), false);
    while (goes_on(cx)) {
        trial result = guesser_try(cx, &s->guesser);
        if (result.context_was_reset)
            return false;
        s->has_ending |= result.reached_end;
        run_collect_terms(cx);
    }
    return true;
}

static bool take_proving_turn(sx_context *cx, strategies *s, strategy which)
{
    prover *pr = &s->provers[which];
    if (!pr->abstraction)
        pr->abstraction = cx->subject->abstract(&cx->shared, provers[which].kind);
    prover_status status = pr->abstraction ? PROVER_GOES_ON : PROVER_FAILED;
    while (status == PROVER_GOES_ON && goes_on(cx)) {
        limit_queries(cx, query_time_of(cx, which), false);
        uint64_t work = work_so_far(&cx->shared);
        status = prover_step(cx, pr);
        if (status == PROVER_WAS_RESET)
            return false;
        s->of[which].work += work_so_far(&cx->shared) - work;
        run_collect_terms(cx);
    }
    s->has_ending |= pr->has_ending;
    if (status == PROVER_PROVED && !cx->stop_reason[0]) {
        s->is_proved = true;
        s->proved_by = which;
    } else if (status != PROVER_GOES_ON) {
        retire(cx, s, which);
    }
    return true;
}

static strategy next_strategy(sx_context *cx, strategies *s)
{
    strategy next = BY_SEARCH;
    bool provers_only = !cx->queue.count;
    /* Of those that are due alike, the last goes first. */
    static const strategy order[] = {BY_EXHAUSTION, BY_PRUNING, BY_INDUCTION, BY_GUESSES};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        strategy which = order[i];
        bool is_wanted = which == BY_GUESSES
                             ? !provers_only || s->is_proved
                             : !s->is_proved && (!provers_only || is_promising(cx, which));
        if (is_on(s, which) && is_wanted &&
            (s->of[which].debt <= s->of[next].debt || (provers_only && next == BY_SEARCH)))
            next = which;
    }
    return next;
}

static void warn_of_coverage(sx_context *cx, const prover *pr)
{
    size_t missing = cx->shared.coverage ? prover_unconfirmed_code(cx, pr) : 0;
    char warning[MESSAGE_BYTES];
    snprintf(warning, sizeof warning,
             "coverage may be too low: the proof allows for %zu more instructions and jumps, which "
             "no input was found to reach",
             missing);
    if (missing)
        findings_add_warning(cx->shared.findings, warning);
}

/* A proof says nothing if the assumptions leave no input, so it waits for a real path to end. */
static void settle_if_proved(sx_context *cx, strategies *s)
{
    findings *f = cx->shared.findings;
    if (!s->is_proved || s->is_settled ||
        !(s->has_ending || findings_paths(f) || findings_fault_count(f)))
        return;
    s->is_settled = true;
    if (!findings_paths(f) && !findings_fault_count(f))
        findings_count_paths(f, 1);
    findings_close_gaps_of_limits(f);
    warn_of_coverage(cx, &s->provers[s->proved_by]);
    for (open_path *p; (p = paths_take_waiting(cx));)
        paths_release(cx, p);
}

static bool is_in_grace(sx_context *cx, strategies *s)
{
    if (!findings_has_gap_of_limit(cx->shared.findings))
        return false;
    uint64_t now = clock_nanoseconds();
    if (!s->grace_ends)
        s->grace_ends = now + (now - cx->started) + GRACE;
    return now < s->grace_ends;
}

/* No proof can come now, and a loop that needs an invariant has too many paths to wait for. */
static void stop_at_wrong_invariant(sx_context *cx, const strategies *s)
{
    if (cx->shared.has_wrong_invariant && s->of[BY_SEARCH].spent > AFTER_WRONG_INVARIANT)
        schedule_stop(cx, "the run stopped at a wrong invariant, with inputs left to explore");
}

bool strategies_take_turns(sx_context *cx)
{
    strategies *s = cx->strategies;
    workspace *w = &cx->shared;
    if (s->is_settled || (cx->queue.count ? !w->turn_is_over : !is_in_grace(cx, s)))
        return true;
    s->have_begun = true;
    stop_at_wrong_invariant(cx, s);
    charge(cx, s, BY_SEARCH);
    settle_if_proved(cx, s);
    strategy which;
    while (!s->is_settled && (cx->queue.count || is_in_grace(cx, s)) &&
           (which = next_strategy(cx, s)) != BY_SEARCH && !schedule_must_stop(cx, true)) {
        begin_turn(cx, s);
        give_turn(cx, s, which);
        if (!(which == BY_GUESSES ? take_guessing_turn(cx, s) : take_proving_turn(cx, s, which)))
            return false;
        charge(cx, s, which);
        settle_if_proved(cx, s);
    }
    begin_turn(cx, s);
    begin_search_turn(cx, s);
    if (s->is_fair)
        queue_leave_dive(&w->heap, &cx->queue);
    return true;
}

bool strategies_have_proof(const sx_context *cx)
{
    return cx->strategies && cx->strategies->is_settled;
}

void strategies_mark(const sx_context *cx, uint32_t round)
{
    for (size_t i = 0; cx->strategies && i < COUNT_OF(cx->strategies->provers); i++) {
        const abstraction *a = cx->strategies->provers[i].abstraction;
        if (a)
            a->methods->mark(a, round);
    }
}

void strategies_visit_statistics(const sx_context *cx, statistic_visitor *visit, void *user)
{
    static const strategies none;
    const strategies *s = cx->strategies ? cx->strategies : &none;
    visit("guesses", (double)s->guesser.count, user);
    for (strategy which = 0; which < BY_GUESSES; which++) {
        const abstraction *a = s->provers[which].abstraction;
        visit(provers[which].states, a ? (double)a->states : 0, user);
        visit(provers[which].seconds, (double)s->of[which].spent / NANOSECONDS_PER_SECOND, user);
        visit(provers[which].proofs, s->is_settled && s->proved_by == which, user);
    }
}

static void carry(const char *name, double value, void *cx) { run_report_carry(cx, name, value); }

void strategies_end(sx_context *cx)
{
    if (!cx->strategies)
        return;
    strategies_visit_statistics(cx, carry, cx);
    for (strategy which = 0; which < BY_GUESSES; which++)
        prover_release_paths(cx, &cx->strategies->provers[which]);
    strategies_free(cx);
}

void strategies_free(sx_context *cx)
{
    workspace *w = &cx->shared;
    if (!cx->strategies)
        return;
    for (size_t i = 0; i < COUNT_OF(cx->strategies->provers); i++)
        prover_free(&w->heap, &cx->strategies->provers[i]);
    heap_free(&w->heap, cx->strategies);
    sx_input_free(cx->trial_input);
    cx->strategies = NULL;
    cx->prover = NULL;
    cx->trial_input = NULL;
    w->turn_is_over = w->exhausts = false;
    solver_serve(w->solver, 0);
    limit_queries(cx, UNLIMITED, false);
}
