/* C's operators and casts, with their hazards. On an error each records it and returns poison. */
#ifndef SYMEXE_CHECK_H
#define SYMEXE_CHECK_H

#include <symexe/path.h>

#ifdef __cplusplus
extern "C" {
#endif

/* C's + - * / % << and >>, which take their signedness from a type. */
typedef enum {
    SX_ADD = 1,
    SX_SUB = 2,
    SX_MUL = 3,
    SX_DIV = 4,
    SX_REM = 5,
    SX_SHL = 6,
    SX_SHR = 7
} sx_operator;

/* `a op b` in `type`, with no promotion: both are as wide as the type, except that a shift count
 * is unsigned and of any width. Division by zero and of the minimum by -1 are faults. Signed
 * overflow, unsigned wrap-around and an oversized shift each follow their option "check.NAME":
 * "off", "fault", or, inside a body, "fork" (explore both cases and report nothing). A float type
 * takes `+`, `-`, `*` and `/`, rounds to the nearest, and has no hazard. */
sx_expr sx_compute(sx_path *path, sx_type type, sx_expr a, sx_operator op, sx_expr b);

/* The condition that the exact result of `a op b` does not fit `type`; for SX_REM, that of the
 * quotient. A left shift counts as a multiplication, so a negative value may be shifted. */
sx_expr sx_overflows(sx_type type, sx_expr a, sx_operator op, sx_expr b);

/* C's conversion. It is a "lossy-cast" where narrowing drops bits that converting back does not
 * restore, and a "sign-change" where just one of the value and the result is negative. A float
 * whose whole part does not fit an integer type, or a NaN, is a "signed-overflow". */
sx_expr sx_cast(sx_path *path, sx_expr x, sx_type from, sx_type to);

#ifdef __cplusplus
}
#endif

#endif
