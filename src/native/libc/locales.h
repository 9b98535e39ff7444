/* The path's locale, for the models that depend on one. glibc's own code sets it, in the path's
 * memory, so the host's may be another. */
#ifndef NATIVE_LIBC_LOCALES_H
#define NATIVE_LIBC_LOCALES_H

#include <langinfo.h>

#include "native/libc/call.h"

bool has_set_locale(machine *m);

/* The first 256 entries of a table of ctype.h, where the host can read them. `slot` is where the
 * thread keeps its address, such as __ctype_b_loc(). */
const void *locale_table(machine *m, const void *slot, unsigned entry_size);

/* The same for the table at an address. `hosts` is the host's table of that kind. */
const void *locale_table_at(machine *m, value table, const void *hosts, unsigned entry_size);

/* As nl_langinfo(). */
const char *locale_item(machine *m, nl_item item);

/* For a model that has the host read or print a fraction. */
void require_host_radix(machine *m);

#endif
