/* What the instruction loop does between two blocks, every few thousand instructions: it tells the
 * path of its steps, looks for an endless loop, and lets another path have a turn. */
#ifndef NATIVE_MACHINE_PAUSE_H
#define NATIVE_MACHINE_PAUSE_H

#include "native/executor/executor.h"

enum { STEPS_BETWEEN_PAUSES = 4096 };

void pause_between_blocks(executor *ex);

/* When the executor's run ends. */
void forget_earlier_state(executor *ex);

#endif
