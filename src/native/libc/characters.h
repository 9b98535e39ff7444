/* The classes and cases of characters in the process's locale, as comparisons of a byte. */
#ifndef NATIVE_LIBC_CHARACTERS_H
#define NATIVE_LIBC_CHARACTERS_H

#include <ctype.h>

#include "native/libc/call.h"

/* `mask` is one of glibc's, such as _ISspace. */
value in_class(machine *m, unsigned mask, value byte);

const int32_t *lower_case_table(machine *m);

/* Looks a byte up in a table of cases, and gives a byte. */
value map_character(machine *m, const int32_t *table, value byte);

/* The condition that a byte is an ASCII letter in either case. `letter` is in lower case. */
value is_letter(machine *m, value byte, char letter);

#endif
