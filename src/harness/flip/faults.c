#include "harness/flip/faults.h"

#include <string.h>

#include "explore/run.h"
#include "harness/flip/drafts.h"
#include "path/inputs.h"

/* A lead follows the seed up to its fault, so it needs no more steps than that, give or take. */
enum { SPARE_STEPS = 100000 };

/* Returns false if the host reset the context. */
static bool replay_draft(flipper *f)
{
    workspace *w = f->path->shared;
    sx_context *cx = context_of(w);
    open_path *replay = paths_open(cx, DRIVE_CONCRETE);
    if (!replay)
        return true;
    replay->data = open_path_of(f->path)->data;
    sx_input *input = draft_as_input(f);
    bool follows = input && path_follow(&replay->core, input, DRIVE_CONCRETE);
    sx_input_free(input);
    replay->core.step_limit = f->path->now.steps + SPARE_STEPS;
    if (follows && !run_body(cx, replay))
        return false;
    cx->running = open_path_of(f->path);
    paths_release(cx, replay);
    return true;
}

answer faults_seek(flipper *f, request r)
{
    const findings *found = f->path->shared->findings;
    size_t known = findings_fault_count(found);
    model *lead = NULL;
    answer result = relax_and_solve(f, r, &lead);
    if (result != ANSWER_POSSIBLE)
        return result;
    if (!draft_model(f, lead) || !replay_draft(f))
        return ANSWER_IMPOSSIBLE;
    return findings_fault_count(found) > known ? ANSWER_POSSIBLE : ANSWER_IMPOSSIBLE;
}

void faults_deliver(flipper *f)
{
    const findings *found = f->path->shared->findings;
    map_clear(&f->made);
    for (size_t i = 0; i < findings_fault_count(found); i++) {
        size_t size;
        const uint8_t *bytes = sx_input_find(findings_fault(found, i)->input, f->name, &size);
        if (!vector_reserve(f->heap, &f->draft, size + 1))
            return;
        f->draft.count = size;
        if (size)
            memcpy(f->draft.items, bytes, size);
        draft_deliver(f);
    }
}
