/* What an OP_FLOAT node computes. A float is a plain bit vector, whose width names its format.
 *
 * The meanings are IEEE 754's, and x86's where that leaves a choice: which NaN comes out, that a
 * result is tiny if it is so after rounding, and what a conversion gives that does not fit. */
#ifndef EXPR_FLOAT_OPERATION_H
#define EXPR_FLOAT_OPERATION_H

#include "expr/pair.h"

/* The numbers are stored in shards and in the shared cache, and never change. */
typedef enum {
    FLOAT_ADD = 0,
    FLOAT_SUBTRACT = 1,
    FLOAT_MULTIPLY = 2,
    FLOAT_DIVIDE = 3,
    FLOAT_SQUARE_ROOT = 4,
    FLOAT_FUSED = 5, /* a * b + c, rounded once; not of 80 bits */
    FLOAT_FUSED_SUBTRACT = 6,
    FLOAT_FUSED_NEGATED = 7, /* -(a * b) + c */
    FLOAT_FUSED_NEGATED_SUBTRACT = 8,
    FLOAT_MODULO = 9,     /* as fmod() */
    FLOAT_REMAINDER = 10, /* as remainder() */
    FLOAT_SCALE = 11,     /* as scalbn(): the second operand is a signed number of 32 bits */
    FLOAT_TO_INTEGRAL = 12,
    FLOAT_CONVERT = 13,
    FLOAT_FROM_SIGNED = 14, /* of up to 64 bits */
    FLOAT_FROM_UNSIGNED = 15,
    FLOAT_TO_SIGNED = 16, /* the least number if it does not fit */
    FLOAT_COMPARE = 17,
    FLOAT_COMPARE_SIGNALING = 18, /* a quiet NaN is invalid too */
    FLOAT_FIRST_FUNCTION = 32     /* and up: see float_functions.h */
} float_kind;

/* The first four are numbered as x86 does. */
typedef enum { ROUND_TO_EVEN, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO, ROUND_AWAY } float_rounding;

/* Exactly one of these holds of two floats. */
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8, IS_ORDERED = 7 };

/* The first six are x86's exception flags. */
enum {
    RAISED_INVALID = 1,
    RAISED_SUBNORMAL = 2,
    RAISED_DIVISION_BY_ZERO = 4,
    RAISED_OVERFLOW = 8,
    RAISED_UNDERFLOW = 16,
    RAISED_INEXACT = 32,
    RAISED_MAGNITUDE = 64, /* it was rounded away from zero */
    RAISED_TINY = 128,     /* even if it is exact */
    FLOAT_FLAG_BITS = 8
};

enum { EXTENDED_BITS = 80, SCALE_BITS = 32 };

typedef struct {
    uint8_t kind;
    uint8_t rounding;
    uint8_t relations; /* under which a comparison holds; a node never has IS_UNORDERED */
    /* The width of a conversion's result. For all else it is the operands', except that x87's
     * arithmetic may round to the precision of a narrower format. */
    uint8_t target;
    bool flushes_operands, flushes_result; /* x86's DAZ and FTZ */
    bool gives_flags;                      /* in place of the result */
} float_operation;

typedef struct {
    unsigned width, exponent_bits;
    unsigned precision; /* with the leading bit, which only the format of 80 bits stores */
} float_format;

/* Of 16, 32, 64 or 80 bits, or of 8, which is there so that tests can try every operand. */
static inline float_format float_format_of(unsigned width)
{
    unsigned exponent_bits = width == 64 ? 11 : width == 32 ? 8 : width == 80 ? 15 : 3 + width / 8;
    return (float_format){width, exponent_bits, width - exponent_bits - (width == EXTENDED_BITS)};
}

static inline int float_bias(float_format f) { return (1 << (f.exponent_bits - 1)) - 1; }

/* These three are for formats of up to 64 bits. */
static inline uint64_t float_infinity(unsigned width)
{
    return low_mask(width - 1) & ~low_mask(float_format_of(width).precision - 1);
}

static inline bool float_is_nan(unsigned width, uint64_t bits)
{
    return (bits & low_mask(width - 1)) > float_infinity(width);
}

/* Numbers the floats in the order of their values, with -0 just below 0 and NaNs at both ends. */
static inline uint64_t float_rank(unsigned width, uint64_t bits)
{
    return bits >> (width - 1) ? ~bits & low_mask(width) : bits | sign_bit(width);
}

static inline uint64_t float_of_rank(unsigned width, uint64_t rank)
{
    return rank >> (width - 1) ? rank ^ sign_bit(width) : ~rank & low_mask(width);
}

static inline bool float_compares(float_operation op)
{
    return op.kind == FLOAT_COMPARE || op.kind == FLOAT_COMPARE_SIGNALING;
}

static inline bool float_is_fused(float_operation op)
{
    return op.kind >= FLOAT_FUSED && op.kind <= FLOAT_FUSED_NEGATED_SUBTRACT;
}

static inline bool float_negates_product(float_operation op)
{
    return op.kind == FLOAT_FUSED_NEGATED || op.kind == FLOAT_FUSED_NEGATED_SUBTRACT;
}

static inline bool float_negates_addend(float_operation op)
{
    return op.kind == FLOAT_SUBTRACT || op.kind == FLOAT_FUSED_SUBTRACT ||
           op.kind == FLOAT_FUSED_NEGATED_SUBTRACT;
}

static inline bool float_takes_integer(float_operation op)
{
    return op.kind == FLOAT_FROM_SIGNED || op.kind == FLOAT_FROM_UNSIGNED;
}

static inline bool float_converts(float_operation op)
{
    return op.kind >= FLOAT_CONVERT && op.kind <= FLOAT_TO_SIGNED;
}

static inline bool float_is_function(float_operation op) { return op.kind >= FLOAT_FIRST_FUNCTION; }

static inline unsigned mirrored_relations(unsigned relations)
{
    return (relations & (IS_EQUAL | IS_UNORDERED)) | (relations & IS_LESS ? IS_GREATER : 0) |
           (relations & IS_GREATER ? IS_LESS : 0);
}

/* `width` is always the first operand's. */
static inline unsigned float_result_width(float_operation op, unsigned width)
{
    if (op.gives_flags)
        return FLOAT_FLAG_BITS;
    return float_compares(op) ? 1 : float_converts(op) ? op.target : width;
}

unsigned float_arity(float_operation op);
const char *float_name(float_operation op);

/* A node's `value`, of 16 bits. */
unsigned float_pack(float_operation op);

static inline float_operation float_unpack(uint64_t code)
{
    static const uint8_t widths[8] = {8, 16, 32, 64, EXTENDED_BITS};
    float_operation op = {.kind = code & 127,
                          .target = widths[code >> 10 & 7],
                          .flushes_operands = code >> 13 & 1,
                          .flushes_result = code >> 14 & 1,
                          .gives_flags = code >> 15 & 1};
    op.relations = float_compares(op) ? code >> 7 & 7 : 0;
    op.rounding = float_compares(op) ? 0 : code >> 7 & 7;
    return op;
}

/* Whether there is such an operation, for one that was read from a file. */
bool float_is_valid(float_operation op, unsigned width);

typedef struct {
    word_pair bits;
    uint8_t flags;
} float_outcome;

/* Uses integers alone, so the host's rounding mode and traps do not matter. `gives_flags` is
 * ignored, and so are operands that the operation lacks. */
float_outcome float_compute(float_operation op, unsigned width, const word_pair in[3]);

/* The value of a node. */
static inline word_pair float_apply(float_operation op, unsigned width, const word_pair in[3])
{
    float_outcome outcome = float_compute(op, width, in);
    return op.gives_flags ? pair_from(outcome.flags) : outcome.bits;
}

/* The same where nothing is wider than 64 bits. */
static inline uint64_t float_apply_narrow(float_operation op, unsigned width, uint64_t a,
                                          uint64_t b, uint64_t c)
{
    return float_apply(op, width, (const word_pair[]){{a, 0}, {b, 0}, {c, 0}}).low;
}

#endif
