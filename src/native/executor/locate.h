/* Says where an executor is, in terms of the user's code. */
#ifndef NATIVE_EXECUTOR_LOCATE_H
#define NATIVE_EXECUTOR_LOCATE_H

#include "native/executor/executor.h"

void locator_init(locator *l);

/* The innermost instruction of the user's code on the call stack; else the current one. */
uint64_t user_instruction(executor *ex);

sx_frame place_of_instruction(engine *e, uint64_t at);

/* As outside_checks.sample_calls. The bit marks the last byte of a call, in place of an
 * instruction's first. */
#define SAMPLED_RETURN (UINT64_C(1) << 63)
void sample_calls(const path *p, uint64_t calls[SAMPLED_CALLS]);

/* A heap block's name, such as "allocated at tree.c:21". */
const char *name_of_allocation(executor *ex, uint64_t at);

/* The function that the user's code called, while a library's own code runs for it; else NULL. */
const char *library_function(executor *ex);

#endif
