#include "explore/share/search.h"

#include <string.h>

#include "explore/results.h"
#include "explore/run_report.h"
#include "explore/schedule.h"
#include "explore/share/frontier.h"
#include "explore/share/workers.h"
#include "explore/strategies.h"
#include "path/subspace.h"
#include "support/text.h"

static void free_search(search_hooks *self)
{
    search *s = (search *)self;
    workers_dismiss(s);
    subspace_list_free(s->heap, &s->subspaces);
    ledger_free(s->heap, &s->earlier);
    heap_free(s->heap, s);
}

static void keep_subspace(search_hooks *self, open_path *p)
{
    search *s = (search *)self;
    bool exact;
    if (s->hooks.keeps_frontier)
        subspace_list_add(s->heap, &s->subspaces, subspace_of(&p->core, &exact));
}

/* To split evenly, both sides of a fork wait, so that the tree grows a level at a time. */
static void requeue_parent(search_hooks *self, open_path *parent)
{
    (void)self;
    bool exact;
    chain *subspace = subspace_of(&parent->core, &exact);
    if (exact && schedule_subspace(context_of(parent->core.shared), subspace))
        parent->core.alive = false;
}

void search_schedule(sx_context *cx, search *s)
{
    for (size_t i = 0; i < s->subspaces.count; i++)
        schedule_subspace(cx, s->subspaces.items[i]);
    subspace_list_free(s->heap, &s->subspaces);
}

static const char *conflict_in(const options *o)
{
    if (o->shard[0] && o->resume[0])
        return "give \"shard\" or \"resume\", not both: a stopped shard resumes from its folder";
    if ((o->split || o->shard[0]) && !o->out[0] && !o->resume[0])
        return "\"split\" and \"shard\" need the option \"out\", where their results go";
    if (o->coverage && (o->jobs > 1 || o->resume[0]))
        return "\"coverage\" counts what one process runs, so it goes with neither jobs nor resume";
    if (o->shard[0]) {
        file_name shelf, file_shelf;
        snprintf(shelf.text, sizeof shelf.text, "%s/" SHARDS_SHELF, o->out);
        const char *slash = strrchr(o->shard, '/');
        snprintf(file_shelf.text, sizeof file_shelf.text, "%.*s.",
                 slash ? (int)(slash + 1 - o->shard) : 0, o->shard);
        if (is_same_file(shelf.text, file_shelf.text))
            return "\"out\" is the folder that holds the shard; give each shard a folder of its "
                   "own";
    }
    return NULL;
}

static bool read_earlier_run(sx_context *cx, search *s, const char *folder_name)
{
    if (!ledger_read(cx, folder_name, &s->earlier))
        return false;
    const char *difference = fingerprint_difference(&s->earlier.print, &s->print);
    if (difference)
        context_fail(cx, cx->call, SX_ERROR_ARGUMENT, "the run in %s was for %s",
                     excerpt_of(folder_name).text, difference);
    s->explored = s->earlier.explored;
    for (size_t i = 0; cx->error.status == SX_OK && i < s->earlier.left.count; i++) {
        uint64_t id;
        file_name file = shard_file(folder_name, s->earlier.left.items[i].number);
        if (shard_read(cx, file.text, &s->print, &s->subspaces, &id) &&
            id != s->earlier.left.items[i].id)
            context_fail(cx, cx->call, SX_ERROR_FORMAT, "%s is not the shard that its ledger names",
                         excerpt_of(file.text).text);
    }
    return cx->error.status == SX_OK;
}

/* Everything is read before the report opens, since that empties its folder. */
static bool find_start(sx_context *cx, search *s, const subject *code)
{
    const options *o = &cx->shared.options;
    const char *conflict = conflict_in(o);
    bool divided = o->split || o->shard[0] || o->resume[0];
    if (conflict)
        context_fail(cx, cx->call, SX_ERROR_OPTION, "%s", conflict);
    else if (divided && !fingerprint_of(cx, code, &s->print) && !s->heap->exhausted)
        context_fail(cx, cx->call, SX_ERROR_UNSUPPORTED, "this search cannot be split or resumed");
    else if (o->shard[0])
        shard_read(cx, o->shard, &s->print, &s->subspaces, &s->explored);
    else if (o->resume[0])
        read_earlier_run(cx, s, o->resume);
    else
        subspace_list_add(s->heap, &s->subspaces, NULL);
    return !context_out_of_memory(cx, cx->call) && cx->error.status == SX_OK;
}

static bool open_report(sx_context *cx, search *s, const subject *code)
{
    const options *o = &cx->shared.options;
    if (!o->resume[0])
        return run_report_open(cx, code->raw_inputs);
    bool in_place = !o->out[0] || is_same_file(o->out, o->resume);
    folder_start start = {in_place ? o->resume : o->out, s->earlier.raw, in_place,
                          s->earlier.corpus_count};
    return run_report_open_in(cx, start) &&
           ledger_adopt(cx, &s->earlier, in_place ? NULL : o->resume);
}

static void leave_shards(sx_context *cx, search *s, const subject *code)
{
    const options *o = &cx->shared.options;
    bool divided = o->split || o->shard[0] || o->resume[0];
    /* A run that stopped just as it ended has nothing left, and must still be able to resume. */
    bool stopped = cx->stop_reason[0] || atomic_load(&cx->shared.limits.interrupted);
    if (cx->folder && !cx->spoiled && (divided || stopped) && fingerprint_of(cx, code, &s->print))
        ledger_write(cx, &s->print, s->explored, &s->subspaces, o->split ? (size_t)o->split : 1);
    else if (s->has_saved && !cx->spoiled)
        ledger_remove(cx);
    if (s->explored != WHOLE_SEARCH)
        findings_add_gap(cx->shared.findings,
                         "this is one shard; merge it with the others for a verdict", NULL);
}

/* Only a search that has seen every path can say that none met an obligation. */
static void check_obligations(sx_context *cx)
{
    workspace *w = &cx->shared;
    if (!w->obligations.count || w->options.shard[0] || w->options.resume[0] ||
        findings_report(w->findings, 0)->verdict != SX_PROVED)
        return;
    for (size_t i = 0; i < w->obligations.count; i++)
        if (!w->obligations.items[i].is_met)
            findings_add_gap(w->findings, w->obligations.items[i].gap, NULL);
}

static void choose_techniques(sx_context *cx, const subject *code)
{
    const options *o = &cx->shared.options;
    bool wants_verdict = !results_want_each_input(cx);
    /* A merged path of a real parser may take as long as thousands, and defeat a bound on paths. */
    bool counts_paths = code->raw_inputs && o->max_paths != UNLIMITED;
    cx->shared.merging = o->merge == MERGE_ON ||
                         (o->merge == MERGE_AUTO && code->merges && wants_verdict && !counts_paths);
    cx->shared.keeps_cursors_apart = o->merge == MERGE_AUTO && code->raw_inputs;
    strategies_start(cx, wants_verdict && o->confirm != CONFIRM_ALL);
}

sx_verdict run_all_paths(sx_context *cx, const char *call, const subject *code)
{
    if (!run_may_start(cx, call))
        return SX_INVALID;
    workspace *w = &cx->shared;
    search fresh = {.hooks = {.free = free_search, .left_unexplored = keep_subspace},
                    .heap = &w->heap};
    search *s = heap_copy(&w->heap, &fresh, sizeof fresh);
    cx->call = call;
    cx->hooks = s ? &s->hooks : NULL;
    if (!s || !find_start(cx, s, code)) {
        context_out_of_memory(cx, call);
        context_drop_hooks(cx);
        return SX_INVALID;
    }
    run_begin(cx, call, code);
    if (!open_report(cx, s, code))
        return run_end(cx);
    choose_techniques(cx, code);
    s->hooks.keeps_frontier = cx->folder != NULL;
    s->hooks.forked = w->options.split ? requeue_parent : NULL;

    if (w->options.jobs > 1 && !w->options.split) {
        workers_run(cx, s);
    } else {
        s->hooks.between_paths = cx->folder && !w->options.split ? frontier_save_if_due : NULL;
        search_schedule(cx, s);
        if (!run_waiting_paths(cx))
            return run_end_after_reset(cx, call);
    }
    check_obligations(cx);
    leave_shards(cx, s, code);
    return run_end(cx);
}
