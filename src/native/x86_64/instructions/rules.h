/* The tables that give each mnemonic its meaning. Each file of this folder has one. */
#ifndef NATIVE_X86_64_INSTRUCTIONS_RULES_H
#define NATIVE_X86_64_INSTRUCTIONS_RULES_H

#include <Zydis/Mnemonic.h>

#include "native/x86_64/instruction.h"
#include "native/x86_64/instructions/shapes.h"

enum {
    RULE_ENDS_BLOCK = 1,
    RULE_FIXED_REGISTERS = 2, /* it works out its own addresses, which no prefix may change */
    /* For a form on 256 bits, which otherwise runs on each half alike: see vector.h. */
    RULE_WHOLE_VECTOR = 4,     /* the handler takes all of it at once */
    RULE_SHARED_SOURCE = 8,    /* both halves get the same second operand, as a shift's count */
    RULE_SPLIT_IMMEDIATE = 16, /* the upper half's bits follow the lower's, one for each lane */
};

typedef struct instruction_rule {
    instruction_handler *execute; /* NULL ends a table */
    uint8_t variant, lane, traits;
    ZydisMnemonic mnemonic;
    const shaped_handler *shapes; /* may be NULL */
} instruction_rule;

#define RULE(name, ...)                                                                            \
    {                                                                                              \
        .mnemonic = ZYDIS_MNEMONIC_##name, .execute = __VA_ARGS__                                  \
    }
#define SHAPED_RULE(name, handler) RULE(name, handler, .shapes = handler##_shapes)
#define WHOLE_RULE(name, ...) RULE(name, __VA_ARGS__, .traits = RULE_WHOLE_VECTOR)
#define END_OF_RULES                                                                               \
    {                                                                                              \
        .execute = NULL                                                                            \
    }

extern const instruction_rule move_instructions[], arithmetic_instructions[],
    multiply_instructions[], shift_instructions[], bit_instructions[], control_instructions[],
    string_instructions[], system_instructions[], vector_move_instructions[],
    vector_shuffle_instructions[], vector_arithmetic_instructions[], vector_host_instructions[],
    vector_masked_instructions[], vector_string_instructions[], cryptography_instructions[],
    feature_instructions[], saved_state_instructions[], x87_instructions[], x87_host_instructions[],
    vector_float_instructions[];

extern const instruction_rule *const rule_tables[]; /* ends with NULL */

/* NULL if there is none. Two string instructions have the same names as SSE ones. An AVX
 * instruction with no rule of its own, such as vpaddb, has that of its SSE twin, paddb. */
const instruction_rule *rule_find(ZydisMnemonic mnemonic, bool is_string);

/* The fastest of a rule's handlers that suits the operands. */
instruction_handler *rule_handler(const instruction_rule *rule, const instruction *decoded);

#endif
