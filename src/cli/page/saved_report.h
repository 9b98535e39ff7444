/* A run's report.json, read back. Once it is loaded, every member that docs/formats.md lists is
 * there and has its type, so that its readers need no checks. */
#ifndef CLI_PAGE_SAVED_REPORT_H
#define CLI_PAGE_SAVED_REPORT_H

#include <cJSON.h>
#include <stdbool.h>

/* For cJSON_Delete(). Returns NULL after complaining. */
cJSON *saved_report_load(const char *file);

#define EACH_ITEM(item, list)                                                                      \
    for (const cJSON *(item) = first_of(list); (item); (item) = (item)->next)

/* All of these take NULL, and give NULL or 0 for what is null or missing. */
const cJSON *member(const cJSON *object, const char *name);
const char *text_of(const cJSON *object, const char *name);
double number_of(const cJSON *object, const char *name);
const cJSON *first_of(const cJSON *list);

#endif
