/* Floats of 32 or 64 bits as decimal text and back, whatever the host's locale and rounding mode.
 */
#ifndef SUPPORT_FLOAT_TEXT_H
#define SUPPORT_FLOAT_TEXT_H

#include "support/text.h"

double float_as_double(unsigned width, uint64_t bits);

/* With the fewest digits that read back as the same number; or as "inf" or "nan", with any sign. */
void write_float(writer *w, unsigned width, uint64_t bits);

/* Whether all of `text` is a float as strtod() reads it. */
bool parse_float(const char *text, unsigned width, uint64_t *bits);

#endif
