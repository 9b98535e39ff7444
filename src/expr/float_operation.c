#include "expr/float_operation.h"

#include "expr/float_functions.h"

static const struct {
    const char *name;
    unsigned arity;
} kinds[] = {
    [FLOAT_ADD] = {"fadd", 2},
    [FLOAT_SUBTRACT] = {"fsub", 2},
    [FLOAT_MULTIPLY] = {"fmul", 2},
    [FLOAT_DIVIDE] = {"fdiv", 2},
    [FLOAT_SQUARE_ROOT] = {"fsqrt", 1},
    [FLOAT_FUSED] = {"fmadd", 3},
    [FLOAT_FUSED_SUBTRACT] = {"fmsub", 3},
    [FLOAT_FUSED_NEGATED] = {"fnmadd", 3},
    [FLOAT_FUSED_NEGATED_SUBTRACT] = {"fnmsub", 3},
    [FLOAT_MODULO] = {"fmod", 2},
    [FLOAT_REMAINDER] = {"fremainder", 2},
    [FLOAT_SCALE] = {"fscale", 2},
    [FLOAT_TO_INTEGRAL] = {"fround", 1},
    [FLOAT_CONVERT] = {"fconvert", 1},
    [FLOAT_FROM_SIGNED] = {"ffrom-signed", 1},
    [FLOAT_FROM_UNSIGNED] = {"ffrom-unsigned", 1},
    [FLOAT_TO_SIGNED] = {"fto-signed", 1},
    [FLOAT_COMPARE] = {"fcompare", 2},
    [FLOAT_COMPARE_SIGNALING] = {"fcompare-signaling", 2},
};

unsigned float_arity(float_operation op)
{
    return float_is_function(op) ? float_function_arity(op.kind) : kinds[op.kind].arity;
}

const char *float_name(float_operation op)
{
    return float_is_function(op) ? float_function_name(op.kind) : kinds[op.kind].name;
}

unsigned float_pack(float_operation op)
{
    unsigned target = op.target == EXTENDED_BITS ? 4 : bit_length(op.target / 16);
    unsigned detail = float_compares(op) ? op.relations : op.rounding;
    return op.kind | detail << 7 | target << 10 | (unsigned)op.flushes_operands << 13 |
           (unsigned)op.flushes_result << 14 | (unsigned)op.gives_flags << 15;
}

uint64_t float_node_apply(const term_pool *pool, const term_node *node, uint64_t a, uint64_t b,
                          uint64_t c)
{
    return float_apply_narrow(float_unpack(node->value), term_width(pool, node->operands[0]), a, b,
                              c);
}

static bool is_format(unsigned width)
{
    return width == 8 || width == 16 || width == 32 || width == 64 || width == EXTENDED_BITS;
}

bool float_is_valid(float_operation op, unsigned width)
{
    if (op.rounding > ROUND_AWAY || !is_format(op.target))
        return false;
    if (float_is_function(op))
        return op.kind < FUNCTION_LIMIT &&
               (width == 64 || (width == 32 && op.kind != FUNCTION_printed)) &&
               op.target == width && op.rounding != ROUND_AWAY && !op.flushes_operands &&
               !op.flushes_result;
    if (op.kind >= sizeof kinds / sizeof *kinds)
        return false;
    if (float_takes_integer(op))
        return width <= 64;
    if (!is_format(width) || (float_is_fused(op) && width == EXTENDED_BITS))
        return false;
    if (float_converts(op))
        return op.kind == FLOAT_CONVERT || op.target <= 64;
    return op.target == width ||
           (width == EXTENDED_BITS && op.kind <= FLOAT_SQUARE_ROOT && op.target >= 32);
}
