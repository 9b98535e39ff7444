#include "report/findings.h"

#include <inttypes.h>
#include <string.h>

#include "report/print.h"
#include "report/sites.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/vector.h"

enum { LISTED_GAPS = 100, GAP_BYTES = 2 * MESSAGE_BYTES, RETRACTED_WITH_NO_GAP = 1 };

static const char out_of_memory[] = "out of memory";

/* The public part comes first, so that a pointer to it is a pointer to the whole. */
typedef struct {
    sx_fault fault;
    uint64_t key;
    confirmation outcome;
    sx_frame frames[]; /* followed by the pointers to them */
} stored_fault;

typedef struct {
    sx_bottleneck bottleneck;
    sx_frame place;
} stored_bottleneck;

typedef VECTOR(const char *) string_list;

struct findings {
    heap *memory;
    uint64_t paths;
    VECTOR(const sx_fault *) faults;
    map fault_keys; /* to 0; for a fault that was retracted, to its gap's text */
    string_list gaps, assumptions, warnings;
    bool has_unlisted_gaps;
    VECTOR(const sx_bottleneck *) bottlenecks;
    name_table bottleneck_texts;
    VECTOR(const sx_statistic *) statistics;
    map statistic_indexes; /* by the hash of a name, or the next free number after it */
    const struct sx_coverage *coverage;
    bool invalid;
    char invalid_reason[MESSAGE_BYTES];

    /* The last report, which is made without allocating. */
    sx_report report;
    const char *reported_gaps[LISTED_GAPS + 2];
    char open_paths_gap[64];
};

findings *findings_new(heap *h)
{
    findings *f = heap_zeroed(h, 1, sizeof *f);
    if (f)
        f->memory = h;
    return f;
}

void findings_invalidate(findings *f, const char *message)
{
    if (f->invalid)
        return;
    f->invalid = true;
    writer w = writer_to_buffer(f->invalid_reason, sizeof f->invalid_reason);
    write_text(&w, message);
}

/* The heap's own flag may be cleared later, while what was lost stays lost. */
static bool allocated(findings *f, bool succeeded)
{
    if (!succeeded)
        findings_invalidate(f, out_of_memory);
    return succeeded;
}

static const char *copy_text(findings *f, const char *text)
{
    const char *copy = text ? heap_string(f->memory, text) : NULL;
    allocated(f, copy || !text);
    return copy;
}

static void release(findings *f, const void *block) { heap_free(f->memory, (void *)block); }

static void replace_text(findings *f, const char **field, const char *text)
{
    const char *old = *field;
    *field = copy_text(f, text);
    release(f, old);
}

static void free_fault(findings *f, const stored_fault *stored)
{
    const sx_fault *fault = &stored->fault;
    for (size_t i = 0; i < fault->frame_count; i++) {
        release(f, stored->frames[i].function);
        release(f, stored->frames[i].file);
        release(f, stored->frames[i].module);
    }
    release(f, fault->kind);
    release(f, fault->message);
    release(f, fault->input_file);
    release(f, fault->note);
    sx_input_free((sx_input *)fault->input);
    release(f, stored);
}

static stored_fault *stored_at(const findings *f, size_t index)
{
    return (stored_fault *)f->faults.items[index];
}

static void free_strings(findings *f, string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        release(f, list->items[i]);
    vector_free(f->memory, list);
}

void findings_clear_bottlenecks(findings *f)
{
    while (f->bottlenecks.count)
        release(f, vector_pop(&f->bottlenecks));
    vector_free(f->memory, &f->bottlenecks);
    name_table_free(f->memory, &f->bottleneck_texts);
}

void findings_clear(findings *f)
{
    findings_clear_bottlenecks(f);
    for (size_t i = 0; i < f->faults.count; i++)
        free_fault(f, stored_at(f, i));
    vector_free(f->memory, &f->faults);
    map_free(f->memory, &f->fault_keys);
    free_strings(f, &f->gaps);
    free_strings(f, &f->assumptions);
    free_strings(f, &f->warnings);
    for (size_t i = 0; i < f->statistics.count; i++)
        release(f, f->statistics.items[i]);
    vector_free(f->memory, &f->statistics);
    map_free(f->memory, &f->statistic_indexes);
    *f = (findings){.memory = f->memory};
}

void findings_free(findings *f)
{
    if (!f)
        return;
    findings_clear(f);
    release(f, f);
}

void findings_count_paths(findings *f, uint64_t count) { f->paths += count; }
uint64_t findings_paths(const findings *f) { return f->paths; }

bool findings_has_fault(const findings *f, uint64_t key)
{
    const uint64_t *known = map_find(&f->fault_keys, key);
    return known && !*known;
}

bool findings_has_met_fault(const findings *f, uint64_t key)
{
    return map_find(&f->fault_keys, key);
}
size_t findings_fault_count(const findings *f) { return f->faults.count; }
const sx_fault *findings_fault(const findings *f, size_t index) { return f->faults.items[index]; }
uint64_t findings_fault_key(const findings *f, size_t index) { return stored_at(f, index)->key; }

/* Returns whether every string could be copied. */
static bool fill_fault(findings *f, stored_fault *stored, const fault_details *details)
{
    sx_fault *fault = &stored->fault;
    const sx_frame **pointers = (const sx_frame **)(stored->frames + details->frame_count);
    stored->key = details->key;
    fault->input = details->input;
    fault->kind = copy_text(f, details->kind);
    fault->message = copy_text(f, details->message ? details->message : "");
    fault->frames = pointers;
    fault->frame_count = details->frame_count;
    bool whole = fault->kind && fault->message;
    for (size_t i = 0; i < details->frame_count; i++) {
        const sx_frame *from = &details->frames[i];
        sx_frame *to = &stored->frames[i];
        *to = *from;
        to->function = copy_text(f, from->function);
        to->file = copy_text(f, from->file);
        to->module = copy_text(f, from->module);
        whole = whole && !to->function == !from->function && !to->file == !from->file &&
                !to->module == !from->module;
        pointers[i] = to;
    }
    if (details->frame_count) {
        fault->function = stored->frames[0].function;
        fault->file = stored->frames[0].file;
        fault->line = stored->frames[0].line;
    }
    return whole;
}

/* The fault has turned out to be real. */
static void reinstate(findings *f, uint64_t *retraction)
{
    size_t kept = 0;
    for (size_t i = 0; i < f->gaps.count; i++) {
        if ((uintptr_t)f->gaps.items[i] == *retraction)
            release(f, f->gaps.items[i]);
        else
            f->gaps.items[kept++] = f->gaps.items[i];
    }
    f->gaps.count = kept;
    *retraction = 0;
}

bool findings_add_fault(findings *f, const fault_details *details)
{
    size_t frame_bytes = details->frame_count * (sizeof(sx_frame) + sizeof(sx_frame *));
    stored_fault *stored = heap_zeroed(f->memory, 1, sizeof *stored + frame_bytes);
    if (!stored) {
        sx_input_free(details->input);
        return allocated(f, false);
    }
    if (!fill_fault(f, stored, details) || !details->input ||
        !vector_reserve(f->memory, &f->faults, f->faults.count + 1) ||
        !map_insert(f->memory, &f->fault_keys, details->key)) {
        free_fault(f, stored);
        return allocated(f, false);
    }
    reinstate(f, map_find(&f->fault_keys, details->key));
    f->faults.items[f->faults.count++] = &stored->fault;
    return true;
}

confirmation findings_fault_confirmation(const findings *f, size_t index)
{
    return stored_at(f, index)->outcome;
}

void findings_confirm(findings *f, size_t index, confirmation outcome, const char *note)
{
    stored_fault *stored = stored_at(f, index);
    sx_fault *fault = &stored->fault;
    stored->outcome = outcome;
    fault->confirmed = outcome == CONFIRMATION_PASSED;
    replace_text(f, &fault->note, note);
    if (outcome != CONFIRMATION_FAILED)
        return;
    char reason[MESSAGE_BYTES];
    snprintf(reason, sizeof reason, "a replay did not confirm the %s fault (confirm)", fault->kind);
    findings_add_gap(f, reason, fault->frame_count ? fault->frames[0] : NULL);
}

void findings_set_input_file(findings *f, size_t index, const char *file)
{
    replace_text(f, &stored_at(f, index)->fault.input_file, file);
}

static bool is_listed(const string_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

static void append(findings *f, string_list *list, const char *text)
{
    const char *copy = copy_text(f, text);
    if (copy && !allocated(f, vector_push(f->memory, list, copy)))
        release(f, copy);
}

void findings_add_gap(findings *f, const char *reason, const sx_frame *where)
{
    if (f->has_unlisted_gaps)
        return;
    char gap[GAP_BYTES];
    writer w = writer_to_buffer(gap, sizeof gap);
    write_text(&w, reason);
    if (where && frame_is_known(where)) {
        write_text(&w, where->function ? ", in " : ", at ");
        print_frame(&w, where);
    }
    if (is_listed(&f->gaps, gap))
        return;
    if (f->gaps.count == LISTED_GAPS)
        f->has_unlisted_gaps = true;
    else
        append(f, &f->gaps, gap);
}

void findings_retract_fault(findings *f, size_t index, const char *cause)
{
    stored_fault *stored = stored_at(f, index);
    const sx_fault *fault = &stored->fault;
    char reason[GAP_BYTES];
    snprintf(reason, sizeof reason,
             "%s: it allows a fault that the real code did not show (%s%s%s)", cause, fault->kind,
             *fault->message ? ": " : "", fault->message);
    size_t listed = f->gaps.count;
    findings_add_gap(f, reason, fault->frame_count ? fault->frames[0] : NULL);
    *map_find(&f->fault_keys, stored->key) =
        f->gaps.count > listed ? (uintptr_t)vector_last(&f->gaps) : RETRACTED_WITH_NO_GAP;
    free_fault(f, stored);
    memmove(f->faults.items + index, f->faults.items + index + 1,
            (--f->faults.count - index) * sizeof(const sx_fault *));
}

const char *findings_last_gap(const findings *f)
{
    return f->gaps.count ? vector_last(&f->gaps) : NULL;
}

/* By its words, since gaps also come from other processes and from earlier runs. */
static bool is_of_limit(const char *gap)
{
    return strstr(gap, " (max-depth)") || strstr(gap, " (max-steps)") ||
           strstr(gap, " (solver.timeout)");
}

bool findings_has_gap_of_limit(const findings *f)
{
    for (size_t i = 0; i < f->gaps.count; i++)
        if (is_of_limit(f->gaps.items[i]))
            return true;
    return false;
}

void findings_close_gaps_of_limits(findings *f)
{
    size_t kept = 0;
    for (size_t i = 0; i < f->gaps.count; i++) {
        if (is_of_limit(f->gaps.items[i]))
            release(f, f->gaps.items[i]);
        else
            f->gaps.items[kept++] = f->gaps.items[i];
    }
    f->gaps.count = kept;
}

void findings_add_assumption(findings *f, const char *assumption)
{
    if (!is_listed(&f->assumptions, assumption))
        append(f, &f->assumptions, assumption);
}

void findings_add_warning(findings *f, const char *warning)
{
    if (!is_listed(&f->warnings, warning))
        append(f, &f->warnings, warning);
}

void findings_add_bottleneck(findings *f, const sx_bottleneck *found)
{
    stored_bottleneck *stored = heap_alloc(f->memory, sizeof *stored);
    if (!allocated(f, stored))
        return;
    name_table *texts = &f->bottleneck_texts;
    stored->place = frame_intern(f->memory, texts, found->place);
    stored->bottleneck =
        (sx_bottleneck){found->kind, &stored->place, name_intern(f->memory, texts, found->message),
                        name_intern(f->memory, texts, found->advice)};
    if (!allocated(f, !f->memory->exhausted &&
                          vector_push(f->memory, &f->bottlenecks, &stored->bottleneck)))
        release(f, stored);
}

void findings_set_statistic(findings *f, const char *name, double value)
{
    uint64_t key = hash_string(name);
    for (const uint64_t *index; (index = map_find(&f->statistic_indexes, key)); key++) {
        sx_statistic *known = (sx_statistic *)f->statistics.items[*index];
        if (known->name == name || strcmp(known->name, name) == 0) {
            known->value = value;
            return;
        }
    }
    sx_statistic *added = heap_copy(f->memory, &(sx_statistic){name, value}, sizeof *added);
    if (!allocated(f, added && vector_push(f->memory, &f->statistics, added)))
        release(f, added);
    else
        allocated(f, map_set(f->memory, &f->statistic_indexes, key, f->statistics.count - 1));
}

void findings_set_coverage(findings *f, const struct sx_coverage *measured)
{
    f->coverage = measured;
}

static size_t gather_gaps(findings *f, uint64_t open_paths)
{
    size_t count = 0;
    for (; count < f->gaps.count; count++)
        f->reported_gaps[count] = f->gaps.items[count];
    if (f->has_unlisted_gaps)
        f->reported_gaps[count++] = "more gaps, which are not listed";
    if (open_paths) {
        snprintf(f->open_paths_gap, sizeof f->open_paths_gap, "%" PRIu64 " %s not ended",
                 open_paths, open_paths == 1 ? "path has" : "paths have");
        f->reported_gaps[count++] = f->open_paths_gap;
    }
    return count;
}

static bool some_fault_stands(const findings *f)
{
    for (size_t i = 0; i < f->faults.count; i++)
        if (stored_at(f, i)->outcome != CONFIRMATION_FAILED)
            return true;
    return false;
}

static void decide(const findings *f, sx_report *report)
{
    report->complete = report->gap_count == 0;
    report->reason = report->complete ? NULL : report->gaps[0];
    if (f->invalid || f->memory->exhausted) {
        report->verdict = SX_INVALID;
        report->complete = false;
        report->reason = f->invalid ? f->invalid_reason : out_of_memory;
    } else if (some_fault_stands(f)) {
        report->verdict = SX_REFUTED;
    } else if (report->complete && !report->fault_count && report->paths) {
        report->verdict = SX_PROVED;
    } else {
        report->verdict = SX_UNKNOWN;
        if (!report->reason)
            report->reason = "no path ran to its end: the assumptions rule out every input, or "
                             "nothing has run";
    }
}

const sx_report *findings_report(findings *f, uint64_t open_paths)
{
    static const sx_report unallocated = {.verdict = SX_INVALID, .reason = out_of_memory};
    if (!f)
        return &unallocated;
    size_t gap_count = gather_gaps(f, open_paths);
    f->report = (sx_report){
        .paths = f->paths,
        .fault_count = f->faults.count,
        .faults = f->faults.items,
        .gap_count = gap_count,
        .gaps = f->reported_gaps,
        .assumption_count = f->assumptions.count,
        .assumptions = f->assumptions.items,
        .statistic_count = f->statistics.count,
        .statistics = f->statistics.items,
        .warning_count = f->warnings.count,
        .warnings = f->warnings.items,
        .coverage = f->coverage,
    };
    decide(f, &f->report);
    f->report.bottleneck_count = f->report.verdict == SX_UNKNOWN ? f->bottlenecks.count : 0;
    f->report.bottlenecks = f->bottlenecks.items;
    return &f->report;
}
