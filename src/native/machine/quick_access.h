/* The accesses that generated code calls. Each does what the interpreter would if that needs no
 * more than the pages in place, and else says so. */
#ifndef NATIVE_MACHINE_QUICK_ACCESS_H
#define NATIVE_MACHINE_QUICK_ACCESS_H

#include "native/executor/executor.h"
#include "native/translation.h"

extern const quick_accesses the_quick_accesses;

/* machine_call() and machine_return(), for a frame whose slots are at hand and from which no
 * pointer escapes. They return false, having changed nothing, for any other. A call leaves `pc`
 * alone. */
bool call_plainly(executor *ex, uint64_t return_address);
bool return_plainly(executor *ex);

#endif
