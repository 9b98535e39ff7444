/* Finds the heap blocks that are neither freed nor within reach when a path ends. */
#ifndef NATIVE_MACHINE_LEAKS_H
#define NATIVE_MACHINE_LEAKS_H

#include "native/executor/executor.h"

/* Does nothing unless the option "check.leak" is on. */
void check_leaks(executor *ex);

#endif
