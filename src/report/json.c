#include "report/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/coverage.h"
#include "report/input.h"
#include "support/clock.h"

enum { FORMAT_VERSION = 1, REPLACEMENT_CHARACTER = 0xfffd };

/* Writes one value to a line, and keeps track of the commas. */
typedef struct {
    writer out;
    int depth;
    bool follows_value;
} json;

static void write_string(writer *w, const char *text)
{
    if (!text) {
        write_text(w, "null");
        return;
    }
    write_text(w, "\"");
    while (*text) {
        character c = character_at(text);
        if (!c.valid || is_control(c.code))
            write_format(w, "\\u%04x", c.valid ? (unsigned)c.code : REPLACEMENT_CHARACTER);
        else if (c.code == '"' || c.code == '\\')
            write_format(w, "\\%c", *text);
        else
            write_bytes(w, text, c.length);
        text += c.length;
    }
    write_text(w, "\"");
}

/* Starts a member, or with no key an element of an array. */
static writer *start(json *j, const char *key)
{
    write_format(&j->out, "%s\n%*s", j->follows_value ? "," : "", 2 * j->depth, "");
    if (key) {
        write_string(&j->out, key);
        write_text(&j->out, ": ");
    }
    j->follows_value = true;
    return &j->out;
}

static void open_bracket(json *j, const char *key, const char *bracket)
{
    write_text(start(j, key), bracket);
    j->depth++;
    j->follows_value = false;
}

static void close_bracket(json *j, const char *bracket)
{
    j->depth--;
    if (j->follows_value)
        write_format(&j->out, "\n%*s", 2 * j->depth, "");
    write_text(&j->out, bracket);
    j->follows_value = true;
}

static void put_string(json *j, const char *key, const char *text)
{
    write_string(start(j, key), text);
}

static void put_count(json *j, const char *key, uint64_t count)
{
    write_format(start(j, key), "%" PRIu64, count);
}

static void put_boolean(json *j, const char *key, bool value)
{
    write_text(start(j, key), value ? "true" : "false");
}

/* printf() writes the locale's decimal point, which may be a comma or several bytes. */
static void put_real(json *j, const char *key, double value)
{
    writer *w = start(j, key);
    if (!isfinite(value)) {
        write_text(w, "null");
        return;
    }
    char digits[64];
    snprintf(digits, sizeof digits, "%.15g", value);
    size_t whole = strspn(digits, "-+e0123456789");
    write_bytes(w, digits, whole);
    if (digits[whole]) {
        write_text(w, ".");
        write_text(w, digits + whole + strcspn(digits + whole, "0123456789"));
    }
}

static void put_strings(json *j, const char *key, const char *const *items, size_t count)
{
    open_bracket(j, key, "[");
    for (size_t i = 0; i < count; i++)
        put_string(j, NULL, items[i]);
    close_bracket(j, "]");
}

static void put_place(json *j, const char *function, const char *file, unsigned line)
{
    put_string(j, "function", function);
    put_string(j, "file", file);
    put_count(j, "line", line);
}

/* Leaves the object open for more members. */
static void open_frame(json *j, const sx_frame *frame)
{
    open_bracket(j, NULL, "{");
    put_place(j, frame->function, frame->file, frame->line);
    put_string(j, "module", frame->module);
    write_format(start(j, "address"), "\"0x%" PRIx64 "\"", frame->address);
}

static void put_frame(json *j, const sx_frame *frame)
{
    open_frame(j, frame);
    close_bracket(j, "}");
}

/* A value is a string, since many readers round numbers to 53 bits. */
static void put_part(json *j, input_part part)
{
    static const char hex_digits[] = "0123456789abcdef";
    const number_type *type = input_part_type(part);
    open_bracket(j, NULL, "{");
    put_string(j, "name", part.name);
    put_string(j, "type", type ? type->name : "bytes");
    if (type) {
        write_text(start(j, "value"), "\"");
        input_part_write_decimal(&j->out, part);
        write_text(&j->out, "\"");
    }
    put_count(j, "size", part.size);
    write_text(start(j, "bytes"), "\"");
    for (size_t i = 0; i < part.size; i++) {
        char pair[] = {hex_digits[part.bytes[i] >> 4], hex_digits[part.bytes[i] & 15]};
        write_bytes(&j->out, pair, sizeof pair);
    }
    write_text(&j->out, "\"");
    close_bracket(j, "}");
}

static void put_fault(json *j, const sx_fault *fault, const char *prefix)
{
    const char *file = fault->input_file;
    if (file && strncmp(file, prefix, strlen(prefix)) == 0)
        file += strlen(prefix);
    open_bracket(j, NULL, "{");
    put_string(j, "kind", fault->kind);
    put_place(j, fault->function, fault->file, fault->line);
    put_string(j, "message", fault->message);
    put_string(j, "input", file);
    put_boolean(j, "confirmed", fault->confirmed);
    put_string(j, "note", fault->note);
    open_bracket(j, "stack", "[");
    for (size_t i = 0; i < fault->frame_count; i++)
        put_frame(j, fault->frames[i]);
    close_bracket(j, "]");
    open_bracket(j, "inputs", "[");
    for (size_t i = 0; i < input_part_count(fault->input); i++)
        put_part(j, input_part_at(fault->input, i));
    close_bracket(j, "]");
    close_bracket(j, "}");
}

static void put_bottlenecks(json *j, const sx_report *report)
{
    open_bracket(j, "bottlenecks", "[");
    for (size_t i = 0; i < report->bottleneck_count; i++) {
        const sx_bottleneck *b = report->bottlenecks[i];
        open_frame(j, b->place);
        put_string(j, "kind", b->kind);
        put_string(j, "message", b->message);
        put_string(j, "advice", b->advice);
        close_bracket(j, "}");
    }
    close_bracket(j, "]");
}

static void put_seconds(json *j, const char *key, uint64_t nanoseconds)
{
    put_real(j, key, (double)nanoseconds / (double)NANOSECONDS_PER_SECOND);
}

static void put_timeline(json *j, const coverage *c)
{
    open_bracket(j, "timeline", "[");
    for (const coverage_sample *s = c->samples; s < c->samples + c->sample_count; s++) {
        open_bracket(j, NULL, "{");
        put_seconds(j, "seconds", s->nanoseconds);
        put_count(j, "paths", s->paths);
        for (size_t i = 0; i < MEASURE_COUNT; i++)
            put_count(j, measures[i].name, s->covered[i]);
        close_bracket(j, "}");
    }
    close_bracket(j, "]");
}

static void put_share(json *j, measure what, share figures)
{
    open_bracket(j, measures[what].name, "{");
    put_count(j, "covered", figures.covered);
    put_count(j, "total", figures.total);
    close_bracket(j, "}");
}

static void put_entered_functions(json *j, const coverage *c)
{
    open_bracket(j, "entered_functions", "[");
    for (size_t i = 0; i < c->functions.count; i++) {
        const covered_function *f = &c->functions.items[i];
        if (!f->instructions.covered)
            continue;
        open_frame(j, &f->place);
        put_share(j, MEASURE_BRANCHES, f->branches);
        put_share(j, MEASURE_INSTRUCTIONS, f->instructions);
        close_bracket(j, "}");
    }
    close_bracket(j, "]");
}

static void put_sites(json *j, const char *key, const site_ranking *sites)
{
    open_bracket(j, key, "[");
    for (const site_cost *s = sites->items; s < sites->items + sites->count; s++) {
        open_frame(j, &s->place);
        put_count(j, "forks", s->forks);
        put_count(j, "queries", s->queries);
        put_seconds(j, "solver_seconds", s->nanoseconds);
        close_bracket(j, "}");
    }
    close_bracket(j, "]");
}

static void put_coverage(json *j, const coverage *c)
{
    if (!c) {
        write_text(start(j, "coverage"), "null");
        return;
    }
    open_bracket(j, "coverage", "{");
    put_timeline(j, c);
    put_entered_functions(j, c);
    put_sites(j, "fork_sites", &c->sites.by_forks);
    put_sites(j, "solver_sites", &c->sites.by_solver_time);
    close_bracket(j, "}");
}

sx_status json_write_report(const sx_report *report, const char *prefix, FILE *to)
{
    json j = {.out = writer_to_stream(to), .depth = 1, .follows_value = true};
    write_format(&j.out, JSON_REPORT_START "  \"format\": %d", FORMAT_VERSION);
    put_string(&j, "verdict", sx_verdict_name(report->verdict));
    put_boolean(&j, "complete", report->complete);
    put_string(&j, "reason", report->reason);
    put_count(&j, "paths", report->paths);
    open_bracket(&j, "faults", "[");
    for (size_t i = 0; i < report->fault_count; i++)
        put_fault(&j, report->faults[i], prefix);
    close_bracket(&j, "]");
    put_strings(&j, "gaps", report->gaps, report->gap_count);
    put_strings(&j, "assumptions", report->assumptions, report->assumption_count);
    put_strings(&j, "warnings", report->warnings, report->warning_count);
    put_bottlenecks(&j, report);
    open_bracket(&j, "statistics", "{");
    for (size_t i = 0; i < report->statistic_count; i++)
        put_real(&j, report->statistics[i]->name, report->statistics[i]->value);
    close_bracket(&j, "}");
    put_coverage(&j, report->coverage);
    close_bracket(&j, "}\n");
    return j.out.failed || fflush(to) != 0 ? SX_ERROR_IO : SX_OK;
}

sx_status sx_print_report_json(const sx_report *report, FILE *to)
{
    return report && to ? json_write_report(report, "", to) : SX_ERROR_ARGUMENT;
}
