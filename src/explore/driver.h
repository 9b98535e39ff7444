/* The context's answers to what a running path asks of its driver (see path/workspace.h). */
#ifndef EXPLORE_DRIVER_H
#define EXPLORE_DRIVER_H

#include "path/path.h"

extern const driver context_driver;

#endif
