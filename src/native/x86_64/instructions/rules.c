#include "native/x86_64/instructions/rules.h"

#include <string.h>

#include "native/x86_64/instructions/vector.h"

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
    vector_masked_instructions,
    vector_string_instructions,
    cryptography_instructions,
    vector_float_instructions,
    vector_host_instructions,
    x87_instructions,
    x87_host_instructions,
    feature_instructions,
    saved_state_instructions,
    NULL,
};

static const instruction_rule *rule_of_twin(ZydisMnemonic mnemonic)
{
    const char *name = ZydisMnemonicGetString(mnemonic);
    for (const instruction_rule *const *table = rule_tables; *table && name[0] == 'v'; table++)
        for (const instruction_rule *rule = *table; rule->execute; rule++)
            if (*table != string_instructions &&
                strcmp(ZydisMnemonicGetString(rule->mnemonic), name + 1) == 0)
                return rule;
    return NULL;
}

const instruction_rule *rule_find(ZydisMnemonic mnemonic, bool is_string)
{
    for (const instruction_rule *const *table = rule_tables; *table; table++) {
        if ((*table == string_instructions) != is_string)
            continue;
        for (const instruction_rule *rule = *table; rule->execute; rule++)
            if (rule->mnemonic == mnemonic)
                return rule;
    }
    return rule_of_twin(mnemonic);
}

instruction_handler *rule_handler(const instruction_rule *rule, const instruction *decoded)
{
    if (decoded->encoding == ENCODING_VEX_256 && !(rule->traits & RULE_WHOLE_VECTOR))
        return run_on_halves;
    operand_shape shape = shape_of(decoded);
    for (const shaped_handler *shaped = rule->shapes; shaped && shaped->execute; shaped++)
        if (memcmp(&shaped->shape, &shape, sizeof shape) == 0)
            return shaped->execute;
    return rule->execute;
}
