#include "support/types.h"

const number_type *number_type_of(sx_type type)
{
    static const number_type types[] = {
        {"u8", 1, false, false, false},   {"i8", 1, true, false, false},
        {"u16", 2, false, false, false},  {"i16", 2, true, false, false},
        {"u32", 4, false, false, false},  {"i32", 4, true, false, false},
        {"u64", 8, false, false, false},  {"i64", 8, true, false, false},
        {"u16be", 2, false, true, false}, {"i16be", 2, true, true, false},
        {"u32be", 4, false, true, false}, {"i32be", 4, true, true, false},
        {"u64be", 8, false, true, false}, {"i64be", 8, true, true, false},
        {"f32", 4, false, false, true},   {"f64", 8, false, false, true},
        {"f32be", 4, false, true, true},  {"f64be", 8, false, true, true},
    };
    return type >= SX_U8 && type <= LAST_TYPE ? &types[type - SX_U8] : NULL;
}

const number_type *integer_type_of(sx_type type)
{
    return type <= SX_I64_BE ? number_type_of(type) : NULL;
}
