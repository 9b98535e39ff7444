/* The tables that give each mnemonic its meaning. Each file of this folder has one. */
#ifndef NATIVE_SEMANTICS_RULES_H
#define NATIVE_SEMANTICS_RULES_H

#include <Zydis/Mnemonic.h>

#include "native/machine/machine.h"

enum {
    RULE_ENDS_BLOCK = 1,
    RULE_FIXED_REGISTERS = 2, /* it addresses or counts with registers that it does not name */
};

typedef struct {
    ZydisMnemonic mnemonic;
    void (*execute)(machine *m, const instruction *self); /* NULL ends a table */
    uint8_t variant, lane, traits;
} instruction_rule;

#define RULE(name, ...)                                                                            \
    {                                                                                              \
        .mnemonic = ZYDIS_MNEMONIC_##name, .execute = __VA_ARGS__                                  \
    }
#define END_OF_RULES                                                                               \
    {                                                                                              \
        .execute = NULL                                                                            \
    }

extern const instruction_rule move_rules[], arithmetic_rules[], multiply_rules[], shift_rules[],
    bit_rules[], control_rules[], string_rules[], system_rules[], vector_move_rules[],
    vector_shuffle_rules[], vector_arithmetic_rules[], vector_host_rules[], x87_rules[];

extern const instruction_rule *const rule_tables[]; /* ends with NULL */

/* NULL if there is none. Two string instructions have the same names as SSE ones. */
const instruction_rule *rule_find(ZydisMnemonic mnemonic, bool is_string);

#endif
