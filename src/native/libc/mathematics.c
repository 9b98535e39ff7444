/* The pure functions of libm. One whose result IEEE 754 fixes is an operation like any other. For
 * the rest, such as sin(), see expr/float_functions.h. Those that have no model here, such as
 * fmin() and nextafter(), are plain code, which the engine runs. */
#include <errno.h>

#include "expr/float_functions.h"
#include "native/float_value.h"
#include "native/libc/foreign_call.h"
#include "native/libc/tables.h"
#include "native/varargs.h"

enum { AS_SET = UINT8_MAX }; /* in place of a rounding mode: the path's own */

/* Which of its operation's exceptions a function raises. */
enum {
    IF_INVALID = RAISED_INVALID,
    AS_IEEE = RAISED_INVALID | RAISED_DIVISION_BY_ZERO | RAISED_OVERFLOW | RAISED_UNDERFLOW |
              RAISED_INEXACT,
};

typedef struct {
    machine *m;
    varargs arguments;
    float_operation op;
    unsigned width;
    uint8_t raises;
    long_value operands[3];
} math_call;

static long_value next_float(math_call *c)
{
    if (c->width < EXTENDED_BITS)
        return (long_value){.low = untagged(low_bits(c->m, next_double(&c->arguments), c->width))};
    value at = next_long_double(&c->arguments), low = untagged(machine_load(c->m, at, 8));
    return (long_value){low, untagged(machine_load(c->m, plus(c->m, at, 8), 2))};
}

static void return_float(const math_call *c, long_value x)
{
    if (c->width == EXTENDED_BITS)
        abi_set_long_double_result(c->m, x.low, x.high);
    else
        abi_set_float_result(c->m, c->width == 64 ? x.low : widened(c->m, x.low));
}

static value among(const math_call *c, value flags, unsigned mask)
{
    return value_binary(c->m->pool, OP_AND, FLOAT_FLAG_BITS, flags, constant(mask));
}

static void set_errno_by_flag(const math_call *c, value flags, unsigned wanted, int number)
{
    set_errno_if(c->m, equals(c->m, FLOAT_FLAG_BITS, among(c, flags, wanted), wanted), number);
}

static long_value result_of(const math_call *c)
{
    value flags;
    long_value result = long_value_float(c->m->pool, c->op, c->width, c->operands, &flags);
    cpu_raise_float_flags(c->m, among(c, flags, c->raises));
    if (float_is_function(c->op)) {
        set_errno_by_flag(c, flags, SETS_EDOM, EDOM);
        set_errno_by_flag(c, flags, SETS_ERANGE, ERANGE);
    }
    return result;
}

static value relates(const math_call *c, unsigned relations, long_value a, long_value b)
{
    float_operation op = {FLOAT_COMPARE, .relations = (uint8_t)relations,
                          .target = (uint8_t)c->width};
    return long_value_float(c->m->pool, op, c->width, (const long_value[3]){a, b}, NULL).low;
}

/* ---- The shapes of functions ---- */

static void plain(math_call *c) { return_float(c, result_of(c)); }

static void with_domain(math_call *c)
{
    long_value result = result_of(c);
    value were_numbers =
        relates(c, IS_ORDERED, c->operands[0], c->operands[float_arity(c->op) - 1]);
    set_errno_if(c->m, both(c->m, were_numbers, relates(c, IS_UNORDERED, result, result)), EDOM);
    return_float(c, result);
}

static value is_zero_or_infinite(const math_call *c, long_value x)
{
    float_operation doubling = {FLOAT_ADD, ROUND_TO_EVEN, .target = (uint8_t)c->width};
    long_value twice =
        long_value_float(c->m->pool, doubling, c->width, (const long_value[3]){x, x}, NULL);
    return relates(c, IS_EQUAL, x, twice);
}

static void scaling(math_call *c)
{
    machine *m = c->m;
    c->operands[1] = (long_value){.low = int_argument(m, 0)};
    long_value result = result_of(c);
    value was_in_range = negated(m, is_zero_or_infinite(c, c->operands[0]));
    set_errno_if(m, both(m, was_in_range, is_zero_or_infinite(c, result)), ERANGE);
    return_float(c, result);
}

static void to_long(math_call *c)
{
    c->op.target = 64;
    machine_set_result(c->m, result_of(c).low);
}

static void sine_and_cosine(math_call *c)
{
    value sine = result_of(c).low;
    c->op.kind = FUNCTION_sincos_cosine;
    value cosine = result_of(c).low;
    machine_store(c->m, machine_argument(c->m, 0), c->width / 8, sine);
    machine_store(c->m, machine_argument(c->m, 1), c->width / 8, cosine);
}

static value field_of(const math_call *c, value x)
{
    float_format f = float_format_of(c->width);
    return value_extract(c->m->pool, x, f.precision - 1, f.exponent_bits);
}

static value with_bits(const math_call *c, value x, uint64_t mask, value from)
{
    term_pool *pool = c->m->pool;
    value kept = value_binary(pool, OP_AND, c->width, x, constant(low_mask(c->width) & ~mask));
    return value_binary(pool, OP_OR, c->width, kept,
                        value_binary(pool, OP_AND, c->width, from, constant(mask)));
}

static value arithmetic(const math_call *c, float_kind kind, value a, value b)
{
    float_operation op = {kind, ROUND_TO_EVEN, .target = (uint8_t)c->width};
    return value_float(c->m->pool, op, c->width, a, b, b, NULL);
}

/* A subnormal number is first multiplied by a power of two that makes it normal. */
static void fraction_and_exponent(math_call *c)
{
    machine *m = c->m;
    float_format f = float_format_of(c->width);
    uint64_t bias = (uint64_t)float_bias(f), unit = UINT64_C(1) << (f.precision - 1);
    value x = result_of(c).low, is_small = equals(m, f.exponent_bits, field_of(c, x), 0);
    value raised = arithmetic(c, FLOAT_MULTIPLY, x, constant((bias + f.precision) * unit));
    value normal = value_ite(m->pool, c->width, is_small, raised, x), field = field_of(c, normal);
    value is_plain = between(m, f.exponent_bits, field, 1, 2 * bias);
    value offset =
        value_ite(m->pool, 32, is_small, constant(bias - 1 + f.precision), constant(bias - 1));
    value exponent = value_binary(m->pool, OP_SUB, 32, value_zext(m->pool, field, 32), offset);
    machine_store(m, machine_argument(m, 0), 4,
                  value_ite(m->pool, 32, is_plain, exponent, constant(0)));
    value fraction = with_bits(c, normal, float_infinity(c->width), constant((bias - 1) * unit));
    value other = arithmetic(c, FLOAT_ADD, x, x);
    return_float(c, (long_value){.low = value_ite(m->pool, c->width, is_plain, fraction, other)});
}

static void fraction_and_integral(math_call *c)
{
    machine *m = c->m;
    value x = c->operands[0].low, whole = result_of(c).low;
    value is_whole = value_float_compare(m->pool, IS_EQUAL, c->width, x, whole);
    value rest = value_ite(m->pool, c->width, is_whole, constant(0),
                           arithmetic(c, FLOAT_SUBTRACT, x, whole));
    machine_store(m, machine_argument(m, 0), c->width / 8, whole);
    return_float(c, (long_value){.low = with_bits(c, rest, sign_bit(c->width), x)});
}

/* ---- The models ---- */

typedef struct {
    void (*shape)(math_call *c);
    uint8_t kind, rounding, raises;
    const char *of_double, *of_float; /* its signatures */
} math_function;

/* What libm does when subnormal numbers are flushed is its own affair, so it is really called. */
static void call_really(machine *m, const char *signature_text)
{
    foreign_call call;
    foreign_call_prepare(m, signature_text, &call);
    if (!foreign_call_perform(&call))
        machine_give_up(m, "libffi cannot call %s", machine_model_name(m));
    foreign_call_deliver(m, &call);
}

static void run(machine *m, const math_function *f, unsigned width)
{
    if (cpu_has_float_traps(cpu_of(m)))
        require_quiet_host_floats(m);
    if (width < EXTENDED_BITS && cpu_flushes_floats(cpu_of(m))) {
        call_really(m, width == 64 ? f->of_double : f->of_float);
        return;
    }
    uint8_t rounding = f->rounding == AS_SET ? cpu_float_rounding(cpu_of(m), width) : f->rounding;
    math_call c = {m,
                   varargs_after(m, 0),
                   {f->kind, rounding, .target = (uint8_t)width},
                   .width = width,
                   .raises = f->raises};
    for (unsigned i = 0; i < (f->kind == FLOAT_SCALE ? 1 : float_arity(c.op)); i++)
        c.operands[i] = next_float(&c);
    f->shape(&c);
}

#define UNARY "f64(f64)", "f32(f32)"
#define BINARY "f64(f64,f64)", "f32(f32,f32)"
#define SCALING "f64(f64,i32)", "f32(f32,i32)"
#define TO_LONG "i64(f64)", "i64(f32)"

/* clang-format off */
#define FOR_EACH_FORMAT(X)                                                                         \
    X(ceil, plain, FLOAT_TO_INTEGRAL, ROUND_UP, IF_INVALID, UNARY)                                 \
    X(floor, plain, FLOAT_TO_INTEGRAL, ROUND_DOWN, IF_INVALID, UNARY)                              \
    X(trunc, plain, FLOAT_TO_INTEGRAL, ROUND_TO_ZERO, IF_INVALID, UNARY)                           \
    X(round, plain, FLOAT_TO_INTEGRAL, ROUND_AWAY, IF_INVALID, UNARY)                              \
    X(roundeven, plain, FLOAT_TO_INTEGRAL, ROUND_TO_EVEN, IF_INVALID, UNARY)                       \
    X(rint, plain, FLOAT_TO_INTEGRAL, AS_SET, AS_IEEE, UNARY)                                      \
    X(nearbyint, plain, FLOAT_TO_INTEGRAL, AS_SET, IF_INVALID, UNARY)                              \
    X(lrint, to_long, FLOAT_TO_SIGNED, AS_SET, AS_IEEE, TO_LONG)                                   \
    X(llrint, to_long, FLOAT_TO_SIGNED, AS_SET, AS_IEEE, TO_LONG)                                  \
    X(lround, to_long, FLOAT_TO_SIGNED, ROUND_AWAY, IF_INVALID, TO_LONG)                           \
    X(llround, to_long, FLOAT_TO_SIGNED, ROUND_AWAY, IF_INVALID, TO_LONG)                          \
    X(sqrt, with_domain, FLOAT_SQUARE_ROOT, AS_SET, AS_IEEE, UNARY)                                \
    X(fmod, with_domain, FLOAT_MODULO, ROUND_TO_EVEN, IF_INVALID, BINARY)                          \
    X(remainder, with_domain, FLOAT_REMAINDER, ROUND_TO_EVEN, IF_INVALID, BINARY)                  \
    X(ldexp, scaling, FLOAT_SCALE, AS_SET, AS_IEEE, SCALING)                                       \
    X(scalbn, scaling, FLOAT_SCALE, AS_SET, AS_IEEE, SCALING)

#define FOR_FLOAT_AND_DOUBLE(X)                                                                    \
    X(fma, plain, FLOAT_FUSED, AS_SET, AS_IEEE, "f64(f64,f64,f64)", "f32(f32,f32,f32)")            \
    X(frexp, fraction_and_exponent, FLOAT_CONVERT, AS_SET, IF_INVALID,                             \
      "f64(f64,out(4))", "f32(f32,out(4))")                                                        \
    X(modf, fraction_and_integral, FLOAT_TO_INTEGRAL, ROUND_TO_ZERO, IF_INVALID,                   \
      "f64(f64,out(8))", "f32(f32,out(4))")                                                        \
    X(sincos, sine_and_cosine, FUNCTION_sincos_sine, AS_SET, AS_IEEE,                              \
      "void(f64,out(8),out(8))", "void(f32,out(4),out(4))")

#define DEFINE_TWO(name, ...)                                                                      \
    static const math_function name##_function = {__VA_ARGS__};                                    \
    static void name##_double(machine *m) { run(m, &name##_function, 64); }                        \
    static void name##_float(machine *m) { run(m, &name##_function, 32); }
#define DEFINE_THREE(name, ...)                                                                    \
    DEFINE_TWO(name, __VA_ARGS__)                                                                  \
    static void name##_extended(machine *m) { run(m, &name##_function, EXTENDED_BITS); }
#define DEFINE_UNARY(name) DEFINE_TWO(name, plain, FUNCTION_##name, AS_SET, AS_IEEE, UNARY)
#define DEFINE_BINARY(name) DEFINE_TWO(name, plain, FUNCTION_##name, AS_SET, AS_IEEE, BINARY)

FOR_EACH_FORMAT(DEFINE_THREE)
FOR_FLOAT_AND_DOUBLE(DEFINE_TWO)
LIBM_FUNCTIONS(DEFINE_UNARY, DEFINE_BINARY)

#define NAMED(name) MODEL(#name, name##_double), MODEL(#name "f", name##_float),
#define TWO_ROWS(name, ...) NAMED(name)
#define THREE_ROWS(name, ...) NAMED(name) MODEL(#name "l", name##_extended),

const model_entry mathematics_models[] = {
    FOR_EACH_FORMAT(THREE_ROWS)
    FOR_FLOAT_AND_DOUBLE(TWO_ROWS)
    LIBM_FUNCTIONS(NAMED, NAMED)
    END_OF_MODELS,
};
/* clang-format on */
