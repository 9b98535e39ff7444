/* Explores a compiled function of a buffer, with an engine that the test can reach. */
#ifndef TESTS_NATIVE_MACHINE_EXPLORE_H
#define TESTS_NATIVE_MACHINE_EXPLORE_H

#include "explore/context.h"
#include "native/machine/engine.h"

typedef int buffer_function(const uint8_t *data, size_t size);

/* `models` may be NULL. */
const sx_report *explore_function(sx_context *cx, buffer_function *function, size_t size,
                                  const model_entry *models);

#endif
