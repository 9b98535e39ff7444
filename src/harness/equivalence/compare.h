/* Comparisons as whole runs of the engine. */
#ifndef HARNESS_EQUIVALENCE_COMPARE_H
#define HARNESS_EQUIVALENCE_COMPARE_H

#include "native/machine/engine.h"

/* The models that drive a comparison. Returns false when memory runs out. */
bool add_comparison_models(engine *e);

#endif
