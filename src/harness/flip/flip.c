#include "harness/flip/flip.h"

#include <stdio.h>

#include "harness/flip/checksums.h"
#include "harness/flip/drafts.h"
#include "harness/flip/faults.h"
#include "harness/flip/goals.h"
#include "harness/flip/guesses.h"
#include "harness/flip/horizon.h"
#include "harness/flip/obstacles.h"
#include "harness/flip/relax.h"
#include "harness/flip/support.h"
#include "path/input_record.h"
#include "path/question.h"
#include "path/seed.h"

/* The most of "flip.time" that the trace may take, in per cent. */
enum { TRACE_SHARE = 75 };

/* An edge that has run out of time gets twice as long at its next turn, so many times over. */
enum { MOST_TIMEOUT_DOUBLINGS = 3 };

/* How many other values the solver is asked for. */
enum { CHOICE_VALUES = 256, PIN_VALUES = 2 };

enum { MOST_COVERED_PLACES = 1 << 18, MOST_KEPT_LOOKUPS = 1 << 15, TEXT_SAMPLE = 256 };

static void forget(extension *self)
{
    flipper *f = (flipper *)self;
    heap *h = f->heap;
    edges_forget(&f->edges);
    trace_free(h, &f->trace);
    map *maps[] = {&f->covered_code, &f->made, &f->meetings, &f->set_of_event};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(h, maps[i]);
    void *arrays[] = {f->supports.items,   f->offsets.items, f->readers.items,
                      f->checksums.items,  f->goals.items,   f->sets.items,
                      f->hard_goals.items, f->pending.items, f->neighbours.items,
                      f->draft.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        heap_free(h, arrays[i]);
    marks_free(h, &f->seen);
    marks_free(h, &f->chosen);
    *f = (flipper){.extension = f->extension, .heap = h, .edges.heap = h};
}

static void free_flipper(extension *self)
{
    forget(self);
    heap_free(((flipper *)self)->heap, self);
}

/* The context's, made on first need; NULL when memory runs out. */
static flipper *flipper_of(sx_context *cx)
{
    extension **slot = &cx->extensions[EXTENSION_EDGES];
    heap *h = &cx->shared.heap;
    if (!*slot)
        *slot =
            heap_copy(h, &(flipper){{forget, free_flipper}, h, .edges.heap = h}, sizeof(flipper));
    return (flipper *)*slot;
}

void flip_note_covered(sx_context *cx, uint64_t address)
{
    flipper *f = flipper_of(cx);
    if (f && address && f->covered_code.count < MOST_COVERED_PLACES)
        map_set(f->heap, &f->covered_code, address, true);
}

static uint64_t share_of_time(const flipper *f, unsigned percent)
{
    uint64_t time = f->path->shared->options.flip_time;
    return time == UNLIMITED ? time : time / 100 * percent;
}

static bool is_trace_time_set(const flipper *f)
{
    return f->path->shared->options.flip_trace_time < share_of_time(f, TRACE_SHARE);
}

/* Whether it was cut short on purpose, and not for want of time. */
static bool was_shortened(const flipper *f)
{
    return f->trace.met_horizon || (f->trace.ran_out_of_time && is_trace_time_set(f));
}

static bool looks_like_text(const uint8_t *bytes, size_t size)
{
    size_t count = lesser(size, TEXT_SAMPLE), odd = 0;
    for (size_t i = 0; i < count; i++)
        odd += bytes[i] > '~' || (bytes[i] < ' ' && (bytes[i] < '\t' || bytes[i] > '\r'));
    return odd * 8 < count;
}

/* The data is the path's first input. Returns false if the path ended before it had that. */
static bool take_seed(flipper *f)
{
    const chain *first = f->path->now.inputs;
    if (!first || f->heap->exhausted)
        return false;
    while (first->earlier)
        first = first->earlier;
    const input_record *data = (const input_record *)first;
    f->name = data->name;
    f->most = data->most;
    f->is_text = looks_like_text(f->seed, f->size);
    f->size_term = data->size;
    f->first_variable = data->first_variable;
    f->first_size_variable = data->first_size_variable;
    f->size_variables = data->size_variables;
    map_clear(&f->made);
    map_set(f->heap, &f->made, f->seed_hash, true);
    return true;
}

static bool goes_on(flipper *f)
{
    return !cpu_budget_is_spent(&f->time) && f->path->shared->driver->may_go_on(f->path);
}

static answer solve_condition(flipper *f, request r)
{
    model *found = NULL;
    answer result = relax_and_solve(f, r, &found);
    if (result == ANSWER_POSSIBLE && draft_model(f, found))
        draft_deliver(f);
    return result;
}

static answer solve_other_values(flipper *f, const goal *g, request r)
{
    const trace_event *event = event_at(f, g->event);
    bool is_choice = event->kind == EVENT_CHOICE;
    unsigned count = 0, most = is_choice ? CHOICE_VALUES : PIN_VALUES;
    r.wanted = term_not(f->pool, event->holds);
    r.loosest = is_choice ? KEEP_BRANCHES : KEEP_ALL;
    answer result = ANSWER_UNDECIDED;
    for (; count < most && goes_on(f); count++) {
        model *found = NULL;
        result = relax_and_solve(f, r, &found);
        if (result != ANSWER_POSSIBLE)
            break;
        term value = term_const(f->pool, term_width(f->pool, event->subject),
                                term_evaluate(f->pool, event->subject, found));
        r.wanted = term_and(f->pool, r.wanted, term_ne(f->pool, event->subject, value));
        if (draft_model(f, found))
            draft_deliver(f);
    }
    return count ? ANSWER_POSSIBLE : result;
}

/* For a checksum that the seed fails. */
static bool set_field(flipper *f, const goal *g)
{
    model *m = model_share(f->path->model);
    bool is_met = checksum_meet(f, g->wanted, &m);
    if (!is_met)
        model_release(f->pool, m);
    else if (draft_model(f, m))
        draft_deliver(f);
    return is_met;
}

static answer flip_branch(flipper *f, const goal *g, request r)
{
    if (r.effort == EFFORT_FULL)
        return solve_condition(f, r);
    if (f->supports.items[g->event].is_wide && set_field(f, g))
        return ANSWER_POSSIBLE;
    byte_guess guess = guess_byte(f, g);
    answer result = guess == GUESS_IMPOSSIBLE ? ANSWER_IMPOSSIBLE : ANSWER_POSSIBLE;
    if (guess == GUESS_NONE)
        result = solve_condition(f, r);
    /* Where the guess had to leave the seed's path, a promising goal is worth a query that does
     * not. */
    r.loosest = KEEP_ALL;
    if (guess == GUESS_RELAXED && r.effort == EFFORT_BRIEF)
        solve_condition(f, r);
    if (!event_at(f, g->event)->match)
        return result;
    uint64_t before = f->inputs;
    guess_text(f, g);
    return f->inputs > before ? ANSWER_POSSIBLE : result;
}

static answer pursue(flipper *f, const goal *g, query_effort how, uint64_t timeout)
{
    event_kind kind = event_at(f, g->event)->kind;
    request r = {g->event, g->wanted, kind == EVENT_CHECK ? KEEP_BRANCHES : KEEP_NONE, how,
                 timeout};
    if (kind == EVENT_CHECK)
        return faults_seek(f, r);
    if (g->wanted)
        return flip_branch(f, g, r);
    answer guessed = kind == EVENT_PIN ? guess_other_values(f, g) : ANSWER_UNDECIDED;
    bool needs_solver =
        kind == EVENT_CHOICE || (guessed == ANSWER_UNDECIDED && how != EFFORT_HASTY);
    return needs_solver ? solve_other_values(f, g, r) : guessed;
}

static bool is_wanted(flipper *f, const goal *g)
{
    const trace_event *event = event_at(f, g->event);
    f->path->site = (site){.address = event->site};
    return event->kind == EVENT_CHECK || f->path->shared->driver->wants_flip(f->path, !event->side);
}

static bool is_listed_as_hard(const flipper *f, const goal *g)
{
    for (size_t i = 0; i < f->hard_goals.count; i++)
        if (f->hard_goals.items[i].variant == g->variant)
            return true;
    return false;
}

/* Returns false if the host reset the context, as do the three functions below. */
static bool attempt_briefly(flipper *f, const goal *g)
{
    const sx_context *cx = context_of(f->path->shared);
    uint64_t resets = cx->resets, undecided_before = f->undecided;
    if (!is_wanted(f, g))
        return true;
    /* A back end takes a hundred times as long as a guess. */
    query_effort how = g->rank <= RANK_RETRY ? EFFORT_BRIEF : EFFORT_HASTY;
    f->pursued = g->rank < RANK_RETRY ? g : NULL;
    answer result = pursue(f, g, how, 0);
    if (cx->resets != resets)
        return false;
    f->pursued = NULL;
    if (g->rank == RANK_OBSTACLE) {
        obstacles_record(f, g, result);
        return true;
    }
    bool is_open = result == ANSWER_UNDECIDED ||
                   (g->rank == RANK_UNREACHED && f->undecided > undecided_before);
    bool is_hard = is_open && (how == EFFORT_BRIEF || g->rank == RANK_CHECK) && g->wanted &&
                   !is_listed_as_hard(f, g) && vector_push(f->heap, &f->hard_goals, *g);
    if (!is_hard || result != ANSWER_UNDECIDED)
        goals_record(f, g, result == ANSWER_POSSIBLE ? result : ANSWER_IMPOSSIBLE);
    return true;
}

/* Takes the goals from `*next` on that rank before `end`, for as long as their ration lasts. */
static bool work_within_ration(flipper *f, size_t *next, uint32_t end, ration_kind kind)
{
    ration turn = ration_begin(&f->rations, kind);
    size_t first = *next, last = first;
    while (last < f->goals.count && f->goals.items[last].rank < end)
        last++;
    for (; *next < last && goes_on(f) && !ration_is_spent(&turn); ++*next)
        if (!attempt_briefly(f, &f->goals.items[*next]))
            return false;
    ration_end(&f->rations, &turn);
    for (size_t i = first; kind == RATION_COVERED && *next < last && i < *next; i++)
        goals_note_done(f, &f->goals.items[i]);
    f->postponed += last - *next;
    *next = last;
    return true;
}

static bool work_through_queue(flipper *f, uint64_t *promising)
{
    size_t next = 0;
    for (; next < f->goals.count && f->goals.items[next].rank < RANK_CHECK; next++) {
        if (!goes_on(f))
            f->postponed++;
        else if (!attempt_briefly(f, &f->goals.items[next]))
            return false;
        if (f->goals.items[next].rank < RANK_RETRY)
            *promising = f->inputs;
    }
    return work_within_ration(f, &next, RANK_CHECK + 1, RATION_CHECKS) &&
           work_within_ration(f, &next, UINT32_MAX, RATION_COVERED);
}

/* The promising goals that a brief attempt left open get the full time of a query. */
static bool work_through_hard_goals(flipper *f)
{
    const workspace *w = f->path->shared;
    const sx_context *cx = context_of(f->path->shared);
    uint64_t resets = cx->resets, usual = w->options.flip_timeout;
    ration turn = ration_begin(&f->rations, RATION_HARD);
    for (size_t i = 0; i < f->hard_goals.count; i++) {
        const goal *g = &f->hard_goals.items[i];
        unsigned timeouts;
        if (!goals_may_try_hard(f, g, &timeouts))
            continue;
        answer result = ANSWER_UNDECIDED;
        if (goes_on(f) && !ration_is_spent(&turn)) {
            unsigned doublings = (unsigned)lesser(timeouts, MOST_TIMEOUT_DOUBLINGS);
            result = pursue(f, g, EFFORT_FULL,
                            usual > UNLIMITED >> doublings ? UNLIMITED : usual << doublings);
            if (cx->resets != resets)
                return false;
            goals_record_hard(f, g, result);
        }
        f->postponed += result == ANSWER_UNDECIDED;
    }
    ration_end(&f->rations, &turn);
    return true;
}

static void report_ending(flipper *f, const char *gap_before)
{
    const path *p = f->path;
    findings *found = p->shared->findings;
    bool is_finished = p->alive || p->ended_early;
    findings_set_statistic(found, "flip.finished", is_finished);
    f->postponed += trace_was_cut_short(&f->trace);
    findings_set_statistic(found, "flip.shortened", was_shortened(f));
    if (is_finished || was_shortened(f))
        return;
    size_t faults = findings_fault_count(found);
    const sx_fault *fault = faults ? findings_fault(found, faults - 1) : NULL;
    const char *gap = findings_last_gap(found);
    char warning[2 * MESSAGE_BYTES];
    if (fault)
        snprintf(warning, sizeof warning, "the seed ended early: %s, in %s", fault->kind,
                 fault->function ? fault->function : "an unnamed function");
    else
        snprintf(warning, sizeof warning, "the seed ended early: %s",
                 gap != gap_before ? gap : "an assumption or a limit stopped it");
    findings_add_warning(found, warning);
}

static double seconds_since(uint64_t cpu_time)
{
    return (double)(cpu_nanoseconds() - cpu_time) / NANOSECONDS_PER_SECOND;
}

/* Returns false if the host reset the context. */
static bool solve_from_trace(flipper *f, uint64_t call_began)
{
    findings *found = f->path->shared->findings;
    uint64_t began = cpu_nanoseconds(), promising = 0;
    findings_set_statistic(found, "flip.reach", (double)support_index(f));
    rations_begin_call(&f->rations, f->path->shared->options.flip_time, goals_were_left(f));
    guesses_start(f);
    goals_gather(f);
    if (f->goals.count)
        checksums_find(f);
    if (!work_through_queue(f, &promising) || !work_through_hard_goals(f))
        return false;
    rations_end_call(&f->rations, cpu_nanoseconds() - call_began);
    if (f->postponed && !(f->trace.ran_out_of_time && is_trace_time_set(f)))
        goals_note_left(f);
    faults_deliver(f);
    findings_set_statistic(found, "flip.goals", (double)f->goals.count);
    findings_set_statistic(found, "flip.promising", (double)promising);
    findings_set_statistic(found, "flip.solve.seconds", seconds_since(began));
    return true;
}

void flip_run(const subject *s, path *p, uint64_t code, void (*run)(const subject *, path *))
{
    workspace *w = p->shared;
    sx_context *cx = context_of(w);
    flipper *f = flipper_of(cx);
    if (!f)
        return;
    uint64_t resets = cx->resets, began = cpu_nanoseconds();
    f->path = p;
    f->pool = &w->pool;
    f->code = code;
    f->seed = sx_input_bytes(p->seed->input, &f->size);
    f->seed_hash = draft_hash(f->seed, f->size);
    f->pursued = NULL;
    f->inputs = f->skipped = f->postponed = f->relaxed = f->repaired = 0;
    f->time = cpu_budget_of(w->options.flip_time);
    w->limits.query_time = w->options.flip_timeout;
    w->limits.counts_cpu_time = true;

    const char *gap_before = findings_last_gap(w->findings);
    trace_start(&f->trace, lesser(w->options.flip_trace_time, share_of_time(f, TRACE_SHARE)),
                is_trace_time_set(f) ? "flip.trace-time" : "flip.time");
    if (f->collections != cx->collections || f->trace.lookups.count > MOST_KEPT_LOOKUPS)
        map_clear(&f->trace.lookups);
    f->collections = cx->collections;
    horizon_apply(f);
    p->trace = &f->trace;
    run(s, p);
    if (cx->resets != resets)
        return;
    p->trace = NULL;
    horizon_lift(f);
    report_ending(f, gap_before);
    findings_set_statistic(w->findings, "flip.events", (double)f->trace.events.count);
    findings_set_statistic(w->findings, "flip.trace.seconds", seconds_since(began));

    if (take_seed(f) && !solve_from_trace(f, began))
        return;
    if (f->postponed > trace_was_cut_short(&f->trace))
        findings_add_gap(w->findings,
                         "some goals were left for another call (flip.time, flip.timeout)", NULL);
    findings_set_statistic(w->findings, "flip.inputs", (double)f->inputs);
    findings_set_statistic(w->findings, "flip.relaxed", (double)f->relaxed);
    findings_set_statistic(w->findings, "flip.repaired", (double)f->repaired);
    findings_set_statistic(w->findings, "flip.skipped", (double)f->skipped);
    findings_set_statistic(w->findings, "flip.postponed", (double)f->postponed);
}
