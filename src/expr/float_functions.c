#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for exp10 and sincos */
#include "expr/float_functions.h"

#include <errno.h>
#include <math.h>

#include "expr/float_printing.h"
#include "expr/host_floats.h"

typedef struct {
    const char *name;
    double (*unary)(double);
    float (*unary_float)(float);
    double (*binary)(double, double);
    float (*binary_float)(float, float);
    uint64_t (*on_words)(uint64_t, uint64_t);
} function;

/* NOLINTBEGIN(bugprone-macro-parentheses): one is a type */
#define HALF_OF_SINCOS(name, type, both, which)                                                    \
    static type name(type x)                                                                       \
    {                                                                                              \
        void (*volatile real)(type, type[], type[]) = both; /* or it may become a call of sin() */ \
        type results[2];                                                                           \
        real(x, &results[0], &results[1]);                                                         \
        return results[which];                                                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

HALF_OF_SINCOS(sincos_sine, double, sincos, 0)
HALF_OF_SINCOS(sincos_cosine, double, sincos, 1)
HALF_OF_SINCOS(sincos_sinef, float, sincosf, 0)
HALF_OF_SINCOS(sincos_cosinef, float, sincosf, 1)

#define UNARY(name) {#name, .unary = (name), .unary_float = name##f},
#define BINARY(name) {#name, .binary = (name), .binary_float = name##f},
#define ON_WORDS(name) {#name, .on_words = name##_part},
static const function functions[] = {FLOAT_FUNCTIONS(UNARY, BINARY, ON_WORDS)};

static const function *function_of(unsigned kind)
{
    return &functions[kind - FLOAT_FIRST_FUNCTION];
}

unsigned float_function_arity(unsigned kind) { return function_of(kind)->unary ? 1 : 2; }
const char *float_function_name(unsigned kind) { return function_of(kind)->name; }

typedef union {
    uint64_t bits;
    uint32_t narrow_bits;
    double full;
    float narrow;
} number;

static uint64_t call_on_doubles(const function *f, uint64_t a, uint64_t b)
{
    if (f->on_words)
        return f->on_words(a, b);
    double x = (number){a}.full, y = (number){b}.full;
    return (number){.full = f->unary ? f->unary(x) : f->binary(x, y)}.bits;
}

static uint32_t call_on_floats(const function *f, uint32_t a, uint32_t b)
{
    float x = (number){.narrow_bits = a}.narrow, y = (number){.narrow_bits = b}.narrow;
    return (number){.narrow = f->unary ? f->unary_float(x) : f->binary_float(x, y)}.narrow_bits;
}

static uint8_t side_effects(void)
{
    return (errno == EDOM ? SETS_EDOM : 0) | (errno == ERANGE ? SETS_ERANGE : 0) |
           host_float_flags();
}

void float_function_apply(float_operation op, const uint64_t *a, const uint64_t *b, uint64_t *out,
                          size_t count)
{
    static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    const function *f = function_of(op.kind);
    int host_error = errno;
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    if (op.rounding != ROUND_TO_EVEN)
        fesetround(modes[op.rounding]);
    for (size_t i = 0; i < count; i++) {
        errno = 0;
        if (op.gives_flags && host_float_flags())
            feclearexcept(FE_ALL_EXCEPT);
        uint64_t result = op.target == 64 ? call_on_doubles(f, a[i], b[i])
                                          : call_on_floats(f, (uint32_t)a[i], (uint32_t)b[i]);
        out[i] = op.gives_flags ? side_effects() : result;
    }
    fesetenv(&host);
    errno = host_error;
}
