/* The pure functions of libm, which are really called: glibc picks AVX and FMA code for many. On
 * constants the result is exact, so only a pinned argument is a gap. */
#include "native/libc/foreign_call.h"
#include "native/libc/tables.h"

static void call_pure(machine *m, const char *signature_text)
{
    require_quiet_host_floats(m);
    foreign_call call;
    foreign_call_prepare(m, signature_text, &call);
    if (!foreign_call_perform(&call))
        machine_give_up(m, "libffi cannot call %s", machine_model_name(m));
    foreign_call_deliver(m, &call);
}

#define DEFINE_SHAPE(shape, of_double, of_float)                                                   \
    static void shape##_double(machine *m) { call_pure(m, of_double); }                            \
    static void shape##_float(machine *m) { call_pure(m, of_float); }

DEFINE_SHAPE(unary, "f64(f64)", "f32(f32)")
DEFINE_SHAPE(binary, "f64(f64,f64)", "f32(f32,f32)")
DEFINE_SHAPE(ternary, "f64(f64,f64,f64)", "f32(f32,f32,f32)")
DEFINE_SHAPE(scaling, "f64(f64,i32)", "f32(f32,i32)")
DEFINE_SHAPE(rounding, "i64(f64)", "i64(f32)")
DEFINE_SHAPE(splitting, "f64(f64,out(4))", "f32(f32,out(4))")
DEFINE_SHAPE(fraction, "f64(f64,out(8))", "f32(f32,out(4))")
DEFINE_SHAPE(pair, "void(f64,out(8),out(8))", "void(f32,out(4),out(4))")

#define PURE(name, shape) MODEL(#name, shape##_double), MODEL(#name "f", shape##_float)

const model_entry mathematics_models[] = {
    PURE(acos, unary),       PURE(acosh, unary),      PURE(asin, unary),     PURE(asinh, unary),
    PURE(atan, unary),       PURE(atanh, unary),      PURE(cbrt, unary),     PURE(ceil, unary),
    PURE(cos, unary),        PURE(cosh, unary),       PURE(erf, unary),      PURE(erfc, unary),
    PURE(exp, unary),        PURE(exp10, unary),      PURE(exp2, unary),     PURE(expm1, unary),
    PURE(floor, unary),      PURE(log, unary),        PURE(log10, unary),    PURE(log1p, unary),
    PURE(log2, unary),       PURE(nearbyint, unary),  PURE(rint, unary),     PURE(round, unary),
    PURE(roundeven, unary),  PURE(sin, unary),        PURE(sinh, unary),     PURE(sqrt, unary),
    PURE(tan, unary),        PURE(tanh, unary),       PURE(tgamma, unary),   PURE(trunc, unary),
    PURE(atan2, binary),     PURE(fmod, binary),      PURE(hypot, binary),   PURE(pow, binary),
    PURE(remainder, binary), PURE(fma, ternary),      PURE(ldexp, scaling),  PURE(scalbn, scaling),
    PURE(llrint, rounding),  PURE(llround, rounding), PURE(lrint, rounding), PURE(lround, rounding),
    PURE(frexp, splitting),  PURE(modf, fraction),    PURE(sincos, pair),    END_OF_MODELS,
};
