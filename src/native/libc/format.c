#include "native/libc/format.h"

#include <errno.h>
#include <langinfo.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "native/libc/locales.h"
#include "native/libc/process.h"
#include "native/libc/scan.h"
#include "native/machine/traced.h"
#include "native/one_byte.h"

enum { LONGEST_FLOAT = 1 << 16 };

typedef struct {
    bool plus, space, alternate, zeros;
    value left;             /* a condition, since a negative width implies it */
    value width, precision; /* of 64 bits; the precision is NO_LIMIT if there is none */
    unsigned argument_bits;
    bool long_double;
    char conversion;
} directive;

typedef struct {
    machine *machine;
    value format;
    uint64_t position;
    varargs arguments;
    output out;
} formatter;

static char peek(const formatter *f)
{
    machine *m = f->machine;
    return (char)machine_pin(m, machine_load(m, plus(m, f->format, f->position), 1),
                             "a symbolic conversion in a format string was pinned");
}

static bool take(formatter *f, char wanted)
{
    bool found = peek(f) == wanted;
    f->position += found;
    return found;
}

static _Noreturn void refuse(const formatter *f, const char *what)
{
    machine_give_up(f->machine, "%s: %s is not modelled", machine_model_name(f->machine), what);
}

static void parse_flags(formatter *f, directive *d)
{
    for (char mark; (mark = peek(f)) != '\0' && strchr("-+ #0'", mark); f->position++) {
        if (mark == '\'' && *locale_item(f->machine, THOUSEP))
            refuse(f, "grouping digits");
        d->left.bits |= mark == '-';
        d->plus |= mark == '+';
        d->space |= mark == ' ';
        d->alternate |= mark == '#';
        d->zeros |= mark == '0';
    }
}

/* A signed number of 64 bits. */
static value parse_amount(formatter *f)
{
    if (take(f, '*'))
        return sign_extended(f->machine, low_bits(f->machine, next_integer(&f->arguments), 32), 32);
    uint64_t amount = 0;
    for (char digit; (digit = peek(f)) >= '0' && digit <= '9'; f->position++) {
        amount = amount * 10 + (digit - '0');
        if (amount > INT_MAX)
            refuse(f, "a width or precision above INT_MAX");
    }
    return constant(amount);
}

static _Noreturn void refuse_conversion(const formatter *f) { refuse(f, "an unknown conversion"); }

/* glibc has %b from 2.35 on, and %w from 2.38. Before that it prints them as they stand. */
static void require_of_host(const formatter *f, const char *example)
{
    char text[8] = "";
    const char *volatile unchecked = example; /* the compiler may be older too */
    snprintf(text, sizeof text, unchecked, 1);
    if (strcmp(text, "1") != 0)
        refuse_conversion(f);
}

/* C23's %w16d is for an int16_t, and %wf16d for an int_fast16_t. */
static unsigned parse_exact_width(formatter *f)
{
    require_of_host(f, "%w8u");
    bool is_fast = take(f, 'f');
    uint64_t bits = peek(f) == '*' ? 0 : parse_amount(f).bits;
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        refuse_conversion(f);
    return is_fast && bits > 8 ? CHAR_BIT * sizeof(int_fast16_t) : (unsigned)bits;
}

static void parse_length(formatter *f, directive *d)
{
    d->argument_bits = 64;
    if (take(f, 'h'))
        d->argument_bits = take(f, 'h') ? 8 : 16;
    else if (take(f, 'w'))
        d->argument_bits = parse_exact_width(f);
    else if (take(f, 'l'))
        d->long_double = take(f, 'l');
    else if (take(f, 'L') || take(f, 'q'))
        d->long_double = true;
    else if (!take(f, 'j') && !take(f, 'z') && !take(f, 'Z') && !take(f, 't'))
        d->argument_bits = 32;
}

static directive parse_directive(formatter *f)
{
    machine *m = f->machine;
    directive d = {.precision = NO_LIMIT};
    parse_flags(f, &d);
    value width = parse_amount(f), negative = is_negative(m, 64, width);
    d.left = either(m, d.left, negative);
    d.width = choose(m, negative, difference(m, constant(0), width), width);
    if (take(f, '.')) {
        value precision = parse_amount(f);
        d.precision = choose(m, is_negative(m, 64, precision), NO_LIMIT, precision);
    }
    parse_length(f, &d);
    d.conversion = peek(f);
    f->position++;
    return d;
}

static value only_if(machine *m, value condition, value size)
{
    return choose(m, condition, size, constant(0));
}

/* Adds the blanks that come before a field of this size, and returns those that come after. */
static value open_field(formatter *f, const directive *d, value size)
{
    machine *m = f->machine;
    value padding = excess(m, d->width, size);
    output_repeat(&f->out, constant(' '), only_if(m, negated(m, d->left), padding));
    return only_if(m, d->left, padding);
}

static void close_field(formatter *f, value padding)
{
    output_repeat(&f->out, constant(' '), padding);
}

static void put_text(formatter *f, const directive *d, const char *text, value size)
{
    value padding = open_field(f, d, size);
    output_text(&f->out, text, size);
    close_field(f, padding);
}

/* `sign` is a byte, and zero for none. */
static void put_numeral(formatter *f, const directive *d, const numeral *n, value sign)
{
    machine *m = f->machine;
    value digits = numeral_size(m, n), imprecise = equal(m, 64, d->precision, NO_LIMIT);
    value zeros = excess(m, choose(m, imprecise, constant(1), d->precision), digits);
    value sign_size = widened(m, negated(m, equals(m, 8, sign, 0))), prefix_size = constant(0);
    if (d->alternate && n->base == 8)
        zeros = choose(m, is_zero(m, zeros), constant(1), zeros);
    if (d->alternate && (n->base == 16 || n->base == 2))
        prefix_size = only_if(m, negated(m, is_zero(m, digits)), constant(2));
    value rest = sum(m, sum(m, sign_size, prefix_size), digits);
    value fills = both(m, constant(d->zeros), both(m, imprecise, negated(m, d->left)));
    zeros = sum(m, zeros, only_if(m, fills, excess(m, d->width, sum(m, rest, zeros))));

    value padding = open_field(f, d, sum(m, rest, zeros));
    output_repeat(&f->out, sign, sign_size);
    static const char *const prefixes[2][2] = {{"0x", "0X"}, {"0b", "0B"}};
    output_text(&f->out, prefixes[n->base == 2][n->upper_case], prefix_size);
    output_repeat(&f->out, constant('0'), zeros);
    output_numeral(&f->out, n, digits);
    close_field(f, padding);
}

static value positive_sign(const directive *d)
{
    return constant(d->plus ? '+' : d->space ? ' ' : 0);
}

static void put_signed(formatter *f, const directive *d)
{
    machine *m = f->machine;
    unsigned width = d->argument_bits;
    value number = low_bits(m, next_integer(&f->arguments), width);
    value negative = is_negative(m, width, number);
    value opposite = value_binary(m->pool, OP_SUB, width, constant(0), number);
    numeral n = {10, false, width, untagged(value_ite(m->pool, width, negative, opposite, number))};
    put_numeral(f, d, &n, value_ite(m->pool, 8, negative, constant('-'), positive_sign(d)));
}

static void put_unsigned(formatter *f, const directive *d)
{
    char letter = d->conversion;
    unsigned base = letter == 'u' ? 10 : letter == 'o' ? 8 : strchr("bB", letter) ? 2 : 16;
    if (base == 2)
        require_of_host(f, "%b");
    value number = low_bits(f->machine, next_integer(&f->arguments), d->argument_bits);
    numeral n = {base, letter == 'X' || letter == 'B', d->argument_bits, untagged(number)};
    put_numeral(f, d, &n, constant(0));
}

static void put_pointer(formatter *f, const directive *d)
{
    numeral n = {16, false, 64, untagged(next_integer(&f->arguments))};
    directive prefixed = *d;
    prefixed.alternate = true;
    if (machine_branch(f->machine, is_zero(f->machine, n.magnitude)))
        put_text(f, d, "(nil)", constant(strlen("(nil)")));
    else
        put_numeral(f, &prefixed, &n, positive_sign(d));
}

static void require_narrow(const formatter *f, const directive *d)
{
    if (d->argument_bits == 64)
        refuse(f, "a wide character or string");
}

static void put_character(formatter *f, const directive *d)
{
    require_narrow(f, d);
    value padding = open_field(f, d, constant(1));
    output_repeat(&f->out, low_bits(f->machine, next_integer(&f->arguments), 8), constant(1));
    close_field(f, padding);
}

static void put_string_at(formatter *f, const directive *d, value string)
{
    value size = string_length(f->machine, string, NARROW, d->precision);
    value padding = open_field(f, d, size);
    output_memory(&f->out, string, size);
    value read = smaller(f->machine, plus(f->machine, size, 1), d->precision);
    output_depends_on(&f->out, (byte_range){string, read});
    close_field(f, padding);
}

static void put_string(formatter *f, const directive *d)
{
    machine *m = f->machine;
    require_narrow(f, d);
    value string = next_integer(&f->arguments), size = constant(strlen("(null)"));
    if (machine_branch(m, is_zero(m, string)))
        put_text(f, d, "(null)", only_if(m, negated(m, below(m, d->precision, size)), size));
    else
        put_string_at(f, d, string);
}

static void put_error(formatter *f, const directive *d)
{
    if (d->alternate)
        refuse(f, "%#m");
    put_string_at(f, d, error_text(f->machine, get_errno(f->machine)));
}

static uint64_t pinned(const formatter *f, value x)
{
    return pin_unless_few(f->machine, x,
                          "a floating-point number, or its format, was pinned for printing");
}

typedef union {
    uint64_t words[2];
    double plain;
    long double extended;
} host_float;

static int print_float(char *text, size_t size, const char *format, const host_float *x,
                       bool extended)
{
    return extended ? snprintf(text, size, format, x->extended)
                    : snprintf(text, size, format, x->plain);
}

static float_directive pinned_directive(const formatter *f, const directive *d)
{
    int64_t width = (int64_t)pinned(f, d->width), precision = (int64_t)pinned(f, d->precision);
    if (width > LONGEST_FLOAT || precision > LONGEST_FLOAT)
        refuse(f, "a floating-point field of more than 65536 characters");
    return (float_directive){d->conversion, pinned(f, d->left), d->plus,    d->space,
                             d->alternate,  d->zeros,           (int)width, (int)precision};
}

static void put_float(formatter *f, const directive *d)
{
    machine *m = f->machine;
    require_quiet_host_floats(m);
    require_host_radix(m);
    printed_float real = {.directive = pinned_directive(f, d)};
    host_float x = {{0, 0}};
    if (d->long_double) {
        value address = next_long_double(&f->arguments);
        x.words[0] = pinned(f, machine_load(m, address, 8));
        x.words[1] = pinned(f, machine_load(m, plus(m, address, 8), 2));
    } else {
        real.bits = untagged(next_double(&f->arguments));
        if (can_print_symbolically(m, &real)) {
            output_float(&f->out, &real);
            return;
        }
        x.words[0] = pinned(f, real.bits);
    }
    char format[FLOAT_FORMAT_BYTES];
    float_directive_spell(real.directive, d->long_double, format);
    int size = print_float(NULL, 0, format, &x, d->long_double);
    char *text = size < 0 ? NULL : machine_scratch(m, (size_t)size + 1);
    if (!text || print_float(text, (size_t)size + 1, format, &x, d->long_double) != size)
        machine_give_up(m, "the host could not print a floating-point number");
    output_text(&f->out, text, constant(size));
}

static void put_count(formatter *f, const directive *d)
{
    machine_store(f->machine, next_integer(&f->arguments), d->argument_bits / 8,
                  low_bits(f->machine, f->out.size, d->argument_bits));
}

static void put_percent(formatter *f, const directive *d)
{
    (void)d;
    output_repeat(&f->out, constant('%'), constant(1));
}

static const struct {
    const char *letters;
    void (*put)(formatter *f, const directive *d);
} conversions[] = {
    {"di", put_signed},
    {"uoxXbB", put_unsigned},
    {"p", put_pointer},
    {"c", put_character},
    {"s", put_string},
    {"m", put_error},
    {FLOAT_CONVERSIONS, put_float},
    {"n", put_count},
    {"%", put_percent},
};

static void put_directive(formatter *f)
{
    directive d = parse_directive(f);
    for (size_t i = 0; d.conversion && i < COUNT_OF(conversions); i++) {
        if (strchr(conversions[i].letters, d.conversion)) {
            conversions[i].put(f, &d);
            return;
        }
    }
    if (d.conversion == '$')
        refuse(f, "a numbered argument");
    refuse_conversion(f);
}

/* Returns whether a directive follows. */
static bool put_literal(formatter *f)
{
    machine *m = f->machine;
    for (uint64_t start = f->position;; f->position++) {
        take_step(m);
        value byte = machine_load(m, plus(m, f->format, f->position), 1);
        bool percent = machine_branch(m, equals(m, 8, byte, '%'));
        if (percent || machine_branch(m, equals(m, 8, byte, 0))) {
            output_memory(&f->out, plus(m, f->format, start), constant(f->position++ - start));
            return percent;
        }
    }
}

output format_output(machine *m, value format, varargs arguments)
{
    formatter f = {.machine = m, .format = format, .arguments = arguments, .out = {.machine = m}};
    while (put_literal(&f))
        put_directive(&f);
    machine_check_access(m, format, constant(f.position), USE_READ);
    output_depends_on(&f.out, (byte_range){format, constant(f.position)});
    return f.out;
}

void return_output_size(const output *out)
{
    machine *m = out->machine;
    value size = is_traced(m) ? traced_pin(m, out->size) : out->size;
    value overflows = below(m, constant(INT_MAX), size);
    set_errno_if(m, overflows, EOVERFLOW);
    machine_set_result(m, choose(m, overflows, constant(UINT32_MAX), size));
}
