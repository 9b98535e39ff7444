#include "expr/float_printing.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

/* Where each field of a code starts. Codes are stored in shards, and never change. */
enum { LEFT = 3, PLUS, SPACE, ALTERNATE, ZEROS, WIDTH = 8, PRECISION = 16, PART = 24 };

enum { LONGEST_TEXT = DBL_MAX_10_EXP + UINT8_MAX + 8 };

void float_directive_spell(float_directive d, bool is_long, char format[FLOAT_FORMAT_BYTES])
{
    char precision[16] = "";
    if (d.precision >= 0)
        snprintf(precision, sizeof precision, ".%d", d.precision);
    snprintf(format, FLOAT_FORMAT_BYTES, "%%%s%s%s%s%s%.0d%s%s%c", d.left ? "-" : "",
             d.plus ? "+" : "", d.space ? " " : "", d.alternate ? "#" : "", d.zeros ? "0" : "",
             d.width, precision, is_long ? "L" : "", d.conversion);
}

uint64_t printed_part_code(float_directive d, unsigned part)
{
    return strcspn(FLOAT_CONVERSIONS, (char[]){d.conversion, '\0'}) | (unsigned)d.left << LEFT |
           (unsigned)d.plus << PLUS | (unsigned)d.space << SPACE |
           (unsigned)d.alternate << ALTERNATE | (unsigned)d.zeros << ZEROS |
           (unsigned)d.width << WIDTH | (unsigned)(d.precision + 1) << PRECISION | part << PART;
}

/* Every word is a code, since one may come from a damaged file. */
static float_directive directive_of(uint64_t code)
{
    return (float_directive){.conversion = FLOAT_CONVERSIONS[code % (1 << LEFT)],
                             .left = code >> LEFT & 1,
                             .plus = code >> PLUS & 1,
                             .space = code >> SPACE & 1,
                             .alternate = code >> ALTERNATE & 1,
                             .zeros = code >> ZEROS & 1,
                             .width = (uint8_t)(code >> WIDTH),
                             .precision = (uint8_t)(code >> PRECISION) - 1};
}

uint64_t printed_part(uint64_t bits, uint64_t code)
{
    char format[FLOAT_FORMAT_BYTES], text[LONGEST_TEXT];
    double number;
    memcpy(&number, &bits, sizeof number);
    float_directive_spell(directive_of(code), false, format);
    int length = snprintf(text, sizeof text, format, number), part = (uint8_t)(code >> PART);
    if (part == 0)
        return (uint64_t)length;
    uint64_t word = 0;
    for (int i = 8 * part - 1; i >= 8 * (part - 1); i--)
        word = word << 8 | (i < length && i < LONGEST_TEXT ? (uint8_t)text[i] : 0);
    return word;
}
