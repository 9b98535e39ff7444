#include "explore/confirm.h"

#include "explore/results.h"
#include "explore/run.h"
#include "explore/schedule.h"
#include "path/inputs.h"
#include "path/subspace.h"
#include "path/test_case.h"

typedef enum { AS_PREDICTED, OTHERWISE, NOT_SHOWN, CONTEXT_RESET } outcome;

typedef struct {
    const sx_input *input;
    bool faults;
    uint64_t fault_key, route, address;
    chain *shown;
} prediction;

static open_path *start_replay(sx_context *cx, const open_path *original, prediction predicted)
{
    open_path *p = paths_open(cx, DRIVE_CONCRETE);
    if (!p)
        return NULL;
    p->data = original->data;
    p->core.replay = &p->replay;
    p->replay.fault_key = predicted.fault_key;
    p->replay.address = predicted.address;
    p->replay.shown.steps = chain_share(predicted.shown);
    trail_rewind(&cx->shared.heap, &p->replay.shown);
    if (predicted.input && path_follow(&p->core, predicted.input, DRIVE_CONCRETE))
        return p;
    paths_release(cx, p);
    return NULL;
}

static outcome run_replay(sx_context *cx, open_path *p, prediction predicted)
{
    if (!p)
        return NOT_SHOWN;
    if (!run_body(cx, p))
        return CONTEXT_RESET;
    bool same_end = predicted.faults ? p->replay.met : path_alive(&p->core);
    bool same_way = p->core.now.route == predicted.route || cx->terms_inspected;
    outcome result = same_end && same_way                 ? AS_PREDICTED
                     : p->replay.cut_short || cx->spoiled ? NOT_SHOWN
                                                          : OTHERWISE;
    paths_release(cx, p);
    return result;
}

/* The input was chosen under an approximation, such as a contract in a body's place, so another may
 * meet the fault for real. The search is short, since exactness is what the user could not afford.
 */
static void seek_real_fault(sx_context *cx, open_path *p, const chain *forks)
{
    enum { MOST_FORKS = 256 };
    if (!cx->hooks || p->core.seeks_real_fault)
        return;
    bool unused;
    chain *subspace = subspace_of(&p->core, &unused);
    while (chain_count(subspace) > chain_count(forks))
        subspace = subspace->earlier;
    open_path *again = schedule_subspace(cx, subspace);
    if (again)
        again->core.seeks_real_fault = true;
    cx->shared.seeking_forks_left = MOST_FORKS;
}

static bool confirm_fault(sx_context *cx, open_path *p, fresh_fault fresh)
{
    findings *f = cx->shared.findings;
    uint64_t wanted = cx->shared.options.confirm;
    outcome result = NOT_SHOWN;
    if (fresh.replayable && p->core.drive == DRIVE_CONCRETE) {
        result = AS_PREDICTED;
    } else if (fresh.replayable && (wanted != CONFIRM_OFF || fresh.needs_replay || fresh.doubt) &&
               !cx->spoiled) {
        prediction predicted = {findings_fault(f, fresh.index)->input,
                                true,
                                findings_fault_key(f, fresh.index),
                                fresh.route,
                                fresh.address,
                                fresh.shown};
        result = run_replay(cx, start_replay(cx, p, predicted), predicted);
    }
    if (result == CONTEXT_RESET)
        return false;

    if (fresh.doubt && result != AS_PREDICTED) {
        findings_retract_fault(f, fresh.index, fresh.doubt);
        seek_real_fault(cx, p, fresh.forks);
        return true;
    }
    if (fresh.needs_replay && result != AS_PREDICTED) {
        findings_confirm(f, fresh.index, CONFIRMATION_FAILED,
                         "a second run on this input did not show the overrun, whose bounds are "
                         "inferred; a checked build has exact ones (see symexe flags)");
        return true;
    }
    if (result == OTHERWISE) {
        findings_confirm(f, fresh.index, CONFIRMATION_FAILED,
                         "a second run on this input did not meet the fault");
        return true;
    }
    char note[MESSAGE_BYTES] = "";
    confirmation real = CONFIRMATION_NONE;
    if (wanted != CONFIRM_OFF && cx->subject->always_confirms_natively)
        wanted = CONFIRM_NATIVE;
    if (wanted == CONFIRM_NATIVE && cx->subject->confirm_natively && !cx->spoiled)
        real = cx->subject->confirm_natively(cx->subject, &p->core, findings_fault(f, fresh.index),
                                             note, sizeof note);
    if (real == CONFIRMATION_NONE && result == AS_PREDICTED)
        real = CONFIRMATION_PASSED;
    findings_confirm(f, fresh.index, real, note[0] ? note : NULL);
    return true;
}

static bool confirm_ending(sx_context *cx, open_path *p)
{
    path *core = &p->core;
    sx_input *input = path_test_case(core, core->model, TERM_TRUE);
    prediction predicted = {.input = input, .route = core->now.route, .shown = core->now.shown};
    open_path *repeat = start_replay(cx, p, predicted);
    sx_input_free(input);
    outcome result = run_replay(cx, repeat, predicted);
    if (result == OTHERWISE)
        path_note_gap(core, "a second run on a path's input did not take that path (confirm=all); "
                            "is the code deterministic?");
    return result != CONTEXT_RESET;
}

bool confirm_path(sx_context *cx, open_path *p)
{
    size_t found = findings_fault_count(cx->shared.findings), retracted = 0;
    for (size_t i = 0; i < cx->fresh_faults.count; i++) {
        fresh_fault fresh = cx->fresh_faults.items[i];
        fresh.index -= retracted;
        if (!confirm_fault(cx, p, fresh))
            return false;
        if (findings_fault_count(cx->shared.findings) + retracted < found)
            retracted++;
        else
            results_announce_fault(cx, fresh.index);
    }
    fresh_faults_clear(cx);
    bool wanted = cx->shared.options.confirm == CONFIRM_ALL && p->core.drive != DRIVE_CONCRETE;
    return !wanted || !path_alive(&p->core) || confirm_ending(cx, p);
}

void fresh_faults_clear(sx_context *cx)
{
    while (cx->fresh_faults.count)
        chain_release(&cx->shared.heap, vector_pop(&cx->fresh_faults).shown);
}
