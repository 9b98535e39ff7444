/* Source text on the page. Each line shows its coverage by a sign as well as by a colour. */
#include "cli/page/page.h"

enum { LINES_AROUND = 3, MOST_OPEN_LINES = 3000, LARGEST_LINE = 1 << 30 };

typedef struct {
    const char *style, *sign, *meaning;
} line_state;

enum { LINE_RAN, LINE_PARTLY, LINE_MISSED, LINE_STATES };

static const line_state states[LINE_STATES] = {
    [LINE_RAN] = {"ran", "\u2713", "ran"},
    [LINE_PARTLY] = {"partly", "\u25d0", "ran, but not every branch"},
    [LINE_MISSED] = {"missed", "\u2717", "never ran"}};

static const line_state *state_of(const line_marks *marks)
{
    if (!marks->runs)
        return &states[LINE_MISSED];
    return &states[marks->branches.covered < marks->branches.total ? LINE_PARTLY : LINE_RAN];
}

/* Continues a <tr> tag. */
static void emit_cells(page *p, const source *file, size_t line, bool is_faulty)
{
    line_marks marks = line < file->marks.count ? file->marks.items[line] : (line_marks){0};
    const line_state *state = state_of(&marks);
    emit(p, " class=\"%s%s\"><td>%.0f", marks.has_code ? state->style : "",
         is_faulty ? " faulty" : "", (double)line);
    if (marks.has_code)
        emit(p, "<td title=\"%s\">%s<td>%.0f<td>", state->meaning, state->sign, (double)marks.runs);
    else
        emit(p, "<td><td><td>");
    if (marks.branches.total)
        emit(p, "%.0f/%.0f", (double)marks.branches.covered, (double)marks.branches.total);
    emit(p, "<td>%s", file->rows.items[line - 1]);
}

static void emit_warning(page *p, const source *file)
{
    if (file->is_newer_than_report)
        emit(p, "<p class=note>This file has changed since the run, so its lines may not match."
                "</p>\n");
}

static size_t line_of(const cJSON *fault)
{
    return number_of(fault, "line") < LARGEST_LINE ? (size_t)number_of(fault, "line") : 0;
}

void emit_excerpt(page *p, const cJSON *fault)
{
    source *file = source_named(p->sources, text_of(fault, "file"));
    size_t at = line_of(fault);
    if (!file || at == 0) {
        emit(p, "<p class=note>Its source line is not known.</p>\n");
        return;
    }
    if (!source_read(p->sources, file) || at > file->rows.count) {
        emit(p, "<p class=note>Line %.0f of %s was not found.</p>\n", (double)at,
             text_of(fault, "file"));
        return;
    }
    emit_warning(p, file);
    emit(p, "<div class=listing><table>\n");
    size_t first = at > LINES_AROUND ? at - LINES_AROUND : 1;
    for (size_t line = first; line <= at + LINES_AROUND && line <= file->rows.count; line++) {
        emit(p, "<tr");
        emit_cells(p, file, line, line == at);
        emit(p, line == at ? " <b class=flag>\u25c0 here</b>\n" : "\n");
    }
    emit(p, "</table></div>\n");
}

bool is_listed(page *p, source *file)
{
    return p->coverage && file->lines.covered > 0 && source_read(p->sources, file);
}

typedef VECTOR(size_t) line_vector;

/* For each fault, its line if it is in this file, and else 0. */
static line_vector fault_lines(page *p, const source *file)
{
    line_vector lines = {0};
    EACH_ITEM (fault, member(p->report, "faults")) {
        bool is_here = source_named(p->sources, text_of(fault, "file")) == file;
        (void)vector_push(&p->sources->memory, &lines, is_here ? line_of(fault) : 0);
    }
    return lines;
}

static void emit_listing(page *p, const source *file, bool is_open)
{
    line_vector faults = fault_lines(p, file);
    double number = (double)file->number;
    emit(p, "<details%s><summary>%s</summary>\n", is_open ? " open" : "",
         source_short_name(p->sources, file));
    emit_warning(p, file);
    emit(p,
         "<div class=listing id=f%.0f><table>\n"
         "<thead><tr><th>Line<th><th>Runs<th>Branches<th><tbody>\n",
         number);
    for (size_t line = 1; line <= file->rows.count; line++) {
        emit(p, "<tr id=f%.0f-%.0f", number, (double)line);
        emit_cells(p, file, line, false);
        for (size_t i = 0; i < faults.count; i++)
            if (faults.items[i] == line)
                emit(p, " <a class=flag href=#fault-%.0f>\u25c0 fault %.0f</a>", (double)i + 1,
                     (double)i + 1);
        emit(p, "\n");
    }
    emit(p, "</table></div></details>\n");
    vector_free(&p->sources->memory, &faults);
}

static void emit_file_table(page *p)
{
    emit(p, "<table class=figures>\n<tr><th>File<th>Lines<th>Branches\n");
    for (size_t i = 0; i < p->sources->measured_count; i++) {
        source *file = p->sources->all.items[i];
        const char *name = source_short_name(p->sources, file);
        if (is_listed(p, file))
            emit(p, "<tr><td><a href=#f%.0f>%s</a><td>", (double)file->number, name);
        else
            emit(p, "<tr><td>%s <span class=quiet>(%s)</span><td>", name,
                 file->lines.covered ? "the source was not found" : "never entered");
        emit_portion(p, (double)file->lines.covered, (double)file->lines.total);
        emit(p, "<td>");
        emit_portion(p, (double)file->branches.covered, (double)file->branches.total);
        emit(p, "\n");
    }
    emit(p, "</table>\n<p class=legend>");
    for (const line_state *s = states; s < states + LINE_STATES; s++)
        emit(p, "<span class=%s>%s %s</span> ", s->style, s->sign, s->meaning);
    emit(p, "</p>\n");
}

void emit_listings(page *p)
{
    emit(p, "<h2 id=source>Source</h2>\n");
    if (p->sources->measured_count == 0) {
        emit(p, "<p class=note>There is no line coverage: %s.</p>\n",
             p->sources->coverage_is_damaged ? "coverage.info is damaged"
             : number_of(p->statistics, "coverage.lines.total") > 0
                 ? "coverage.info is missing"
                 : "that needs compiled code that was built with -g");
        return;
    }
    emit_file_table(p);
    size_t lines = 0;
    for (size_t i = 0; i < p->sources->measured_count; i++) {
        source *file = p->sources->all.items[i];
        if (is_listed(p, file))
            emit_listing(p, file, (lines += file->rows.count) <= MOST_OPEN_LINES);
    }
}
