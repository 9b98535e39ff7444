/* glibc converts most character sets with modules that it loads on first use, and a path cannot
 * load code. So if the user's code calls iconv_open(), the host opens the common ones before a run.
 */
#ifndef NATIVE_MACHINE_CHARACTER_SETS_H
#define NATIVE_MACHINE_CHARACTER_SETS_H

#include "native/executor/executor.h"

/* Returns whether it has loaded any. They stay until the second is called. */
bool character_sets_load(engine *e);
void character_sets_release(engine *e);

#endif
