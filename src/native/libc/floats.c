/* strtod and strtof. Symbolic text is followed through the syntax by branching, so the end pointer
 * is exact. The value needs constants: the digits are enumerated while their combinations are few,
 * and else pinned; the host then converts the text. */
#include <errno.h>
#include <langinfo.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "expr/host_floats.h"
#include "native/libc/characters.h"
#include "native/libc/locales.h"
#include "native/libc/tables.h"
#include "native/one_byte.h"

enum { MOST_SPELLINGS = 100000 }; /* five free digits */

typedef struct {
    machine *machine;
    value text;
    value *spelling; /* the bytes so far, as constants where their value does not matter */
    size_t count;
    size_t accepted; /* how many of them make a number */
    size_t bytes_read;
} reader;

static value peek(reader *r)
{
    if (r->bytes_read <= r->count)
        r->bytes_read = r->count + 1;
    return machine_load(r->machine, plus(r->machine, r->text, r->count), 1);
}

static bool take_if(reader *r, value condition, value spelled)
{
    take_step(r->machine);
    if (!machine_branch(r->machine, condition))
        return false;
    r->spelling = scratch_extend(r->machine, r->spelling, r->count, sizeof *r->spelling);
    r->spelling[r->count++] = spelled;
    return true;
}

static bool take_byte(reader *r, char wanted)
{
    return take_if(r, equals(r->machine, 8, peek(r), (uint8_t)wanted), constant((uint8_t)wanted));
}

/* Letters match in either case. It takes the whole word or nothing. */
static bool take_word(reader *r, const char *word)
{
    size_t start = r->count;
    for (; *word; word++) {
        bool letter = *word >= 'a' && *word <= 'z';
        if (letter ? !take_if(r, is_letter(r->machine, peek(r), *word), constant((uint8_t)*word))
                   : !take_byte(r, *word)) {
            r->count = start;
            return false;
        }
    }
    return true;
}

static bool take_in_class(reader *r, unsigned mask)
{
    value byte = peek(r);
    return take_if(r, in_class(r->machine, mask, byte), mask == _ISspace ? constant(' ') : byte);
}

static bool take_run(reader *r, unsigned mask)
{
    size_t start = r->count;
    while (take_in_class(r, mask))
        continue;
    return r->count > start;
}

static void take_sign(reader *r)
{
    if (!take_byte(r, '-'))
        take_byte(r, '+');
}

static void take_numeral(reader *r, unsigned digits, const char *exponent_letter, bool has_digit)
{
    has_digit |= take_run(r, digits);
    if (take_word(r, nl_langinfo(RADIXCHAR)))
        has_digit |= take_run(r, digits);
    if (!has_digit)
        return;
    r->accepted = r->count;
    if (!take_word(r, exponent_letter))
        return;
    take_sign(r);
    if (take_run(r, _ISdigit))
        r->accepted = r->count;
}

static void take_payload(reader *r)
{
    if (!take_byte(r, '('))
        return;
    for (;;) {
        machine *m = r->machine;
        value byte = peek(r);
        value plain = both(m, in_class(m, _ISalnum, byte), between(m, 8, byte, 0, SCHAR_MAX));
        if (!take_if(r, either(m, plain, equals(m, 8, byte, '_')), byte))
            break;
    }
    if (take_byte(r, ')'))
        r->accepted = r->count;
}

static void take_number(reader *r)
{
    take_run(r, _ISspace);
    take_sign(r);
    if (take_word(r, "inf")) {
        take_word(r, "inity");
        r->accepted = r->count;
    } else if (take_word(r, "nan")) {
        r->accepted = r->count;
        take_payload(r);
    } else if (take_byte(r, '0')) {
        r->accepted = r->count;
        if (take_word(r, "x"))
            take_numeral(r, _ISxdigit, "p", false);
        else
            take_numeral(r, _ISdigit, "e", true);
    } else {
        take_numeral(r, _ISdigit, "e", false);
    }
}

static uint64_t feasible_values(machine *m, value byte)
{
    interval range = machine_range(m, byte);
    uint64_t count = 0;
    for (uint64_t candidate = range.least; candidate <= range.most; candidate++)
        count += machine_may(m, equals(m, 8, byte, candidate));
    return count;
}

static uint64_t values_in_range(machine *m, value byte)
{
    interval range = machine_range(m, byte);
    return range.most - range.least + 1;
}

static bool has_few_spellings(const reader *r, uint64_t (*count_values)(machine *, value))
{
    uint64_t spellings = 1;
    for (size_t i = 0; i < r->accepted && spellings <= MOST_SPELLINGS; i++)
        if (!is_constant(r->spelling[i]))
            spellings *= count_values(r->machine, r->spelling[i]);
    return spellings <= MOST_SPELLINGS;
}

/* As when a number that came from one byte was printed, and is read back. */
static bool is_spelled_by_one_byte(const reader *r)
{
    uint32_t shared = VARIABLES_NONE;
    for (size_t i = 0; i < r->accepted && shared != VARIABLES_MANY; i++) {
        uint32_t own = only_byte_of(r->machine, r->spelling[i]);
        if (own != VARIABLES_NONE)
            shared = shared == VARIABLES_NONE || shared == own ? own : VARIABLES_MANY;
    }
    return shared != VARIABLES_MANY;
}

static char *constant_spelling(const reader *r)
{
    machine *m = r->machine;
    bool few = is_spelled_by_one_byte(r) || has_few_spellings(r, values_in_range) ||
               has_few_spellings(r, feasible_values);
    char *text = machine_scratch(m, r->accepted + 1);
    for (size_t i = 0; i < r->accepted; i++)
        text[i] = (char)(few ? machine_enumerate(m, r->spelling[i])
                             : machine_pin(m, r->spelling[i],
                                           "a floating-point number had too many symbolic digits "
                                           "to enumerate, and they were pinned"));
    text[r->accepted] = '\0';
    return text;
}

static void convert(machine *m, value end_slot, bool single)
{
    require_quiet_host_floats(m);
    require_host_radix(m);
    reader r = {.machine = m, .text = machine_argument(m, 0)};
    take_number(&r);
    machine_check_access(m, r.text, constant(r.bytes_read), USE_READ);
    const char *text = constant_spelling(&r);
    union {
        uint64_t bits;
        float single;
        double full;
    } result = {0};
    int host_error = errno;
    errno = 0;
    fexcept_t host_flags = host_float_flags_begin();
    if (single)
        result.single = strtof(text, NULL);
    else
        result.full = strtod(text, NULL);
    int error = errno;
    errno = host_error;
    cpu_raise_float_flags(m, constant(host_float_flags_end(host_flags)));
    set_errno_if(m, constant(error != 0), error);
    store_unless_null(m, end_slot, sizeof(char *), plus(m, r.text, r.accepted));
    abi_set_float_result(m, constant(result.bits));
}

static void model_strtod(machine *m) { convert(m, machine_argument(m, 1), false); }
static void model_strtof(machine *m) { convert(m, machine_argument(m, 1), true); }
static void model_atof(machine *m) { convert(m, constant(0), false); }

const model_entry float_models[] = {
    MODEL("strtod", model_strtod),
    MODEL("strtof", model_strtof),
    MODEL("atof", model_atof),
    END_OF_MODELS,
};
