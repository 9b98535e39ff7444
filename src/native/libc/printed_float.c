#include "native/libc/printed_float.h"

#include <float.h>
#include <langinfo.h>
#include <string.h>

#include "expr/float_functions.h"
#include "native/float_value.h"
#include "native/machine/traced.h"

enum { USUAL_PRECISION = 6, HEX_DIGITS = 13, SIZE_BITS = 10, MOST_BYTES = 1 << SIZE_BITS };

/* Integers of up to this many digits are exact doubles. */
enum { MOST_EXACT_DIGITS = 22 };

bool can_print_symbolically(machine *m, const printed_float *p)
{
    return !is_constant(p->bits) && !is_traced(m) && strcmp(nl_langinfo(RADIXCHAR), ".") == 0 &&
           p->directive.width <= LARGEST_PRINTED_AMOUNT &&
           p->directive.precision <= LARGEST_PRINTED_AMOUNT;
}

static value part_of(machine *m, const printed_float *p, unsigned part)
{
    float_operation op = {FUNCTION_printed, cpu_float_rounding(cpu_of(m), 64), .target = 64};
    value code = constant(printed_part_code(p->directive, part));
    return value_float(m->pool, op, 64, p->bits, code, code, NULL);
}

static unsigned precision_of(float_directive d)
{
    unsigned usual = strchr("aA", d.conversion) ? HEX_DIGITS : USUAL_PRECISION;
    return d.precision < 0 ? usual : (unsigned)d.precision;
}

/* The most characters of any double, without its sign and padding. */
static unsigned longest_magnitude(float_directive d)
{
    unsigned digits = precision_of(d), fraction = digits + (digits || d.alternate);
    switch (d.conversion) {
    case 'a':
    case 'A':
        return strlen("0x1p+1023") + fraction;
    case 'e':
    case 'E':
        return strlen("1e+308") + fraction;
    case 'f':
    case 'F':
        return DBL_MAX_10_EXP + 1 + fraction;
    default:
        return strlen(".e+308") + (digits ? digits : 1);
    }
}

/* The fewest, likewise. */
static unsigned shortest_magnitude(float_directive d)
{
    bool may_be_digit = strchr("gG", d.conversion) || (strchr("fF", d.conversion) && !d.precision);
    return may_be_digit ? 1 : strlen("inf");
}

static value is_less_than(machine *m, value magnitude, double limit)
{
    uint64_t bits;
    memcpy(&bits, &limit, sizeof bits);
    return below(m, magnitude, constant(bits));
}

/* A number that is two last places below a power of ten is not rounded up to it, in any mode. */
static value most_characters(machine *m, const printed_float *p)
{
    float_directive d = p->directive;
    value most = constant(longest_magnitude(d));
    if (d.conversion != 'f' && d.conversion != 'F')
        return most;
    value magnitude = value_binary(m->pool, OP_AND, 64, p->bits, constant(low_mask(63)));
    uint64_t fraction = most.bits - (DBL_MAX_10_EXP + 1);
    double margin = 2, power = 1;
    for (unsigned i = 0; i < precision_of(d); i++)
        margin /= 10;
    value is_counted = constant(false);
    for (unsigned digits = 1; digits <= MOST_EXACT_DIGITS; digits++) {
        power *= 10;
        value fits = is_less_than(m, magnitude, power - margin);
        most = choose(m, both(m, fits, negated(m, is_counted)), constant(digits + fraction), most);
        is_counted = fits;
    }
    return most;
}

static value at_least(machine *m, value x, value least)
{
    return choose(m, below(m, x, least), least, x);
}

value printed_float_size(machine *m, const printed_float *p)
{
    float_directive d = p->directive;
    value has_sign = either(m, constant(d.plus || d.space), is_negative(m, 64, p->bits));
    value most = sum(m, most_characters(m, p), widened(m, has_sign));
    value size = smaller(m, widened(m, low_bits(m, part_of(m, p, 0), SIZE_BITS)), most);
    size = at_least(m, size, plus(m, widened(m, has_sign), shortest_magnitude(d)));
    return at_least(m, size, constant((uint64_t)d.width));
}

value stage_printed_float(machine *m, const printed_float *p, value size)
{
    value start = machine_static(m, "a float's digits", MOST_BYTES);
    uint64_t most = machine_range(m, size).most;
    for (unsigned i = 0; i < most && i < MOST_BYTES; i++) {
        value byte = value_extract(m->pool, part_of(m, p, 1 + i / 8), i % 8 * 8, 8);
        value is_printable = between(m, 8, byte, ' ', 'x');
        machine_store(m, plus(m, start, i), 1,
                      value_ite(m->pool, 8, is_printable, byte, constant(' ')));
    }
    return start;
}
