/* The models of the functions of contract.h. */
#ifndef HARNESS_CONTRACTS_MODELS_H
#define HARNESS_CONTRACTS_MODELS_H

#include "native/libc/call.h"

function_model ask_can_read, ask_can_write, ask_same_object, ask_overlap;

/* The condition of sx_can_read() or sx_can_write(). */
value is_usable(machine *m, value pointer, value size, pointer_use use);

#endif
