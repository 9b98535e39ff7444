#include "explore/share/outcome.h"

#include <string.h>

#include "explore/bottlenecks.h"
#include "explore/results.h"
#include "explore/run_report.h"
#include "path/costs.h"
#include "report/input.h"

enum { MOST_FRAMES = 64 };

/* Statistics travel as whole numbers of these. */
#define PARTS_OF_ONE 1e6
#define MOST_PARTS 1e19

_Static_assert(CONFIRMATION_NONE == 0 && CONFIRMATION_PASSED == 1 && CONFIRMATION_FAILED == 2,
               "stored ledgers depend on these");

void put_input(encoder *e, const sx_input *input)
{
    put_number(e, input_part_count(input));
    for (size_t i = 0; i < input_part_count(input); i++) {
        input_part part = input_part_at(input, i);
        put_text(e, part.name);
        put_number(e, part.type - SX_VOID);
        put_bytes(e, part.bytes, part.size);
    }
}

sx_input *take_input(decoder *d, heap *h)
{
    size_t count = take_count(d);
    input_part *parts = heap_zeroed(h, count + 1, sizeof *parts);
    for (size_t i = 0; parts && i < count; i++) {
        parts[i].name = take_text(d);
        parts[i].type = (sx_type)(SX_VOID + take_below(d, LAST_TYPE - SX_VOID + 1));
        decoder bytes = take_bytes(d);
        parts[i].bytes = bytes.at;
        parts[i].size = decoder_left(&bytes);
    }
    sx_input *input = parts && !d->failed ? input_new(parts, count) : NULL;
    h->exhausted |= !input && !d->failed;
    d->failed = !input;
    heap_free(h, parts);
    return input;
}

static void put_frame(encoder *e, const sx_frame *frame)
{
    put_text(e, frame->function);
    put_text(e, frame->file);
    put_text(e, frame->module);
    put_number(e, frame->line);
    put_number(e, frame->address);
}

static void take_frame(decoder *d, sx_frame *frame)
{
    frame->function = take_optional_text(d);
    frame->file = take_optional_text(d);
    frame->module = take_optional_text(d);
    frame->line = (unsigned)take_number(d);
    frame->address = take_number(d);
}

void put_fault(encoder *e, const findings *f, size_t index)
{
    const sx_fault *fault = findings_fault(f, index);
    put_number(e, findings_fault_key(f, index));
    put_text(e, fault->kind);
    put_text(e, fault->message);
    put_text(e, fault->note);
    put_number(e, findings_fault_confirmation(f, index));
    size_t frames = fault->frame_count < MOST_FRAMES ? fault->frame_count : MOST_FRAMES;
    put_number(e, frames);
    for (size_t i = 0; i < frames; i++)
        put_frame(e, fault->frames[i]);
    put_input(e, fault->input);
}

void take_fault(decoder *d, sx_context *cx)
{
    sx_frame frames[MOST_FRAMES];
    fault_details fault = {.key = take_number(d), .frames = frames};
    fault.kind = take_text(d);
    fault.message = take_text(d);
    const char *note = take_optional_text(d);
    confirmation outcome = (confirmation)take_below(d, CONFIRMATION_FAILED + 1);
    fault.frame_count = (size_t)take_below(d, MOST_FRAMES + 1);
    for (size_t i = 0; i < fault.frame_count; i++)
        take_frame(d, &frames[i]);
    fault.input = take_input(d, &cx->shared.heap);

    findings *f = cx->shared.findings;
    size_t index = findings_fault_count(f);
    if (!fault.input || findings_has_fault(f, fault.key)) {
        sx_input_free(fault.input);
    } else if (findings_add_fault(f, &fault)) {
        findings_confirm(f, index, outcome, note);
        results_announce_fault(cx, index);
    }
}

static void put_texts(encoder *e, const char *const *texts, size_t count, const char *left_out)
{
    for (size_t i = 0; i < count; i++)
        if (!left_out || strcmp(texts[i], left_out) != 0)
            put_text(e, texts[i]);
    put_text(e, NULL);
}

void put_remarks(encoder *e, sx_context *cx)
{
    run_report_gather_warnings(cx);
    const sx_report *report = findings_report(cx->shared.findings, 0);
    put_texts(e, report->gaps, report->gap_count, cx->stop_reason[0] ? cx->stop_reason : NULL);
    put_texts(e, report->assumptions, report->assumption_count, NULL);
    put_texts(e, report->warnings, report->warning_count, NULL);
}

void take_remarks(decoder *d, sx_context *cx)
{
    for (const char *gap; (gap = take_optional_text(d));)
        findings_add_gap(cx->shared.findings, gap, NULL);
    for (const char *assumption; (assumption = take_optional_text(d));)
        findings_add_assumption(cx->shared.findings, assumption);
    for (const char *warning; (warning = take_optional_text(d));)
        findings_add_warning(cx->shared.findings, warning);
}

void put_obligations(encoder *e, const sx_context *cx)
{
    const obligation_list *list = &cx->shared.obligations;
    for (size_t i = 0; i < list->count; i++) {
        put_text(e, list->items[i].gap);
        put_number(e, list->items[i].key);
        put_number(e, list->items[i].is_met);
    }
    put_text(e, NULL);
}

void take_obligations(decoder *d, sx_context *cx)
{
    for (const char *gap; (gap = take_optional_text(d));) {
        uint64_t key = take_number(d);
        obligation_note(&cx->shared.heap, &cx->shared.obligations, key, gap, take_number(d));
    }
}

void put_hot_spots(encoder *e, sx_context *cx)
{
    const profile *all = &cx->shared.profile;
    /* A worker that was only told to stop does not know whether a limit was the cause. */
    if (cx->stop_reason[0] || has_met_limit(cx))
        find_hot_spots(&cx->shared);
    put_number(e, all->spots.count);
    for (size_t i = 0; i < all->spots.count; i++) {
        const hot_spot *s = &all->spots.items[i];
        put_number(e, s->kind);
        put_number(e, s->is_compiled);
        put_frame(e, &s->place);
        put_number(e, s->effort.nanoseconds);
        put_number(e, s->effort.forks);
        put_number(e, s->effort.cuts);
    }
}

void take_hot_spots(decoder *d, sx_context *cx)
{
    for (size_t count = take_count(d); count > 0 && !d->failed; count--) {
        hot_spot s = {.kind = (spot_kind)take_below(d, SPOT_KINDS)};
        s.is_compiled = take_number(d);
        take_frame(d, &s.place);
        s.effort.nanoseconds = take_number(d);
        s.effort.forks = take_number(d);
        s.effort.cuts = take_number(d);
        profile_add_spot(&cx->shared.heap, &cx->shared.profile, &s);
    }
}

void put_statistics(encoder *e, sx_context *cx)
{
    const sx_report *report = run_report_current(cx);
    for (size_t i = 0; i < report->statistic_count; i++) {
        put_text(e, report->statistics[i]->name);
        double parts = report->statistics[i]->value * PARTS_OF_ONE;
        put_number(e, parts > 0 ? (uint64_t)(parts < MOST_PARTS ? parts : MOST_PARTS) : 0);
    }
    put_text(e, NULL);
}

void take_statistics(decoder *d, sx_context *cx, bool at_once)
{
    for (const char *name; (name = take_optional_text(d));) {
        double value = (double)take_number(d) / PARTS_OF_ONE;
        if (strcmp(name, "open-paths") != 0 && !(at_once && strcmp(name, "seconds") == 0))
            run_report_carry(cx, name, value);
    }
}
