#include "explore/share/join.h"

#include <unistd.h>

#include "explore/paths.h"
#include "explore/run_report.h"
#include "explore/share/ledger.h"
#include "support/text.h"

typedef struct {
    const char *folder_name;
    ledger ledger;
    bool reached; /* from the whole search, through the shards that each run left */
} part;

/* The context holds it as its hooks, so that a callback's longjmp does not leak it. */
typedef struct {
    search_hooks hooks;
    sx_context *cx;
    part *parts;
    size_t count;
    map by_shard; /* the index of the first part that explored it */
} jigsaw;

/* A run that was killed left a folder with no ledger. Its shard is then simply missing. */
static bool is_unfinished_run(const char *folder_name)
{
    file_name draft, record;
    snprintf(draft.text, sizeof draft.text, "%s/" DRAFT_NAME, folder_name);
    snprintf(record.text, sizeof record.text, "%s/" SHARDS_SHELF "/" LEDGER_NAME, folder_name);
    return access(draft.text, F_OK) == 0 && access(record.text, F_OK) != 0;
}

static bool read_parts(jigsaw *j, const char *const *folders, size_t count)
{
    sx_context *cx = j->cx;
    const part *standard = j->parts; /* the first that knows its state, if one does */
    for (size_t i = 0; i < count && cx->error.status == SX_OK; i++) {
        if (is_same_file(folders[i], cx->shared.options.out))
            context_fail(cx, cx->call, SX_ERROR_OPTION, "\"out\" is one of the folders to merge");
        if (is_unfinished_run(folders[i]))
            continue;
        part *p = &j->parts[j->count++];
        p->folder_name = folders[i];
        if (!ledger_read(cx, folders[i], &p->ledger))
            break;
        const char *difference = fingerprint_difference(&standard->ledger.print, &p->ledger.print);
        if (difference)
            context_fail(cx, cx->call, SX_ERROR_ARGUMENT, "%s was run with %s than %s",
                         excerpt_of(folders[i]).text, difference,
                         excerpt_of(standard->folder_name).text);
        if (standard->ledger.print.state == UNKNOWN_STATE)
            standard = p;
        if (!map_find(&j->by_shard, p->ledger.explored))
            map_set(&cx->shared.heap, &j->by_shard, p->ledger.explored, j->count - 1);
    }
    return !context_out_of_memory(cx, cx->call) && cx->error.status == SX_OK;
}

static void note_gap(sx_context *cx, const char *before, const char *name, const char *after)
{
    char gap[MESSAGE_BYTES];
    snprintf(gap, sizeof gap, "%s%s%s", before, excerpt_of(name).text, after);
    findings_add_gap(cx->shared.findings, gap, NULL);
}

static void reach_from(jigsaw *j, size_t root)
{
    heap *h = &j->cx->shared.heap;
    VECTOR(size_t) pending = {0};
    (void)vector_push(h, &pending, root);
    while (pending.count) {
        part *p = &j->parts[vector_pop(&pending)];
        if (p->reached)
            continue;
        p->reached = true;
        for (size_t i = 0; i < p->ledger.left.count; i++) {
            shard_name left = p->ledger.left.items[i];
            const uint64_t *explorer = map_find(&j->by_shard, left.id);
            if (explorer)
                (void)vector_push(h, &pending, (size_t)*explorer);
            else
                note_gap(j->cx, "the shard ", shard_file(p->folder_name, left.number).text,
                         " is missing");
        }
    }
    vector_free(h, &pending);
}

static void add_up(jigsaw *j)
{
    const uint64_t *root = map_find(&j->by_shard, WHOLE_SEARCH);
    if (root)
        reach_from(j, (size_t)*root);
    else
        note_gap(j->cx, "the folder of the split itself is missing", "", "");
    for (size_t i = 0; i < j->count; i++) {
        const part *p = &j->parts[i];
        bool is_repeat = *map_find(&j->by_shard, p->ledger.explored) != i;
        if (root && !p->reached && !is_repeat)
            note_gap(j->cx, "", p->folder_name, " explored a shard that none of the others left");
        if (!is_repeat && !ledger_adopt(j->cx, &p->ledger, p->folder_name))
            return;
    }
}

static void free_jigsaw(search_hooks *self)
{
    jigsaw *j = (jigsaw *)self;
    heap *h = &j->cx->shared.heap;
    for (size_t i = 0; i < j->count; i++)
        ledger_free(h, &j->parts[i].ledger);
    heap_free(h, j->parts);
    map_free(h, &j->by_shard);
    heap_free(h, j);
}

sx_verdict join_folders(sx_context *cx, const char *const *folders, size_t count)
{
    heap *h = &cx->shared.heap;
    jigsaw *j = heap_copy(h, &(jigsaw){{.free = free_jigsaw}, .cx = cx}, sizeof *j);
    cx->hooks = j ? &j->hooks : NULL;
    if (j && (j->parts = heap_zeroed(h, count, sizeof *j->parts)) &&
        read_parts(j, folders, count)) {
        folder_start start = {.name = cx->shared.options.out, .raw = j->parts[0].ledger.raw};
        if (run_report_open_in(cx, start))
            add_up(j);
        run_report_close(cx);
    }
    context_drop_hooks(cx);
    return run_report_current(cx)->verdict;
}
