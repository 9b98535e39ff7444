#include "support/types.h"

const integer_type *integer_type_of(sx_type type)
{
    static const integer_type types[] = {
        {"u8", 1, false, false},   {"i8", 1, true, false},    {"u16", 2, false, false},
        {"i16", 2, true, false},   {"u32", 4, false, false},  {"i32", 4, true, false},
        {"u64", 8, false, false},  {"i64", 8, true, false},   {"u16be", 2, false, true},
        {"i16be", 2, true, true},  {"u32be", 4, false, true}, {"i32be", 4, true, true},
        {"u64be", 8, false, true}, {"i64be", 8, true, true},
    };
    return type >= SX_U8 && type <= SX_I64_BE ? &types[type - SX_U8] : NULL;
}
