#include "cli/page/sources.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/file.h"
#include "support/file_name.h"
#include "support/text.h"

enum { LARGEST_SOURCE = 16 << 20, LAST_LINE = 1 << 20, MOST_MARKS = 1 << 22 };

static source *add_source(source_set *set, const char *path)
{
    heap *h = &set->memory;
    source *file = heap_copy(h, &(source){.number = set->all.count}, sizeof *file);
    if (!file || !vector_reserve(h, &set->all, set->all.count + 1) ||
        !(file->path = heap_string(h, path))) {
        heap_free(h, file);
        return NULL;
    }
    return set->all.items[set->all.count++] = file;
}

static void forget_sources(source_set *set)
{
    while (set->all.count) {
        source *file = vector_pop(&set->all);
        vector_free(&set->memory, &file->marks);
        vector_free(&set->memory, &file->rows);
        free(file->text);
        heap_free(&set->memory, file->path);
        heap_free(&set->memory, file);
    }
}

/* Terminates the row at `*rest` and steps past it. Returns NULL at the end. */
static char *take_row(char **rest)
{
    char *row = *rest, *end = row + strcspn(row, "\n");
    if (!*row)
        return NULL;
    *rest = end + (*end != '\0');
    end[end > row && end[-1] == '\r' ? -1 : 0] = '\0';
    return row;
}

static void count_in(portion *p, bool covered)
{
    p->covered += covered;
    p->total++;
}

/* Both kinds of record start with a line and end with a count, which may be "-". */
static bool mark_line(source_set *set, source *file, const char *fields, bool is_branch)
{
    const char *comma = strrchr(fields, ',');
    if (!file || !comma || !is_digit(*fields))
        return false;
    uint64_t line = strtoull(fields, NULL, 10), count = strtoull(comma + 1, NULL, 10);
    count_in(is_branch ? &file->branches : &file->lines, count > 0);
    size_t added = line < file->marks.count ? 0 : line + 1 - file->marks.count;
    if (line > LAST_LINE || added > MOST_MARKS - set->mark_count)
        return true;
    set->mark_count += added;
    while (file->marks.count <= line)
        if (!vector_push(&set->memory, &file->marks, (line_marks){0}))
            return false;
    line_marks *marks = &file->marks.items[line];
    marks->has_code = true;
    if (is_branch)
        count_in(&marks->branches, count > 0);
    else
        marks->runs = count;
    return true;
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool read_records(source_set *set, char *text)
{
    source *file = NULL;
    for (const char *row; (row = take_row(&text));) {
        const char *name = after(row, "SF:"), *line = after(row, "DA:");
        const char *branch = after(row, "BRDA:");
        if (name)
            file = add_source(set, name);
        else if (strcmp(row, "end_of_record") == 0)
            file = NULL;
        else if ((line || branch) && !mark_line(set, file, line ? line : branch, branch))
            return false;
    }
    return !file && set->all.count > 0;
}

/* A pipe or a device could keep the command waiting for ever. */
static char *read_text(const char *path, size_t limit, struct stat *status)
{
    error_record unused;
    size_t size;
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return NULL;
    char *text = file_read(path, limit, &size, &unused);
    if (text && strlen(text) == size)
        return text;
    free(text);
    return NULL;
}

void sources_open(source_set *set, const char *report_file, const char *tracefile)
{
    struct stat status;
    char folder[PATH_MAX];
    *set = (source_set){.report_time = stat(report_file, &status) == 0 ? status.st_mtime : 0};
    if (getcwd(folder, sizeof folder))
        set->working_folder = heap_string(&set->memory, folder);
    char *text = read_text(tracefile, LARGEST_STORED_FILE, &status);
    set->coverage_is_damaged = text ? !read_records(set, text) : access(tracefile, F_OK) == 0;
    if (set->coverage_is_damaged)
        forget_sources(set);
    set->measured_count = set->all.count;
    free(text);
}

void sources_close(source_set *set)
{
    forget_sources(set);
    vector_free(&set->memory, &set->all);
    heap_free(&set->memory, set->working_folder);
}

static source *source_at(const source_set *set, const char *path)
{
    for (size_t i = 0; i < set->all.count; i++)
        if (strcmp(set->all.items[i]->path, path) == 0)
            return set->all.items[i];
    return NULL;
}

/* NULL unless just one of the measured files ends so. */
static source *source_ending_in(const source_set *set, const char *tail)
{
    source *found = NULL;
    size_t matches = 0, tail_length = strlen(tail);
    for (size_t i = 0; i < set->measured_count; i++) {
        const char *path = set->all.items[i]->path, *end = path + strlen(path);
        if ((size_t)(end - path) > tail_length && *(end - tail_length - 1) == '/' &&
            strcmp(end - tail_length, tail) == 0) {
            found = set->all.items[i];
            matches++;
        }
    }
    return matches == 1 ? found : NULL;
}

source *source_named(source_set *set, const char *name)
{
    if (!name)
        return NULL;
    char plain[PATH_MAX], joined[PATH_MAX];
    /* A build folder inside the project gives names such as ../src/parse.c. */
    const char *tail = file_name_join(NULL, name, plain, sizeof plain);
    while (after(tail, "../"))
        tail = after(tail, "../");
    source *found = *name == '/' ? NULL : source_ending_in(set, tail);
    if (found)
        return found;
    const char *path = file_name_join(set->working_folder, name, joined, sizeof joined);
    if (access(path, F_OK) != 0)
        path = file_name_join(set->working_folder, tail, joined, sizeof joined);
    found = source_at(set, path);
    return found ? found : add_source(set, path);
}

bool source_read(source_set *set, source *file)
{
    struct stat status;
    if (!file->was_sought && (file->text = read_text(file->path, LARGEST_SOURCE, &status))) {
        file->is_newer_than_report = status.st_mtime > set->report_time;
        char *rest = file->text;
        for (const char *row; (row = take_row(&rest));)
            (void)vector_push(&set->memory, &file->rows, row);
    }
    file->was_sought = true;
    return file->text;
}

const char *source_short_name(const source_set *set, const source *file)
{
    const char *rest = set->working_folder ? after(file->path, set->working_folder) : NULL;
    return rest && *rest == '/' ? rest + 1 : file->path;
}
