/* The source files that a report speaks of: where they are, their text, and their coverage. A
 * failed allocation shows in the heap. */
#ifndef CLI_PAGE_SOURCES_H
#define CLI_PAGE_SOURCES_H

#include <stdint.h>
#include <time.h>

#include "support/vector.h"

typedef struct {
    uint64_t covered, total;
} portion;

typedef struct {
    bool has_code;
    uint64_t runs;
    portion branches;
} line_marks;

typedef struct {
    char *path; /* absolute, unless the working folder is not known */
    size_t number;
    VECTOR(line_marks) marks; /* by line; empty if it has no coverage */
    portion lines, branches;

    /* Set by source_read(). */
    bool was_sought, is_newer_than_report;
    char *text;                /* NULL if it could not be read */
    VECTOR(const char *) rows; /* of the text, without their ends */
} source;

typedef struct {
    heap memory;
    char *working_folder;
    time_t report_time;
    VECTOR(source *) all;
    size_t measured_count; /* they come first */
    size_t mark_count;     /* in all files, since a few bytes can name a very late line */
    bool coverage_is_damaged;
} source_set;

/* The tracefile may be missing. */
void sources_open(source_set *set, const char *report_file, const char *tracefile);
void sources_close(source_set *set);

/* The file that the report calls `name`, which may be relative to where it was compiled. NULL for
 * NULL. */
source *source_named(source_set *set, const char *name);

/* Returns whether its text is at hand. */
bool source_read(source_set *set, source *file);

/* Without the working folder, if it is inside that. */
const char *source_short_name(const source_set *set, const source *file);

#endif
