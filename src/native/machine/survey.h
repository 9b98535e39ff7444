/* Lists the user's code for coverage when a run first comes to it: a whole module where it has
 * debug information, and else one function at a time. */
#ifndef NATIVE_MACHINE_SURVEY_H
#define NATIVE_MACHINE_SURVEY_H

#include "native/executor/executor.h"
#include "report/coverage.h"

/* The index of the instruction's probe; NOT_LISTED for one that is not counted. */
uint32_t survey_probe(engine *e, const instruction *i);

#endif
