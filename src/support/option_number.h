/* Counts, durations and sizes as text. The arithmetic is exact, with no floating point. */
#ifndef SUPPORT_OPTION_NUMBER_H
#define SUPPORT_OPTION_NUMBER_H

#include "support/option_table.h"
#include "support/text.h"

/* Gives nanoseconds for a duration and bytes for a size, rounded down. Returns false if the text
 * is not such a number, or if that does not fit 64 bits. */
bool option_number_parse(option_type type, const char *text, size_t length, uint64_t *number);

/* Uses the largest unit that divides the number. */
void option_number_write(writer *w, option_type type, uint64_t number);

#endif
