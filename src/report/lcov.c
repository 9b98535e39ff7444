#include "report/lcov.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

/* In the order of a file's section. */
typedef enum { ROW_FUNCTION, ROW_CALLS, ROW_BRANCH, ROW_LINE, ROW_KINDS } row_kind;

/* Neighbours of the sorted list that differ only in `index` are one line or one function. */
typedef struct {
    const char *file, *function;
    row_kind kind;
    unsigned line;
    uint32_t index; /* of a probe */
    uint64_t count;
} row;

typedef VECTOR(row) row_vector;

/* Its records are told apart by their lines. */
static const char inlined_code[] = "inlined_code_at_line_";

static int compare_numbers(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static int compare_subjects(const row *a, const row *b)
{
    int order = a->file == b->file ? 0 : strcmp(a->file, b->file);
    if (!order)
        order = compare_numbers(a->kind, b->kind);
    if (!order && a->function)
        order = strcmp(a->function, b->function);
    if (!order && (!a->function || a->function == inlined_code))
        order = compare_numbers(a->line, b->line);
    return order;
}

static int compare_rows(const void *a, const void *b)
{
    int order = compare_subjects(a, b);
    return order ? order : compare_numbers(((const row *)a)->index, ((const row *)b)->index);
}

/* lcov 2 wants code on a function's line, though its name may have a line to itself, and wants that
 * code to have run if the function has. So this gives each function the first such line from its
 * declaration on; failing that, its entry's. */
static void find_first_lines(const coverage *c, uint32_t *first_lines)
{
    for (size_t i = 1; i < c->probes.count; i++) {
        const probe *p = &c->probes.items[i];
        const covered_function *f = &c->functions.items[p->function];
        const covered_line *line = &c->lines.items[p->line];
        uint32_t *first = &first_lines[p->function];
        if (p->line != NOT_LISTED && line->file == f->place.file && line->number >= f->place.line &&
            (line->covered || !f->instructions.covered) &&
            (*first == NOT_LISTED || line->number < c->lines.items[*first].number))
            *first = p->line;
    }
    for (size_t i = 1; i < c->functions.count; i++)
        if (first_lines[i] == NOT_LISTED)
            first_lines[i] = c->probes.items[c->functions.items[i].entry].line;
}

static bool add_function(const coverage *c, row_vector *rows, row r)
{
    r.kind = ROW_FUNCTION;
    if (!vector_push(c->memory, rows, r))
        return false;
    r.kind = ROW_CALLS;
    return vector_push(c->memory, rows, r);
}

static bool list_functions(const coverage *c, const uint32_t *first_lines, row_vector *rows)
{
    for (size_t i = 1; i < c->functions.count; i++) {
        const covered_function *f = &c->functions.items[i];
        if (first_lines[i] == NOT_LISTED || !f->place.function || f->entry == NOT_LISTED)
            continue;
        const covered_line *line = &c->lines.items[first_lines[i]];
        uint64_t calls = c->probes.items[f->entry].counts[EVENT_RAN];
        row r = {line->file, f->place.function, ROW_FUNCTION, line->number, f->entry, calls};
        if (!add_function(c, rows, r))
            return false;
    }
    return true;
}

static bool list_lines(const coverage *c, row_vector *rows)
{
    for (uint32_t i = 1; i < c->probes.count; i++) {
        const probe *p = &c->probes.items[i];
        const covered_line *line = &c->lines.items[p->line];
        if (p->line == NOT_LISTED)
            continue;
        row r = {line->file, NULL, ROW_LINE, line->number, i, p->counts[EVENT_RAN]};
        if (!vector_push(c->memory, rows, r))
            return false;
        r.kind = ROW_BRANCH;
        if (p->branches && !vector_push(c->memory, rows, r))
            return false;
    }
    return true;
}

static int compare_places(const void *left, const void *right)
{
    const row *a = left, *b = right;
    int order = a->file == b->file ? 0 : strcmp(a->file, b->file);
    if (!order)
        order = compare_numbers(a->line, b->line);
    return order ? order : compare_numbers(a->kind, b->kind);
}

/* lcov 2 takes a function to reach as far as the next, and refuses a line that ran in one that did
 * not. Such a line was inlined elsewhere, so it starts a function of its own here. */
static bool list_inlined_code(const coverage *c, row_vector *rows)
{
    qsort(rows->items, rows->count, sizeof *rows->items, compare_places);
    row last = {0}; /* the function that the line falls to */
    for (size_t i = 0, count = rows->count; i < count; i++) {
        row r = rows->items[i];
        if (r.kind == ROW_CALLS && (r.count || r.line != last.line || r.file != last.file))
            last = r;
        if (r.kind != ROW_LINE || !r.count || r.file != last.file || last.count)
            continue;
        last = r;
        last.function = inlined_code;
        if (!add_function(c, rows, last))
            return false;
    }
    return true;
}

static void write_jump(writer *w, const probe *p, unsigned line, size_t ordinal, share *sum)
{
    for (unsigned way = 0; way < 2; way++) {
        uint64_t count = p->counts[EVENT_FELL_THROUGH + way];
        write_format(w, "BRDA:%u,%zu,%u,", line, ordinal, way);
        if (p->counts[EVENT_RAN])
            write_format(w, "%" PRIu64 "\n", count);
        else
            write_text(w, "-\n");
        sum->covered += count > 0;
        sum->total++;
    }
}

/* Copies of a function add up. A line ran as often as the busiest of its instructions. */
static void write_subject(writer *w, const coverage *c, const row *rows, size_t count, share *sum)
{
    uint64_t runs = 0;
    for (size_t i = 0; i < count; i++) {
        if (rows->kind == ROW_BRANCH)
            write_jump(w, &c->probes.items[rows[i].index], rows->line, i, sum);
        else if (rows->function)
            runs += rows[i].count;
        else if (rows[i].count > runs)
            runs = rows[i].count;
    }
    if (rows->kind == ROW_BRANCH)
        return;
    sum->covered += runs > 0;
    sum->total++;
    if (rows->kind == ROW_LINE)
        write_format(w, "DA:%u,%" PRIu64, rows->line, runs);
    else if (rows->kind == ROW_FUNCTION)
        write_format(w, "FN:%u,", rows->line);
    else
        write_format(w, "FNDA:%" PRIu64 ",", runs);
    write_printable(w, rows->function ? rows->function : "");
    if (rows->function == inlined_code)
        write_format(w, "%u", rows->line);
    write_text(w, "\n");
}

/* Returns the first row of the next file. */
static const row *write_file(writer *w, const coverage *c, const row *at, const row *end)
{
    static const char *const sum_names[ROW_KINDS] = {
        [ROW_CALLS] = "FN", [ROW_BRANCH] = "BR", [ROW_LINE] = "L"};
    const char *file = at->file;
    write_text(w, "TN:\nSF:");
    write_printable(w, file);
    write_text(w, "\n");
    for (row_kind kind = 0; kind < ROW_KINDS; kind++) {
        share sum = {0};
        while (at < end && at->file == file && at->kind == kind) {
            size_t count = 1;
            while (at + count < end && compare_subjects(at, at + count) == 0)
                count++;
            write_subject(w, c, at, count, &sum);
            at += count;
        }
        if (sum_names[kind])
            write_format(w, "%sF:%" PRIu64 "\n%sH:%" PRIu64 "\n", sum_names[kind], sum.total,
                         sum_names[kind], sum.covered);
    }
    write_text(w, "end_of_record\n");
    return at;
}

bool lcov_write(const coverage *c, FILE *to)
{
    row_vector rows = {0};
    writer w = writer_to_stream(to);
    uint32_t *first_lines = heap_zeroed(c->memory, c->functions.count + 1, sizeof *first_lines);
    if (first_lines)
        find_first_lines(c, first_lines);
    bool listed = first_lines && list_functions(c, first_lines, &rows) && list_lines(c, &rows) &&
                  (!rows.count || list_inlined_code(c, &rows));
    if (listed && rows.count) {
        qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
        for (const row *at = rows.items, *end = at + rows.count; at < end;)
            at = write_file(&w, c, at, end);
    }
    int cause = listed ? errno : ENOMEM;
    heap_free(c->memory, first_lines);
    vector_free(c->memory, &rows);
    errno = cause;
    return listed && !w.failed;
}
