/* How a register relates to the canonical frame address, by the call frame information. */
#ifndef NATIVE_IMAGE_FRAME_RULE_H
#define NATIVE_IMAGE_FRAME_RULE_H

#include "native/image/debug.h"
#include TARGET_NUMBERS

enum { NO_FRAME_REGISTER = -1 };

/* The canonical frame address is the register with DWARF's number `base`, plus `offset`. */
typedef struct {
    int base;
    int64_t offset;
} frame_rule;

frame_rule frame_rule_at(module *m, uint64_t address);

/* What the return address and the saved registers take, below the canonical frame address. */
uint64_t frame_saved_bytes_at(module *m, uint64_t address);

/* The rule between a function's prologue and its epilogue. A variable's fixed location means the
 * register as it is there, even while the frame is half built or arguments are being pushed. */
frame_rule frame_rule_of_body(module *m, debug_function *function);

#endif
