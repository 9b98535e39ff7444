/* Handlers and masks of signals, which are kept and given back. No signal is ever delivered. */
#ifndef NATIVE_WORLD_SIGNALS_H
#define NATIVE_WORLD_SIGNALS_H

#include "native/world/calls.h"

bool signal_is_ignored(machine *m, int number);

#endif
