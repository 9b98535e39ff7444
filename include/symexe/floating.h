/* Floating-point operations. All are since 1.1.
 *
 * A float is a plain value, whose width names its format: IEEE 754's of 16, 32 or 64 bits, or x87's
 * of 80. The operands of one operation have one format, and a literal among them stands for that
 * number, which the format must hold exactly. Where IEEE 754 leaves a choice, as of which NaN comes
 * out, the result is x86's. The host's rounding mode plays no part. Errors are as in expr.h. */
#ifndef SYMEXE_FLOATING_H
#define SYMEXE_FLOATING_H

#include <symexe/expr.h>

#ifdef __cplusplus
extern "C" {
#endif

/* C's operators round SX_TO_NEAREST, with ties to even; round() takes SX_TIES_AWAY from zero. */
typedef enum {
    SX_TO_NEAREST = 0,
    SX_DOWNWARD = 1,
    SX_UPWARD = 2,
    SX_TOWARD_ZERO = 3,
    SX_TIES_AWAY = 4
} sx_rounding;

/* Constants of 32 and 64 bits. */
sx_expr sx_const_f32(sx_context *cx, float value);
sx_expr sx_const_f64(sx_context *cx, double value);

/* Each gives the exact result, rounded once. sx_fma() is `a * b + c`, and takes no floats of 80
 * bits. */
sx_expr sx_fadd(sx_expr a, sx_expr b, sx_rounding rounding);
sx_expr sx_fsub(sx_expr a, sx_expr b, sx_rounding rounding);
sx_expr sx_fmul(sx_expr a, sx_expr b, sx_rounding rounding);
sx_expr sx_fdiv(sx_expr a, sx_expr b, sx_rounding rounding);
sx_expr sx_fsqrt(sx_expr x, sx_rounding rounding);
sx_expr sx_fma(sx_expr a, sx_expr b, sx_expr c, sx_rounding rounding);

/* As C's fmod(). */
sx_expr sx_fmod(sx_expr a, sx_expr b);

/* To a whole number in the same format: floor() rounds SX_DOWNWARD. */
sx_expr sx_fround(sx_expr x, sx_rounding rounding);

/* These change only the sign, even of a NaN. */
sx_expr sx_fneg(sx_expr x);
sx_expr sx_fabs(sx_expr x);

/* C's comparisons: the two zeros are equal, and with a NaN only sx_fne() holds. sx_eq() compares
 * the bits. */
sx_expr sx_feq(sx_expr a, sx_expr b);
sx_expr sx_fne(sx_expr a, sx_expr b);
sx_expr sx_flt(sx_expr a, sx_expr b);
sx_expr sx_fle(sx_expr a, sx_expr b);
sx_expr sx_fgt(sx_expr a, sx_expr b);
sx_expr sx_fge(sx_expr a, sx_expr b);

/* The condition that both are NaNs, or are numbers with at most `ulps` steps from one to the other.
 * The two zeros count as one number, and an infinity is one step beyond the largest. It takes no
 * floats of 80 bits. */
sx_expr sx_fwithin(sx_expr a, sx_expr b, uint64_t ulps);

/* To the format of `bits` bits: from another, or from a signed or an unsigned integer of up to 64
 * bits. */
sx_expr sx_fconvert(sx_expr x, unsigned bits, sx_rounding rounding);
sx_expr sx_ffrom_signed(sx_expr n, unsigned bits, sx_rounding rounding);
sx_expr sx_ffrom_unsigned(sx_expr n, unsigned bits, sx_rounding rounding);

/* To a signed integer of 8, 16, 32 or 64 bits. What does not fit, or is a NaN, gives the least one.
 * C's conversions, with their hazards, are in check.h. */
sx_expr sx_fto_signed(sx_expr x, unsigned bits, sx_rounding rounding);

#ifdef __cplusplus
}
#endif

#endif
