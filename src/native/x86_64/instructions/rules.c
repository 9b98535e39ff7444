#include "native/x86_64/instructions/rules.h"

#include <string.h>

const instruction_rule *const rule_tables[] = {
    move_instructions,
    arithmetic_instructions,
    control_instructions,
    shift_instructions,
    multiply_instructions,
    bit_instructions,
    system_instructions,
    string_instructions,
    vector_move_instructions,
    vector_shuffle_instructions,
    vector_arithmetic_instructions,
    vector_host_instructions,
    x87_instructions,
    NULL,
};

const instruction_rule *rule_find(ZydisMnemonic mnemonic, bool is_string)
{
    for (const instruction_rule *const *table = rule_tables; *table; table++) {
        if ((*table == string_instructions) != is_string)
            continue;
        for (const instruction_rule *rule = *table; rule->execute; rule++)
            if (rule->mnemonic == mnemonic)
                return rule;
    }
    return NULL;
}

instruction_handler *rule_handler(const instruction_rule *rule, const instruction *decoded)
{
    operand_shape shape = shape_of(decoded);
    for (const shaped_handler *shaped = rule->shapes; shaped && shaped->execute; shaped++)
        if (memcmp(&shaped->shape, &shape, sizeof shape) == 0)
            return shaped->execute;
    return rule->execute;
}
