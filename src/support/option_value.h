/* An option's field as text, in both directions. */
#ifndef SUPPORT_OPTION_VALUE_H
#define SUPPORT_OPTION_VALUE_H

#include "support/option_table.h"
#include "support/text.h"

/* Returns false, changing nothing, if the option does not take the value. */
bool option_value_parse(const option *entry, options *o, const char *value);

void option_value_write(writer *w, const option *entry, const options *o);

typedef struct {
    char text[48];
} lookalike;

/* For the end of a refusal: words on the first character that passes for '-', '=' or ':' or for
 * nothing at all, as word processors type them. Empty if there is none. */
lookalike lookalike_in(const char *text);

#endif
