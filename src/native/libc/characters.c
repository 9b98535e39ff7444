/* The functions of ctype.h. Its macros index glibc's own tables, which need no model. */
#include "native/libc/characters.h"

#include <limits.h>

#include "native/libc/locales.h"
#include "native/libc/tables.h"

value in_class(machine *m, unsigned mask, value byte)
{
    const unsigned short *classes = locale_table(m, __ctype_b_loc(), sizeof *classes);
    if (is_constant(byte))
        return constant((classes[byte.bits] & mask) != 0);
    value inside = constant(false);
    for (unsigned first = 0, last = 0; first <= UCHAR_MAX; first = ++last) {
        if (!(classes[first] & mask))
            continue;
        while (last < UCHAR_MAX && classes[last + 1] & mask)
            last++;
        inside = either(m, inside, between(m, 8, byte, first, last));
    }
    return inside;
}

const int32_t *lower_case_table(machine *m)
{
    return locale_table(m, __ctype_tolower_loc(), sizeof(int32_t));
}

value map_character(machine *m, const int32_t *table, value byte)
{
    if (is_constant(byte))
        return constant((uint8_t)table[byte.bits]);
    value mapped = byte;
    for (int first = 0, last = 0; first <= UCHAR_MAX; first = ++last) {
        int shift = table[first] - first;
        if (shift == 0)
            continue;
        while (last < UCHAR_MAX && table[last + 1] == last + 1 + shift)
            last++;
        value shifted = value_binary(m->pool, OP_ADD, 8, byte, constant((uint8_t)shift));
        mapped = value_ite(m->pool, 8, between(m, 8, byte, first, last), shifted, mapped);
    }
    return mapped;
}

value is_letter(machine *m, value byte, char letter)
{
    return equals(m, 8, value_binary(m->pool, OP_OR, 8, byte, constant('a' - 'A')), letter);
}

/* glibc's tables also cover the negative values of a char; each but EOF stands for its byte. */
static value in_table(machine *m, value character)
{
    value index = value_binary(m->pool, OP_SUB, 32, character, constant((uint32_t)SCHAR_MIN));
    return between(m, 32, index, 0, UCHAR_MAX - SCHAR_MIN);
}

static value is_eof(machine *m, value character) { return equals(m, 32, character, UINT32_MAX); }

static void classify(machine *m, unsigned mask)
{
    value character = int_argument(m, 0);
    machine_check(m, FAULT_OUT_OF_BOUNDS_READ, negated(m, in_table(m, character)),
                  "a function of ctype.h was given a number that is not a character");
    value inside =
        both(m, negated(m, is_eof(m, character)), in_class(m, mask, low_bits(m, character, 8)));
    machine_set_result(m, choose(m, inside, constant(mask), constant(0)));
}

static void change_case(machine *m, const int32_t *table)
{
    value character = int_argument(m, 0);
    value mapped = widened(m, map_character(m, table, low_bits(m, character, 8)));
    value changes = both(m, in_table(m, character), negated(m, is_eof(m, character)));
    machine_set_result(m, choose(m, changes, mapped, widened(m, character)));
}

static void model_isalnum(machine *m) { classify(m, _ISalnum); }
static void model_isalpha(machine *m) { classify(m, _ISalpha); }
static void model_isblank(machine *m) { classify(m, _ISblank); }
static void model_iscntrl(machine *m) { classify(m, _IScntrl); }
static void model_isdigit(machine *m) { classify(m, _ISdigit); }
static void model_isgraph(machine *m) { classify(m, _ISgraph); }
static void model_islower(machine *m) { classify(m, _ISlower); }
static void model_isprint(machine *m) { classify(m, _ISprint); }
static void model_ispunct(machine *m) { classify(m, _ISpunct); }
static void model_isspace(machine *m) { classify(m, _ISspace); }
static void model_isupper(machine *m) { classify(m, _ISupper); }
static void model_isxdigit(machine *m) { classify(m, _ISxdigit); }
static void model_tolower(machine *m) { change_case(m, lower_case_table(m)); }
static void model_toupper(machine *m)
{
    change_case(m, locale_table(m, __ctype_toupper_loc(), sizeof(int32_t)));
}

const model_entry character_models[] = {
    MODEL("isalnum", model_isalnum),
    MODEL("isalpha", model_isalpha),
    MODEL("isblank", model_isblank),
    MODEL("iscntrl", model_iscntrl),
    MODEL("isdigit", model_isdigit),
    MODEL("isgraph", model_isgraph),
    MODEL("islower", model_islower),
    MODEL("isprint", model_isprint),
    MODEL("ispunct", model_ispunct),
    MODEL("isspace", model_isspace),
    MODEL("isupper", model_isupper),
    MODEL("isxdigit", model_isxdigit),
    MODEL("tolower", model_tolower),
    MODEL("toupper", model_toupper),
    END_OF_MODELS,
};
