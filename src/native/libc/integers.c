/* strtol and its relatives. The parser is a state machine whose states are conditions, so symbolic
 * text gives one path. */
#include <errno.h>

#include "native/libc/characters.h"
#include "native/libc/scan.h"
#include "native/libc/tables.h"

enum { LARGEST_BASE = 36 };

/* The part of the parse that is in one base. With base 0 there are several, and one is live. */
typedef struct {
    unsigned base;
    char prefix;    /* the letter that may follow a leading zero, or none */
    value prefixed; /* the last two bytes were that zero and that letter */
    value in_digits;
} radix;

typedef struct {
    unsigned base;
    radix radixes[4];
    size_t radix_count;
    value in_blanks, after_sign, after_zero;
    value negative, magnitude, overflowed;
    uint64_t largest_magnitude; /* so that short numbers get no term for overflow */
    value consumed;
} parser;

static void add_radix(parser *p, unsigned base, char prefix)
{
    if (p->base == 0 || p->base == base)
        p->radixes[p->radix_count++] = (radix){.base = base, .prefix = prefix};
}

static parser parser_for(unsigned base, bool binary_prefix)
{
    parser p = {.base = base, .in_blanks = constant(true)};
    add_radix(&p, 8, 0);
    add_radix(&p, 10, 0);
    add_radix(&p, 16, 'x');
    if (binary_prefix)
        add_radix(&p, 2, 'b');
    if (p.radix_count == 0)
        add_radix(&p, base, 0);
    return p;
}

static value is_digit(machine *m, value byte, unsigned base)
{
    value decimal = between(m, 8, byte, '0', '0' + (base < 10 ? base : 10) - 1);
    if (base <= 10)
        return decimal;
    return either(m, decimal,
                  either(m, between(m, 8, byte, 'a', 'a' + base - 11),
                         between(m, 8, byte, 'A', 'A' + base - 11)));
}

/* At most 40, whatever the byte. */
static value digit_value(machine *m, value byte, unsigned base)
{
    value decimal = widened(m, low_bits(m, byte, 4));
    if (base <= 10)
        return decimal;
    value letter = plus(m, widened(m, low_bits(m, byte, 5)), 9);
    return choose(m, between(m, 8, byte, '0', '9'), decimal, letter);
}

static void add_digit(machine *m, parser *p, const radix *r, value before, value byte)
{
    value digit = digit_value(m, byte, r->base);
    value next = sum(m, times(m, before, r->base), digit);
    uint64_t cutoff = UINT64_MAX / r->base;
    if (p->largest_magnitude >= cutoff) {
        value at_edge =
            both(m, equals(m, 64, before, cutoff), below(m, constant(UINT64_MAX % r->base), digit));
        value overflows = either(m, below(m, constant(cutoff), before), at_edge);
        p->overflowed = either(m, p->overflowed, both(m, r->in_digits, overflows));
    }
    p->magnitude = choose(m, r->in_digits, next, p->magnitude);
}

/* The condition that a first digit starts a number in this radix. */
static value starts(machine *m, const parser *p, const radix *r, value zero)
{
    if (p->base != 0)
        return constant(true);
    return r->base == 8 ? zero : r->base == 10 ? negated(m, zero) : constant(false);
}

/* Returns the condition that the parse goes on after this byte. */
static value parse_byte(machine *m, parser *p, value byte, uint64_t index)
{
    value at_start = either(m, p->in_blanks, p->after_sign), zero = equals(m, 8, byte, '0');
    value before = p->magnitude, took_digit = constant(false), took_prefix = constant(false);
    for (radix *r = p->radixes; r < p->radixes + p->radix_count; r++) {
        value expected = either(m, either(m, r->in_digits, r->prefixed),
                                both(m, at_start, starts(m, p, r, zero)));
        r->in_digits = both(m, expected, is_digit(m, byte, r->base));
        if (r->prefix)
            r->prefixed = both(m, p->after_zero, is_letter(m, byte, r->prefix));
        if (!is_false(r->in_digits))
            add_digit(m, p, r, before, byte);
        took_digit = either(m, took_digit, r->in_digits);
        took_prefix = either(m, took_prefix, r->prefixed);
    }
    uint64_t growth = p->base ? p->base : 16;
    bool huge = p->largest_magnitude >= UINT64_MAX / growth;
    p->largest_magnitude = huge ? UINT64_MAX : p->largest_magnitude * growth + growth - 1;
    p->consumed = choose(m, took_digit, constant(index + 1), p->consumed);

    value minus = both(m, p->in_blanks, equals(m, 8, byte, '-'));
    p->negative = either(m, p->negative, minus);
    p->after_zero = both(m, at_start, zero);
    p->after_sign = either(m, minus, both(m, p->in_blanks, equals(m, 8, byte, '+')));
    p->in_blanks = both(m, p->in_blanks, in_class(m, _ISspace, byte));
    return either(m, either(m, p->in_blanks, p->after_sign), either(m, took_digit, took_prefix));
}

static value clamped_result(machine *m, const parser *p, bool is_signed)
{
    value out_of_range = p->overflowed, limit = constant(UINT64_MAX);
    if (is_signed) {
        limit = choose(m, p->negative, constant((uint64_t)INT64_MIN), constant(INT64_MAX));
        if (p->largest_magnitude > INT64_MAX)
            out_of_range = either(m, out_of_range, below(m, limit, p->magnitude));
    }
    set_errno_if(m, out_of_range, ERANGE);
    value exact = choose(m, p->negative, difference(m, constant(0), p->magnitude), p->magnitude);
    return choose(m, out_of_range, limit, exact);
}

typedef enum { UNSIGNED = 0, SIGNED = 1, BINARY_PREFIX = 2 } dialect;

static value parse_integer(machine *m, value end_slot, unsigned base, unsigned how)
{
    value text = machine_argument(m, 0);
    parser p = parser_for(base, how & BINARY_PREFIX);
    scan s = scan_start(m, NARROW);
    for (; scan_goes_on(&s); s.index++) {
        value goes_on = parse_byte(m, &p, scan_read(&s, text), s.index);
        scan_stop_if(&s, negated(m, goes_on), constant(0));
    }
    scan_check_span(&s, text);
    store_unless_null(m, end_slot, sizeof(char *), sum(m, text, p.consumed));
    return clamped_result(m, &p, how & SIGNED);
}

static void convert(machine *m, unsigned how)
{
    value base = int_argument(m, 2), result = constant(0);
    if (machine_branch(m, either(m, equals(m, 32, base, 0), between(m, 32, base, 2, LARGEST_BASE))))
        result = parse_integer(m, machine_argument(m, 1), machine_enumerate(m, base), how);
    else
        set_errno(m, EINVAL);
    machine_set_result(m, result);
}

static void model_strtol(machine *m) { convert(m, SIGNED); }
static void model_strtoul(machine *m) { convert(m, UNSIGNED); }
static void model_c23_strtol(machine *m) { convert(m, SIGNED | BINARY_PREFIX); }
static void model_c23_strtoul(machine *m) { convert(m, UNSIGNED | BINARY_PREFIX); }

static void model_atol(machine *m)
{
    machine_set_result(m, parse_integer(m, constant(0), 10, SIGNED));
}

const model_entry integer_models[] = {
    MODEL("strtol", model_strtol),
    MODEL("strtoll", model_strtol),
    MODEL("strtoimax", model_strtol),
    MODEL("strtoul", model_strtoul),
    MODEL("strtoull", model_strtoul),
    MODEL("strtoumax", model_strtoul),
    MODEL("__isoc23_strtol", model_c23_strtol),
    MODEL("__isoc23_strtoll", model_c23_strtol),
    MODEL("__isoc23_strtoimax", model_c23_strtol),
    MODEL("__isoc23_strtoul", model_c23_strtoul),
    MODEL("__isoc23_strtoull", model_c23_strtoul),
    MODEL("__isoc23_strtoumax", model_c23_strtoul),
    MODEL("atoi", model_atol),
    MODEL("atol", model_atol),
    MODEL("atoll", model_atol),
    END_OF_MODELS,
};
