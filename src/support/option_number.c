#include "support/option_number.h"

#include <inttypes.h>
#include <string.h>

#include "support/clock.h"

typedef struct {
    const char *spellings; /* the first is the one written; an empty one is for a bare number */
    uint64_t scale;
} unit;

/* Each list descends to a scale of 1. */
static const unit count_units[] = {{"", 1}};
static const unit duration_units[] = {
    {"d|day|days", 86400 * NANOSECONDS_PER_SECOND},
    {"h|hr|hour|hours", 3600 * NANOSECONDS_PER_SECOND},
    {"m|min|mins|minute|minutes", 60 * NANOSECONDS_PER_SECOND},
    {"s||sec|secs|second|seconds", NANOSECONDS_PER_SECOND},
    {"ms", 1000000},
    {"us|\xc2\xb5s", 1000},
    {"ns", 1},
};
static const unit size_units[] = {
    {"T|TB|TiB", UINT64_C(1) << 40},
    {"G|GB|GiB", UINT64_C(1) << 30},
    {"M|MB|MiB", UINT64_C(1) << 20},
    {"K|KB|KiB", UINT64_C(1) << 10},
    {"|B|bytes", 1},
};

static const unit *units_of(option_type type)
{
    return type == OPTION_DURATION ? duration_units
           : type == OPTION_SIZE   ? size_units
                                   : count_units;
}

static const unit *find_unit(option_type type, const char *text, const char *end)
{
    for (const unit *u = units_of(type);; u++) {
        if (keyword_index(text, (size_t)(end - text), u->spellings) >= 0)
            return u;
        if (u->scale == 1)
            return NULL;
    }
}

static unsigned digit_value(char c)
{
    if (is_digit(c))
        return (unsigned)(c - '0');
    return is_letter(c) ? (unsigned)(to_lower(c) - 'a' + 10) : UINT8_MAX;
}

/* Returns the end of the digits, between which '_' may stand; NULL on overflow. */
static const char *read_digits(const char *text, const char *end, unsigned base, uint64_t *number)
{
    *number = 0;
    for (const char *start = text; text < end; text++) {
        if (*text == '_' && text > start && text + 1 < end && digit_value(text[1]) < base)
            continue;
        unsigned digit = digit_value(*text);
        if (digit >= base)
            break;
        if (*number > (UINT64_MAX - digit) / base)
            return NULL;
        *number = *number * base + digit;
    }
    return text;
}

/* Working from the last digit keeps every step below ten times the scale. */
static uint64_t scaled_fraction(const char *digits, const char *end, uint64_t scale)
{
    uint64_t fraction = 0;
    while (end > digits)
        fraction = (fraction + digit_value(*--end) * scale) / 10;
    return fraction;
}

bool option_number_parse(option_type type, const char *text, size_t length, uint64_t *number)
{
    const char *end = text + length;
    if (type == OPTION_COUNT && length > 2 && spells(text, 2, "0x"))
        return read_digits(text + 2, end, 16, number) == end;

    uint64_t whole;
    const char *whole_end = read_digits(text, end, 10, &whole);
    if (!whole_end)
        return false;
    const char *fraction = whole_end, *fraction_end = whole_end;
    if (type != OPTION_COUNT && whole_end < end && *whole_end == '.')
        for (fraction_end = ++fraction; fraction_end < end && is_digit(*fraction_end);)
            fraction_end++;
    if (whole_end == text && fraction_end == fraction)
        return false;

    const char *unit_name = skip_blanks(fraction_end);
    const unit *u = find_unit(type, unit_name < end ? unit_name : end, end);
    if (!u)
        return false;
    uint64_t rest = scaled_fraction(fraction, fraction_end, u->scale);
    *number = whole * u->scale + rest;
    return whole <= (UINT64_MAX - rest) / u->scale;
}

void option_number_write(writer *w, option_type type, uint64_t number)
{
    const unit *u = units_of(type);
    while (number % u->scale)
        u++;
    write_format(w, "%" PRIu64, number / u->scale);
    write_bytes(w, u->spellings, strcspn(u->spellings, "|"));
}
