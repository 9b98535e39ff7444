#include "native/semantics/rules.h"

const instruction_rule *const rule_tables[] = {
    move_rules,
    arithmetic_rules,
    control_rules,
    shift_rules,
    multiply_rules,
    bit_rules,
    system_rules,
    string_rules,
    vector_move_rules,
    vector_shuffle_rules,
    vector_arithmetic_rules,
    vector_host_rules,
    x87_rules,
    NULL,
};

const instruction_rule *rule_find(ZydisMnemonic mnemonic, bool is_string)
{
    for (const instruction_rule *const *table = rule_tables; *table; table++) {
        if ((*table == string_rules) != is_string)
            continue;
        for (const instruction_rule *rule = *table; rule->execute; rule++)
            if (rule->mnemonic == mnemonic)
                return rule;
    }
    return NULL;
}
