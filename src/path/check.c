#include "path/check.h"

#include <stdio.h>

#include "path/abstraction.h"
#include "path/decide.h"
#include "path/invariant.h"
#include "path/overread.h"
#include "path/question.h"
#include "path/test_case.h"
#include "path/trace.h"
#include "path/witness.h"
#include "support/hash.h"

enum { MOST_FRAMES = 32 };

static const char *kind_name(const check *c)
{
    return c->own_kind ? c->own_kind : fault_kind_name(c->kind);
}

/* Ledgers store it, so that a resumed run knows the faults of the earlier one. */
static uint64_t fault_key(const path *p, const check *c)
{
    uint64_t key = hash_string(c->subject ? c->subject : c->message ? c->message : "");
    key = hash_join(key, hash_string(kind_name(c)));
    if (p->locator)
        return hash_join(key, p->locator->fault_site(p->locator));
    key = hash_join(key, p->site.file ? hash_string(p->site.file) : 0);
    return hash_join(hash_join(key, p->site.line), p->site.address);
}

/* Only an exact path can do better with a fault that was retracted. */
static bool is_known(const path *p, uint64_t key)
{
    const findings *f = p->shared->findings;
    return p->now.doubt ? findings_has_met_fault(f, key) : findings_has_fault(f, key);
}

typedef enum { NOT_NEW, REPLAYABLE, NOT_REPLAYABLE } recording;

/* Records the fault with `*witness`, which meets `c->fails`, after making it more telling. */
static recording record(path *p, const check *c, uint64_t key, model **witness)
{
    workspace *w = p->shared;
    uint64_t uninitialized_key = hash_join(key, hash_string(fault_kind_name(FAULT_UNINITIALIZED)));
    bool own = c->is_about_unwritten_bytes;
    if (!own && findings_has_fault(w->findings, uninitialized_key) &&
        witness_needs_unwritten_memory(p, c->fails, *witness))
        return NOT_NEW;
    witness_improve(p, c, witness);

    char described[MESSAGE_BYTES], qualified[2 * MESSAGE_BYTES];
    sx_frame frames[MOST_FRAMES];
    fault_details fault = {.key = key, .kind = kind_name(c), .frames = frames};
    fault.message = c->message ? c->message : "";
    if (c->describe) {
        c->describe(c, *witness, described, sizeof described);
        fault.message = described;
    }
    bool uninitialized = !own && witness_needs_unwritten_memory(p, c->fails, *witness);
    if (uninitialized) {
        snprintf(qualified, sizeof qualified, "unwritten memory decides this %s: %s", fault.kind,
                 fault.message);
        fault.key = uninitialized_key;
        fault.kind = fault_kind_name(FAULT_UNINITIALIZED);
        fault.message = qualified;
    } else if (p->bounds_are_guessed) {
        snprintf(qualified, sizeof qualified, "%s (its bounds are inferred)", fault.message);
        fault.message = qualified;
    }
    if (is_known(p, fault.key))
        return NOT_NEW;
    fault.frame_count = path_frames(p, frames, MOST_FRAMES);
    if (fault.frame_count > c->skipped_frames) {
        fault.frames += c->skipped_frames;
        fault.frame_count -= c->skipped_frames;
    }
    fault.input = path_test_case(p, *witness, c->fails);
    if (!fault.input || !findings_add_fault(w->findings, &fault))
        return NOT_NEW;
    return c->needs_symbols || uninitialized ? NOT_REPLAYABLE : REPLAYABLE;
}

static void suspect(path *p, const check *c, uint64_t key, model *witness)
{
    char obstacle[MESSAGE_BYTES];
    snprintf(obstacle, sizeof obstacle, "they are too weak to rule out %s", kind_name(c));
    path_note_obstacle(p, obstacle);
    p->abstract.of->methods->note_question(p->abstract.of, p, c->fails, true);
    path_add_lead(p, key, witness);
}

/* Returns false if no input can fail, so that there is nothing to constrain. */
static bool look_for_fault(path *p, const check *c)
{
    if (p->trace && !path_evaluate(p, c->fails)) {
        trace_note(p, term_not(path_pool(p), c->fails), EVENT_CHECK);
        return false;
    }
    uint64_t key = fault_key(p, c);
    if (p->replay) {
        p->replay->met |= key == p->replay->fault_key && path_evaluate(p, c->fails);
        return true;
    }
    if (is_known(p, key))
        return true;

    model *witness = NULL;
    answer result = ANSWER_POSSIBLE;
    if (path_evaluate(p, c->fails))
        witness = model_share(p->model);
    else
        result = path_solve(p, c->fails, &witness);
    size_t index = findings_fault_count(p->shared->findings);
    recording made = NOT_NEW;
    bool is_found = result == ANSWER_POSSIBLE && !path_leaves_attempt(p);
    if (is_found && p->abstract.of)
        suspect(p, c, key, witness);
    else if (is_found)
        made = record(p, c, key, &witness);
    /* Callbacks come after this, since they may leave by longjmp. */
    model_release(path_pool(p), witness);
    if (made != NOT_NEW)
        p->shared->driver->found_fault(p, index, made == REPLAYABLE);
    else if (result == ANSWER_UNDECIDED)
        path_note_undecided(p);
    return result != ANSWER_IMPOSSIBLE;
}

static bool report_faults(path *p, const check *c)
{
    uint64_t key = question_key(p, ASK_CHECK, c->fails), unused;
    if (question_settled(p, key, &unused))
        return path_alive(p);
    size_t before = findings_fault_count(p->shared->findings);
    if (look_for_fault(p, c) && !c->goes_on)
        path_leave_out_others(p, term_not(path_pool(p), c->fails));
    question_answered(p, key, 0);
    if (path_alive(p) && findings_fault_count(p->shared->findings) > before)
        p->alive = p->shared->driver->may_go_on(p);
    return path_alive(p);
}

static bool leave_out(path *p, const check *c)
{
    if (path_query(p, c->fails) == ANSWER_IMPOSSIBLE)
        return path_alive(p);
    char assumption[MESSAGE_BYTES];
    snprintf(assumption, sizeof assumption, "inputs that cause %s are left out (check.%s is off)",
             kind_name(c), kind_name(c));
    path_note_assumption(p, assumption);
    return path_assume(p, term_not(path_pool(p), c->fails));
}

static bool fork_on(path *p, const check *c)
{
    if (p->drive != DRIVE_MANUAL)
        path_branch(p, c->fails);
    else if (path_query(p, c->fails) != ANSWER_IMPOSSIBLE &&
             path_query(p, term_not(path_pool(p), c->fails)) != ANSWER_IMPOSSIBLE)
        path_fail(p, SX_ERROR_STATE, "check.%s=fork would fork outside a body; use sx_fork()",
                  kind_name(c));
    return path_alive(p);
}

/* Whether the operation still has a result when it goes wrong in this way. */
static bool is_survivable(fault_kind kind) { return kind >= FAULT_SIGNED_OVERFLOW; }

bool path_check(path *p, const check *c)
{
    if (c->fails == TERM_FALSE || !path_alive(p))
        return path_alive(p);
    if (p->now.invariant != OUTSIDE_INVARIANT &&
        (c->own_kind || p->shared->options.check[c->kind] == CHECK_FAULT ||
         !is_survivable(c->kind)))
        return path_check_in_invariant(p, c->fails, kind_name(c));
    switch (c->own_kind ? CHECK_FAULT : p->shared->options.check[c->kind]) {
    case CHECK_FAULT:
        return report_faults(p, c);
    case CHECK_FORK:
        return fork_on(p, c);
    default:
        return is_survivable(c->kind) || leave_out(p, c);
    }
}

bool path_doom(path *p, const check *c)
{
    if (path_leaves_attempt(p) || p->replay ||
        findings_has_fault(p->shared->findings, fault_key(p, c)))
        return false;
    model *witness = model_share(p->model);
    witness_improve(p, c, &witness);
    path_adopt_model(p, witness);
    p->is_doomed = true;
    return path_alive(p);
}

bool path_replays_fault(const path *p, fault_kind kind, const char *subject)
{
    return p->replay &&
           p->replay->fault_key == fault_key(p, &(check){.kind = kind, .subject = subject});
}

bool path_check_for(path *p, fault_kind kind, term fails, const char *message)
{
    return path_check(p, &(check){.fails = fails, .kind = kind, .message = message});
}

static term zero_if_unwritten(term variable, void *pool)
{
    return term_at(pool, variable)->uninitialized ? term_const(pool, 8, 0) : variable;
}

bool path_check_initialized(path *p, term x, const char *use)
{
    term_pool *pool = path_pool(p);
    if (!term_at(pool, x)->uninitialized || !path_check_overread(p, x, use) ||
        p->shared->options.check[FAULT_UNINITIALIZED] == CHECK_OFF)
        return path_alive(p);

    /* Merely holding an unwritten byte is harmless, as after a write to a bit field. */
    term fails = term_ne(pool, x, term_substitute(pool, x, zero_if_unwritten, pool));
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s depends on unwritten memory", use);
    check c = {.fails = fails, .kind = FAULT_UNINITIALIZED, .message = message};
    c.needs_symbols = c.is_about_unwritten_bytes = true;
    return path_check(p, &c);
}

void path_check_leaks(path *p)
{
    if (p->shared->options.check[FAULT_LEAK] == CHECK_OFF)
        return;
    term_pool *pool = path_pool(p);
    term all_freed = TERM_TRUE;
    for (object_id id = 1; id <= memory_object_count(&p->now.memory); id++) {
        const object_info *object = memory_object(&p->now.memory, id);
        if (object->storage != STORAGE_HEAP)
            continue;
        char message[MESSAGE_BYTES];
        snprintf(message, sizeof message, "the object %s is never freed", object->name);
        all_freed = term_and(pool, all_freed, object->freed);
        path_check(p, &(check){.fails = term_not(pool, object->freed),
                               .kind = FAULT_LEAK,
                               .message = message,
                               .goes_on = true});
    }
    path_impose(p, all_freed);
}
