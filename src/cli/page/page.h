/* The page that shows a report, and what its sections share. It has no script and loads nothing. */
#ifndef CLI_PAGE_PAGE_H
#define CLI_PAGE_PAGE_H

#include "cli/page/saved_report.h"
#include "cli/page/sources.h"
#include "support/text.h"

void page_write(writer *out, const cJSON *report, source_set *sources);

typedef struct {
    writer *out;
    const cJSON *report, *statistics, *coverage;
    source_set *sources;
} page;

/* The only way onto the page. The markup may hold %s, which is escaped, %.Nf and %%. */
void emit(page *p, const char *markup, ...) PRINTF_LIKE(2, 3);

/* "3 of 4" with a bar. */
void emit_portion(page *p, double covered, double total);

/* A frame's function and its line, as a link if the page lists that. */
void emit_place(page *p, const cJSON *frame);

extern const char *const page_style[]; /* ends with NULL */

void emit_faults(page *p);

/* The totals, their growth, the costly sites and the functions. */
void emit_coverage(page *p);

/* Whether emit_listings() shows its text. */
bool is_listed(page *p, source *file);
void emit_listings(page *p);

/* The lines around a fault's, or a note that they are not at hand. */
void emit_excerpt(page *p, const cJSON *fault);

#endif
