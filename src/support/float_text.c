#include "support/float_text.h"

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    fenv_t environment;
    locale_t own, plain;
    int error;
} host_settings;

static host_settings use_plain_settings(void)
{
    host_settings host = {.error = errno};
    fegetenv(&host.environment);
    fesetenv(FE_DFL_ENV);
    host.plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    host.own = uselocale(host.plain);
    return host;
}

static void restore(const host_settings *host)
{
    uselocale(host->own);
    if (host->plain)
        freelocale(host->plain);
    fesetenv(&host->environment);
    errno = host->error;
}

typedef union {
    uint32_t narrow_bits;
    uint64_t bits;
    float narrow;
    double full;
} number;

static uint64_t read_bits(const char *text, unsigned width, char **end)
{
    if (width == 32)
        return (number){.narrow = strtof(text, end)}.narrow_bits;
    return (number){.full = strtod(text, end)}.bits;
}

double float_as_double(unsigned width, uint64_t bits)
{
    host_settings host = use_plain_settings();
    /* Volatile, so that the conversion stays between the changes of the environment. */
    volatile number given =
        width == 32 ? (number){.narrow_bits = (uint32_t)bits} : (number){.bits = bits};
    volatile double x = width == 32 ? given.narrow : given.full;
    restore(&host);
    return x;
}

void write_float(writer *w, unsigned width, uint64_t bits)
{
    host_settings host = use_plain_settings();
    double x = float_as_double(width, bits);
    char text[32];
    /* Fewer digits would write 100 as 1e+02, and %g drops zeros at the end anyway. */
    int digits = x > -1e-37 && x < 1e-37 ? 1 : FLT_DIG;
    do
        snprintf(text, sizeof text, "%.*g", digits, x);
    while (digits++ < DBL_DECIMAL_DIG && read_bits(text, width, NULL) != bits);
    restore(&host);
    write_text(w, text);
}

bool parse_float(const char *text, unsigned width, uint64_t *bits)
{
    char *end = NULL;
    host_settings host = use_plain_settings();
    *bits = read_bits(text, width, &end);
    restore(&host);
    return end != text && !*end;
}
