/* The functions of libm whose results no standard fixes. A node of one has the value that the
 * host's libm gives, and the solver knows nothing more of it. */
#ifndef EXPR_FLOAT_FUNCTIONS_H
#define EXPR_FLOAT_FUNCTIONS_H

#include "expr/float_operation.h"

/* A row's position is stored, so add rows at the end. */
/* clang-format off */
#define LIBM_FUNCTIONS(UNARY, BINARY)                                                              \
    UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt)         \
    UNARY(cos) UNARY(cosh) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp10) UNARY(exp2)              \
    UNARY(expm1) UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(sin) UNARY(sinh)           \
    UNARY(tan) UNARY(tanh) UNARY(tgamma) BINARY(atan2) BINARY(hypot) BINARY(pow)
/* clang-format on */

/* What sincos() gives need not be what sin() and cos() do. For `printed`, see float_printing.h. */
#define FLOAT_FUNCTIONS(UNARY, BINARY, ON_WORDS)                                                   \
    UNARY(sincos_sine) UNARY(sincos_cosine) ON_WORDS(printed) LIBM_FUNCTIONS(UNARY, BINARY)

#define FUNCTION_KIND(name) FUNCTION_##name,
enum {
    BEFORE_FUNCTIONS = FLOAT_FIRST_FUNCTION - 1,
    FLOAT_FUNCTIONS(FUNCTION_KIND, FUNCTION_KIND, FUNCTION_KIND) FUNCTION_LIMIT
};
#undef FUNCTION_KIND

/* A function's flags are those of exceptions, and these. */
enum { SETS_EDOM = 64, SETS_ERANGE = 128 };

unsigned float_function_arity(unsigned kind);
const char *float_function_name(unsigned kind);

/* Gives the node's value for each of `count` operands, of 32 or 64 bits. The host's floating-point
 * environment and errno are left as they were, which takes longer than a call. */
void float_function_apply(float_operation op, const uint64_t *a, const uint64_t *b, uint64_t *out,
                          size_t count);

#endif
