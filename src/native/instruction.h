/* What the engine knows of a decoded instruction, whatever the processor. */
#ifndef NATIVE_INSTRUCTION_H
#define NATIVE_INSTRUCTION_H

#include "native/value.h"

typedef struct machine machine;
typedef struct instruction instruction;
typedef void instruction_handler(machine *m, const instruction *self);

enum { NO_REGISTER = 0xff };

/* The address is base + index * scale + displacement. */
typedef struct {
    int64_t displacement; /* for a pc-relative operand, the address itself */
    uint8_t base, index;  /* NO_REGISTER where absent */
    uint8_t scale;
    bool pc_relative;
    bool thread_local; /* it counts from the thread pointer */
    bool narrow;       /* the address has 32 bits */
} memory_operand;

/* Where control goes next in the same function. A call comes back, and so is FLOW_ONWARD. */
typedef enum { FLOW_ELSEWHERE, FLOW_ONWARD, FLOW_JUMP, FLOW_BRANCH, FLOW_RETURN } control_flow;

/* Each target's `struct instruction` starts with these.
 *
 * `execute` is called with the program counter at the next instruction; one that is not supported
 * gives up there. `immediate` is extended to 64 bits, and for a direct jump is its destination.
 * `ends_block` says that it may change the program counter. */
#define COMMON_INSTRUCTION_FIELDS                                                                  \
    instruction_handler *execute;                                                                  \
    uint64_t address;                                                                              \
    uint64_t immediate;                                                                            \
    memory_operand memory;                                                                         \
    uint8_t length;                                                                                \
    bool ends_block;                                                                               \
    uint8_t flow

#endif
