/* Bit-vector values and their operators.
 *
 * Every function that returns an sx_expr fails alike: it records the error in the context of its
 * operands and returns poison. An operand that is poison gives poison. */
#ifndef SYMEXE_EXPR_H
#define SYMEXE_EXPR_H

#include <stdint.h>

#include <symexe/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The greatest width of a value. */
#define SX_MAX_BITS 512

/* An immutable, untyped bit-vector of 1 to SX_MAX_BITS bits; a condition is 1 bit wide. Signedness
 * belongs to operations, as in the machine. Passed by value, never freed by the caller.
 *
 * Made inside a body, it lives until that run of the body ends; made outside, until sx_reset().
 * One that holds a path's symbols serves on that path and on those forked from it later. Any other
 * use is an error, and never another value. The fields are private. */
typedef struct {
    void *owner_;
    uint64_t id_;
} sx_expr;

/* How bytes are read as a number. Plain names are little-endian. No value is a valid width, so
 * mixing the two up is an error. SX_VOID and SX_PTR are for the results of calls. The floats, for
 * which see floating.h, are since 1.1. */
typedef enum {
    SX_VOID = 0x1000,
    SX_PTR = 0x1001,
    SX_U8 = 0x1002,
    SX_I8 = 0x1003,
    SX_U16 = 0x1004,
    SX_I16 = 0x1005,
    SX_U32 = 0x1006,
    SX_I32 = 0x1007,
    SX_U64 = 0x1008,
    SX_I64 = 0x1009,
    SX_U16_BE = 0x100a,
    SX_I16_BE = 0x100b,
    SX_U32_BE = 0x100c,
    SX_I32_BE = 0x100d,
    SX_U64_BE = 0x100e,
    SX_I64_BE = 0x100f,
    SX_F32 = 0x1010,
    SX_F64 = 0x1011,
    SX_F32_BE = 0x1012,
    SX_F64_BE = 0x1013
} sx_type;

/* The low `bits` bits of `value`, zero-extended past 64. */
sx_expr sx_const(sx_context *cx, unsigned bits, uint64_t value);

/* The same for any width, from (bits + 63) / 64 words, least significant first. */
sx_expr sx_const_words(sx_context *cx, unsigned bits, const uint64_t *words);

/* A literal takes the width of the operand or parameter it meets, and must fit it: as signed for a
 * signed operation, as unsigned for an unsigned one, else either way. Where nothing gives a width
 * the result is a poison that carries its own reason to the first context it reaches. */
sx_expr sx_lit(int64_t value);

/* The width in bits; 0 for a literal or poison. */
unsigned sx_width(sx_expr x);

/* Whether `x` is a literal, or a constant below 2^64; if so, stores it unless `value` is NULL. */
bool sx_as_const(sx_expr x, uint64_t *value);

/* Whether `x` is a constant; if so, stores its (sx_width(x) + 63) / 64 words. */
bool sx_as_const_words(sx_expr x, uint64_t *words);

/* Writes `x` for people to read, as snprintf() does. A huge value is cut short with "...". */
size_t sx_expr_format(sx_expr x, char *buffer, size_t size);

/* Arithmetic on operands of one width. These are total functions with SMT-LIB's meaning: x / 0 is
 * all ones (1 for a negative x in sx_sdiv), and x % 0 is x. C's hazards are in check.h. */
sx_expr sx_add(sx_expr a, sx_expr b);
sx_expr sx_sub(sx_expr a, sx_expr b);
sx_expr sx_mul(sx_expr a, sx_expr b);
sx_expr sx_udiv(sx_expr a, sx_expr b);
sx_expr sx_urem(sx_expr a, sx_expr b);
sx_expr sx_sdiv(sx_expr a, sx_expr b);
sx_expr sx_srem(sx_expr a, sx_expr b);
sx_expr sx_neg(sx_expr x);

/* Bitwise operators, which on conditions are the logical ones. */
sx_expr sx_and(sx_expr a, sx_expr b);
sx_expr sx_or(sx_expr a, sx_expr b);
sx_expr sx_xor(sx_expr a, sx_expr b);
sx_expr sx_not(sx_expr x);

/* The count is unsigned and as wide as `x`. A shift by the width or more shifts every bit out;
 * a rotation counts modulo the width. */
sx_expr sx_shl(sx_expr x, sx_expr count);
sx_expr sx_lshr(sx_expr x, sx_expr count);
sx_expr sx_ashr(sx_expr x, sx_expr count);
sx_expr sx_rotl(sx_expr x, sx_expr count);
sx_expr sx_rotr(sx_expr x, sx_expr count);

/* Reverses the bytes of a value whose width is a multiple of 8. */
sx_expr sx_bswap(sx_expr x);

/* Comparisons of operands of one width, unsigned or signed. Each gives a condition. */
sx_expr sx_eq(sx_expr a, sx_expr b);
sx_expr sx_ne(sx_expr a, sx_expr b);
sx_expr sx_ult(sx_expr a, sx_expr b);
sx_expr sx_ule(sx_expr a, sx_expr b);
sx_expr sx_ugt(sx_expr a, sx_expr b);
sx_expr sx_uge(sx_expr a, sx_expr b);
sx_expr sx_slt(sx_expr a, sx_expr b);
sx_expr sx_sle(sx_expr a, sx_expr b);
sx_expr sx_sgt(sx_expr a, sx_expr b);
sx_expr sx_sge(sx_expr a, sx_expr b);

/* `condition ? then : otherwise`, with no fork. */
sx_expr sx_ite(sx_expr condition, sx_expr then, sx_expr otherwise);

/* Changes of width; `bits` is the width of the result, and may be that of `x`. */
sx_expr sx_zext(sx_expr x, unsigned bits);
sx_expr sx_sext(sx_expr x, unsigned bits);
sx_expr sx_trunc(sx_expr x, unsigned bits);
sx_expr sx_extract(sx_expr x, unsigned lowest_bit, unsigned bits);

/* Joins two values, which may be SX_MAX_BITS wide together. */
sx_expr sx_concat(sx_expr high, sx_expr low);

#ifdef __cplusplus
}
#endif

#endif
