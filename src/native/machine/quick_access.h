/* The accesses that generated code calls. Each does what the interpreter would if that needs no
 * more than the pages in place, and else says so. */
#ifndef NATIVE_MACHINE_QUICK_ACCESS_H
#define NATIVE_MACHINE_QUICK_ACCESS_H

#include "native/translation.h"

extern const quick_accesses the_quick_accesses;

#endif
