#include "report/print.h"

#include <inttypes.h>
#include <string.h>

#include "report/coverage.h"
#include "report/input.h"
#include "support/vector.h"

enum { BYTES_PER_ROW = 16, SHOWN_BYTES = 128 };

const char *sx_verdict_name(sx_verdict verdict)
{
    static const char *const names[] = {"unknown", "proved", "refuted", "invalid"};
    return names[(size_t)verdict < COUNT_OF(names) ? verdict : SX_INVALID];
}

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

static void print_labelled(writer *w, const char *label, const char *text)
{
    if (!text)
        return;
    write_text(w, label);
    write_printable(w, text);
    write_text(w, "\n");
}

bool frame_is_known(const sx_frame *frame)
{
    return frame->function || frame->file || frame->module || frame->address;
}

void print_frame(writer *w, const sx_frame *frame)
{
    if (frame->function)
        write_printable(w, frame->function);
    if (frame->file) {
        write_text(w, frame->function ? " at " : "");
        write_printable(w, frame->file);
        if (frame->line)
            write_format(w, ":%u", frame->line);
    }
    bool named = frame->function || frame->file;
    if (frame->module && frame->file && frame->line)
        return;
    if (frame->module || frame->address) {
        write_text(w, named ? " (" : "");
        if (frame->module) {
            write_printable(w, frame->module);
            write_text(w, "+");
        }
        write_format(w, "0x%" PRIx64 "%s", frame->address, named ? ")" : "");
    } else if (!named) {
        write_text(w, "an unknown place");
    }
}

/* Hexadecimal, padded to `columns` bytes, and then a C string. */
static void print_row(writer *w, const uint8_t *bytes, size_t size, size_t columns)
{
    for (size_t i = 0; i < size; i++)
        write_format(w, " %02x", bytes[i]);
    write_format(w, "%*s  \"", (int)(3 * (columns - size)), "");
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '"' || bytes[i] == '\\')
            write_format(w, "\\%c", bytes[i]);
        else if (bytes[i] == '\n')
            write_text(w, "\\n");
        else
            write_format(w, bytes[i] >= ' ' && bytes[i] <= '~' ? "%c" : "\\x%02x", bytes[i]);
    }
    write_text(w, "\"\n");
}

static void print_byte_string(writer *w, const uint8_t *bytes, size_t size)
{
    write_format(w, "%zu byte%s%s", size, plural(size), size ? ":" : "\n");
    if (size <= BYTES_PER_ROW) {
        if (size)
            print_row(w, bytes, size, size);
        return;
    }
    write_text(w, "\n");
    for (size_t at = 0; at < size && at < SHOWN_BYTES; at += BYTES_PER_ROW) {
        write_format(w, "      %04zx ", at);
        print_row(w, bytes + at, size - at < BYTES_PER_ROW ? size - at : BYTES_PER_ROW,
                  BYTES_PER_ROW);
    }
    if (size > SHOWN_BYTES)
        write_format(w, "      ... and %zu more\n", size - SHOWN_BYTES);
}

void print_input(writer *w, const sx_input *input)
{
    for (size_t i = 0; i < input_part_count(input); i++) {
        input_part part = input_part_at(input, i);
        write_text(w, "    ");
        write_printable(w, part.name);
        write_text(w, *part.name ? " = " : "");
        if (input_part_type(part)) {
            input_part_write_decimal(w, part);
            write_format(w, " (0x%" PRIx64 ")\n", input_part_value(part));
        } else {
            print_byte_string(w, part.bytes, part.size);
        }
    }
}

static void print_runs(writer *w, const uint8_t *bytes, size_t size)
{
    enum { SHORTEST_COUNTED = 3 };
    for (size_t at = 0, run; at < size; at += run) {
        for (run = 1; at + run < size && bytes[at + run] == bytes[at];)
            run++;
        run = run < SHORTEST_COUNTED ? 1 : run;
        write_format(w, run > 1 ? "%s%02x*%zu" : "%s%02x", at ? " " : "", bytes[at], run);
    }
    write_text(w, size ? "" : "no bytes");
}

void print_input_briefly(writer *w, const sx_input *input)
{
    for (size_t i = 0; i < input_part_count(input); i++) {
        input_part part = input_part_at(input, i);
        write_text(w, i ? ", " : "");
        write_printable(w, part.name);
        write_text(w, *part.name ? " = " : "");
        if (input_part_type(part))
            input_part_write_decimal(w, part);
        else
            print_runs(w, part.bytes, part.size);
    }
}

void print_fault(writer *w, const sx_fault *fault)
{
    write_printable(w, fault->kind);
    print_labelled(w, *fault->message ? ": " : "", fault->message);
    for (size_t i = 0; i < fault->frame_count; i++) {
        if (fault->frame_count == 1 && !frame_is_known(fault->frames[i]))
            break;
        write_format(w, "    #%zu ", i);
        print_frame(w, fault->frames[i]);
        write_text(w, "\n");
    }
    write_format(w, "  input%s:%s\n", fault->confirmed ? " (confirmed by a replay)" : "",
                 input_part_count(fault->input) ? "" : " none is needed");
    print_input(w, fault->input);
    print_labelled(w, "  saved as: ", fault->input_file);
    print_labelled(w, "  note: ", fault->note);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* These say how the C library behaves, and hide neither a bad access nor a part of the code. */
static bool is_routine(const char *assumption)
{
    static const char *const starts[] = {"allocation succeeds", "writing to stdout and stderr",
                                         "nothing depends on the order of heap addresses"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(assumption, starts[i]))
            return true;
    return false;
}

/* Returns the number of lines. */
static size_t print_assumptions(writer *w, const sx_report *report, const char *label, bool all)
{
    size_t lines = 0, changes = 0;
    for (size_t i = 0; i < report->assumption_count; i++) {
        const char *text = report->assumptions[i];
        if (!starts_with(text, CHANGED_ASSUMPTION) && (all || !is_routine(text))) {
            print_labelled(w, label, text);
            lines++;
        }
    }
    for (size_t i = 0; i < report->assumption_count; i++) {
        const char *text = report->assumptions[i];
        if (starts_with(text, CHANGED_ASSUMPTION)) {
            write_text(w, changes ? ", " : label);
            write_printable(w, text + (changes++ ? strlen(CHANGED_ASSUMPTION) : 0));
        }
    }
    write_text(w, changes ? "\n" : "");
    return lines + (changes > 0);
}

void print_caveats(writer *w, const sx_report *report)
{
    print_assumptions(w, report, "assumed: ", false);
    for (size_t i = 0; i < report->warning_count; i++)
        print_labelled(w, "warning: ", report->warnings[i]);
}

static void print_summary(writer *w, const sx_report *report)
{
    write_format(w, "%s: ", sx_verdict_name(report->verdict));
    if (report->verdict == SX_INVALID || report->verdict == SX_UNKNOWN) {
        write_printable(w, report->reason ? report->reason : "no reason was given");
        write_text(w, "\n  ");
    }
    if (report->fault_count)
        write_format(w, "%zu fault%s", report->fault_count, plural(report->fault_count));
    else
        write_text(w, report->verdict == SX_PROVED ? "no input causes a fault" : "no fault found");
    write_format(w, "; %" PRIu64 " path%s finished", report->paths, plural(report->paths));
    if (report->verdict == SX_REFUTED)
        write_text(w, report->complete ? "; the search is complete" : "; the search is incomplete");
    writer nowhere = writer_to_buffer(NULL, 0);
    size_t assumed = print_assumptions(&nowhere, report, "", true);
    if (report->verdict == SX_PROVED && assumed)
        write_format(w, "; %zu assumption%s", assumed, plural(assumed));
    write_text(w, "\n");
}

static void print_coverage(writer *w, const coverage *c)
{
    const char *before = "  covered: ";
    if (!c || !c->totals[MEASURE_INSTRUCTIONS].total)
        return;
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        if (!c->totals[i].total)
            continue;
        write_format(w, "%s%" PRIu64 " of %" PRIu64 " %s", before, c->totals[i].covered,
                     c->totals[i].total, measures[i].name);
        before = ", ";
    }
    write_text(w, "\n");
}

static void print_list(writer *w, const char *title, const char *const *items, size_t count)
{
    if (count)
        write_text(w, title);
    for (size_t i = 0; i < count; i++)
        print_labelled(w, "  - ", items[i]);
}

static void print_bottleneck(writer *w, const sx_bottleneck *b)
{
    write_format(w, "\nbottleneck: the %s %s ", b->kind, b->place->function ? "in" : "at");
    print_frame(w, b->place);
    print_labelled(w, "\n  ", b->message);
    print_labelled(w, "  try: ", b->advice);
}

static void print_report(writer *w, const sx_report *report)
{
    print_summary(w, report);
    print_coverage(w, report->coverage);
    for (size_t i = 0; i < report->bottleneck_count; i++)
        print_bottleneck(w, report->bottlenecks[i]);
    for (size_t i = 0; i < report->fault_count; i++) {
        write_format(w, "\nfault %zu: ", i + 1);
        print_fault(w, report->faults[i]);
    }
    /* The summary of an unknown verdict has given the first gap. */
    if (report->verdict != SX_UNKNOWN || report->gap_count > 1)
        print_list(w, "\nnot covered:\n", report->gaps, report->gap_count);
    write_text(w, report->assumption_count ? "\nassumed:\n" : "");
    print_assumptions(w, report, "  - ", true);
    print_list(w, "\nwarnings:\n", report->warnings, report->warning_count);
}

void sx_print_report(const sx_report *report, FILE *to)
{
    writer w = writer_to_stream(to);
    if (report && to)
        print_report(&w, report);
}

size_t sx_report_format(const sx_report *report, char *buffer, size_t size)
{
    writer w = writer_to_buffer(buffer, size);
    if (report)
        print_report(&w, report);
    return w.length;
}
