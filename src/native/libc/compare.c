/* Comparisons of blocks and strings. As in glibc, a narrow one gives the difference of the first
 * bytes that differ. A wide one gives -1 or 1, where glibc fixes only the sign. */
#include <locale.h>

#include "memory/interval.h"
#include "native/libc/characters.h"
#include "native/libc/leap.h"
#include "native/libc/locales.h"
#include "native/libc/scan.h"
#include "native/libc/tables.h"
#include "native/machine/traced.h"
#include "path/trace.h"

/* How far a traced comparison looks past the first difference. */
enum { LONGEST_MATCH = 128 };

typedef struct {
    unsigned unit;
    bool terminated; /* it compares strings */
    value limit;
    const int32_t *folding; /* a table for map_character(), or NULL */
} comparison;

static value order(machine *m, unsigned unit, value a, value b)
{
    if (unit == WIDE)
        return choose(m, value_binary(m->pool, OP_SLT, 32, a, b), constant(UINT32_MAX),
                      constant(1));
    return widened(m, value_binary(m->pool, OP_SUB, 32, value_zext(m->pool, a, 32),
                                   value_zext(m->pool, b, 32)));
}

static value read_folded(scan *s, value start, const int32_t *folding)
{
    value unit = scan_read(s, start);
    return folding ? map_character(s->machine, folding, unit) : unit;
}

static value unit_at(machine *m, const comparison *how, value start, uint64_t index)
{
    value unit = machine_load(m, plus(m, start, index * how->unit), how->unit);
    return how->folding ? map_character(m, how->folding, unit) : unit;
}

/* If one side is constant and the other is input, a fuzzer can be given the one in the other's
 * place, even where their lengths differ. Returns false if they are not so. */
static bool note_wanted_text(machine *m, const comparison *how, const value sides[2], value equal)
{
    comparison raw = {NARROW, how->terminated, how->limit, NULL};
    bool given = is_constant(unit_at(m, &raw, sides[0], 0));
    value first = unit_at(m, &raw, sides[given], 0);
    uint8_t text[LONGEST_MATCH];
    size_t lengths[2] = {0, 0};
    for (unsigned side = 0; side < 2; side++) {
        uint64_t most = lesser(lesser(how->limit.bits, LONGEST_MATCH), traced_room(m, sides[side]));
        for (size_t *at = &lengths[side]; *at < most; ++*at) {
            value byte = unit_at(m, &raw, sides[side], *at);
            if (side != given && !is_constant(byte))
                return false;
            if (how->terminated && !traced_example(m, byte))
                break;
            if (side != given)
                text[*at] = (uint8_t)byte.bits;
        }
    }
    if (is_constant(first) || !lengths[!given])
        return false;
    trace_mismatch(m->path, value_term(m->pool, equal, 1), first.symbolic, lengths[given], text,
                   lengths[!given]);
    return true;
}

/* Along a fuzzer's seed the result is a constant, and the trace gets one branch on whether the
 * operands are equal, so that a whole keyword is solved for at once. */
static value compare_traced(machine *m, comparison how, value first, value second)
{
    const value sides[2] = {traced_pin(m, first), traced_pin(m, second)};
    how.limit = traced_pin(m, how.limit);
    unsigned width = 8 * how.unit;
    value all_equal = constant(true), result = constant(0);
    for (uint64_t i = 0, end = how.limit.bits; i < end; i++) {
        take_step(m);
        value a = unit_at(m, &how, sides[0], i), b = unit_at(m, &how, sides[1], i);
        uint64_t ours = traced_example(m, a), theirs = traced_example(m, b);
        all_equal = both(m, all_equal, equal(m, width, a, b));
        if (ours != theirs && !result.bits) {
            result = order(m, how.unit, constant(ours), constant(theirs));
            uint64_t room = lesser(traced_room(m, sides[0]), traced_room(m, sides[1]));
            end = lesser(end, lesser(i + LONGEST_MATCH, room / how.unit));
        }
        bool ends = is_constant(a) ? !ours : is_constant(b) ? !theirs : !ours || !theirs;
        if ((how.terminated && ends) || is_false(all_equal))
            break;
    }
    if (!result.bits || how.unit != NARROW || !note_wanted_text(m, &how, sides, all_equal))
        machine_branch(m, all_equal);
    return result;
}

static void compare(machine *m, comparison how)
{
    value first = machine_argument(m, 0), second = machine_argument(m, 1);
    if (is_traced(m)) {
        machine_set_result(m, compare_traced(m, how, first, second));
        return;
    }
    unsigned width = 8 * how.unit;
    landing end;
    if (how.unit == NARROW && !how.folding &&
        leap_forward(m, (value[]){first, second}, 2, how.limit, (value[]){constant(0)},
                     how.terminated, &end)) {
        machine_set_result(
            m, choose(m, end.stopped, order(m, NARROW, end.bytes[0], end.bytes[1]), constant(0)));
        return;
    }
    scan s = scan_start(m, how.unit);
    scan_skip(&s, (value[]){first, second}, 2, how.limit, (value[]){constant(0)}, how.terminated);
    for (; scan_goes_on_below(&s, how.limit, constant(0)); s.index++) {
        value a = read_folded(&s, first, how.folding), b = read_folded(&s, second, how.folding);
        value differ = negated(m, equal(m, width, a, b));
        if (!is_false(differ))
            scan_stop_if(&s, differ, order(m, how.unit, a, b));
        /* They are equal here, so a constant on either side settles it. */
        if (how.terminated)
            scan_stop_if(&s, equals(m, width, is_constant(a) ? a : b, 0), constant(0));
    }
    if (how.terminated) {
        scan_check_span(&s, first);
        scan_check_span(&s, second);
    }
    machine_set_result(m, scan_result(&s));
}

/* Both blocks may be read whole, wherever they first differ. */
static void compare_blocks(machine *m, unsigned unit)
{
    value count = machine_argument(m, 2), size = saturated_product(m, count, constant(unit));
    machine_check_access(m, machine_argument(m, 0), size, USE_READ);
    machine_check_access(m, machine_argument(m, 1), size, USE_READ);
    compare(m, (comparison){unit, false, count, NULL});
}

static void compare_strings(machine *m, unsigned unit, value limit)
{
    compare(m, (comparison){unit, true, limit, NULL});
}

static void compare_folded(machine *m, value limit, const int32_t *folding)
{
    compare(m, (comparison){NARROW, true, limit, folding});
}

static const int32_t *folding_of(machine *m, value locale)
{
    value field = plus(m, locale, offsetof(struct __locale_struct, __ctype_tolower));
    return locale_table_at(m, machine_load(m, field, sizeof(void *)), *__ctype_tolower_loc(),
                           sizeof(int32_t));
}

static void model_memcmp(machine *m) { compare_blocks(m, NARROW); }
static void model_wmemcmp(machine *m) { compare_blocks(m, WIDE); }
static void model_strcmp(machine *m) { compare_strings(m, NARROW, NO_LIMIT); }
static void model_wcscmp(machine *m) { compare_strings(m, WIDE, NO_LIMIT); }
static void model_strncmp(machine *m) { compare_strings(m, NARROW, machine_argument(m, 2)); }
static void model_wcsncmp(machine *m) { compare_strings(m, WIDE, machine_argument(m, 2)); }
static void model_strcasecmp(machine *m) { compare_folded(m, NO_LIMIT, lower_case_table(m)); }

static void model_strncasecmp(machine *m)
{
    compare_folded(m, machine_argument(m, 2), lower_case_table(m));
}

static void model_strcasecmp_l(machine *m)
{
    compare_folded(m, NO_LIMIT, folding_of(m, machine_argument(m, 2)));
}

static void model_strncasecmp_l(machine *m)
{
    compare_folded(m, machine_argument(m, 2), folding_of(m, machine_argument(m, 3)));
}

const model_entry compare_models[] = {
    MODEL("memcmp", model_memcmp),
    MODEL("bcmp", model_memcmp),
    MODEL("__memcmpeq", model_memcmp),
    MODEL("wmemcmp", model_wmemcmp),
    MODEL("strcmp", model_strcmp),
    MODEL("wcscmp", model_wcscmp),
    MODEL("strncmp", model_strncmp),
    MODEL("wcsncmp", model_wcsncmp),
    MODEL("strcasecmp", model_strcasecmp),
    MODEL("strncasecmp", model_strncasecmp),
    MODEL("strcasecmp_l", model_strcasecmp_l),
    MODEL("strncasecmp_l", model_strncasecmp_l),
    END_OF_MODELS,
};
