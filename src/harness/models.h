/* The models of the functions that harnesses call. */
#ifndef HARNESS_MODELS_H
#define HARNESS_MODELS_H

#include "native/machine/engine.h"

/* sx_any_*() and sx_given(). Returns false when memory runs out. */
bool add_input_models(engine *e);

/* The functions that SV-COMP's programs define themselves, and that its rules give a meaning. */
extern const model_entry svcomp_models[];

#endif
