/* The functions that measure strings and search in them. None forks, except on the length of a
 * symbolic needle. */
#include "native/libc/callers.h"
#include "native/libc/characters.h"
#include "native/libc/leap.h"
#include "native/libc/scan.h"
#include "native/libc/tables.h"

static void measure(machine *m, unsigned unit, value limit)
{
    machine_set_result(m, string_length(m, machine_argument(m, 0), unit, limit));
}

static void model_strlen(machine *m) { measure(m, NARROW, NO_LIMIT); }
static void model_wcslen(machine *m) { measure(m, WIDE, NO_LIMIT); }
static void model_strnlen(machine *m) { measure(m, NARROW, machine_argument(m, 1)); }
static void model_wcsnlen(machine *m) { measure(m, WIDE, machine_argument(m, 1)); }

typedef enum { ZERO_IS_DATA, ZERO_FAILS, ZERO_MATCHES } zero_meaning;

static void return_place(machine *m, value found, value start, value index)
{
    machine_set_result(m, choose(m, found, sum(m, start, index), constant(0)));
}

static void find_first(machine *m, unsigned unit, value limit, zero_meaning zero)
{
    unsigned width = 8 * unit;
    value start = machine_argument(m, 0), wanted = low_bits(m, machine_argument(m, 1), width);
    const value stops[] = {wanted, constant(0)};
    landing end;
    if (unit == NARROW &&
        leap_forward(m, &start, 1, limit, stops, 1 + (zero != ZERO_IS_DATA), &end)) {
        value is_wanted = zero == ZERO_FAILS ? equal(m, 8, end.bytes[0], wanted) : constant(true);
        return_place(m, both(m, end.stopped, is_wanted), start, end.index);
        return;
    }
    scan s = scan_start(m, unit);
    scan_skip(&s, &start, 1, limit, stops, 1 + (zero != ZERO_IS_DATA));
    for (; scan_goes_on_below(&s, limit, constant(0)); s.index++) {
        value read = scan_read(&s, start), here = plus(m, start, s.index * unit);
        scan_stop_if(&s, equal(m, width, read, wanted), here);
        if (zero != ZERO_IS_DATA)
            scan_stop_if(&s, equals(m, width, read, 0), zero == ZERO_MATCHES ? here : constant(0));
    }
    scan_check_span(&s, start);
    machine_set_result(m, scan_result(&s));
}

/* This is how fgets() and getline() find the end of a line. A path for each place keeps the
 * stream's pointers constant, and else every later byte of it would be a choice among all the
 * others. */
static void model_memchr(machine *m)
{
    find_first(m, NARROW, machine_argument(m, 2), ZERO_IS_DATA);
    value found = machine_result(m), start = machine_argument(m, 0);
    if (is_constant(found) || !is_called_by_glibc(m))
        return;
    bool is_absent = machine_branch(m, is_zero(m, found));
    machine_set_result(
        m, is_absent ? constant(0)
                     : plus(m, start, machine_enumerate(m, untagged(difference(m, found, start)))));
}

static void model_wmemchr(machine *m) { find_first(m, WIDE, machine_argument(m, 2), ZERO_IS_DATA); }
static void model_rawmemchr(machine *m) { find_first(m, NARROW, NO_LIMIT, ZERO_IS_DATA); }
static void model_strchr(machine *m) { find_first(m, NARROW, NO_LIMIT, ZERO_FAILS); }
static void model_wcschr(machine *m) { find_first(m, WIDE, NO_LIMIT, ZERO_FAILS); }
static void model_strchrnul(machine *m) { find_first(m, NARROW, NO_LIMIT, ZERO_MATCHES); }

static void find_last(machine *m, unsigned unit, value limit, bool terminated)
{
    unsigned width = 8 * unit;
    value start = machine_argument(m, 0), wanted = low_bits(m, machine_argument(m, 1), width);
    landing end;
    if (unit == NARROW && terminated &&
        leap_forward(m, &start, 1, limit, (value[]){constant(0)}, 1, &end)) {
        limit = plus(m, end.index, 1);
        terminated = false;
    }
    if (unit == NARROW && !terminated && leap_backward(m, start, limit, wanted, &end)) {
        return_place(m, end.stopped, start, end.index);
        return;
    }
    value found = constant(0);
    scan s = scan_start(m, unit);
    for (; scan_goes_on_below(&s, limit, found); s.index++) {
        value read = scan_read(&s, start);
        found = choose(m, equal(m, width, read, wanted), plus(m, start, s.index * unit), found);
        if (terminated)
            scan_stop_if(&s, equals(m, width, read, 0), found);
    }
    scan_check_span(&s, start);
    machine_set_result(m, scan_result(&s));
}

static void model_strrchr(machine *m) { find_last(m, NARROW, NO_LIMIT, true); }
static void model_wcsrchr(machine *m) { find_last(m, WIDE, NO_LIMIT, true); }

static void model_memrchr(machine *m)
{
    value size = machine_argument(m, 2);
    machine_check_access(m, machine_argument(m, 0), size, USE_READ);
    find_last(m, NARROW, size, false);
}

typedef struct {
    value address, size;
    bool terminated, folded;
} haystack;

static value fold_if(machine *m, bool folded, value byte)
{
    return folded ? map_character(m, lower_case_table(m), byte) : byte;
}

/* The haystack is read once, up to the end of the first match. `matched[n]` is the condition that
 * it so far ends with the first n bytes of the needle. */
static value find_needle(machine *m, haystack in, value needle, value needle_size)
{
    size_t size = machine_enumerate(m, needle_size);
    if (size == 0)
        return in.address;
    value *wanted = machine_scratch(m, size * sizeof *wanted);
    value *matched = machine_scratch(m, (size + 1) * sizeof *matched);
    matched[0] = constant(true);
    for (size_t i = 0; i < size; i++) {
        wanted[i] = fold_if(m, in.folded, machine_load(m, plus(m, needle, i), 1));
        matched[i + 1] = constant(false);
    }
    size_t longest = 0; /* no longer match is possible */
    scan s = scan_start(m, NARROW);
    for (; scan_goes_on_below(&s, in.size, constant(0)); s.index++) {
        value byte = scan_read(&s, in.address), folded = fold_if(m, in.folded, byte);
        if (in.terminated)
            scan_stop_if(&s, equals(m, 8, byte, 0), constant(0));
        longest += longest < size;
        for (size_t n = longest; n > 0; n--)
            matched[n] = both(m, matched[n - 1], equal(m, 8, folded, wanted[n - 1]));
        while (is_false(matched[longest]))
            longest--;
        scan_stop_if(&s, matched[size], plus(m, in.address, s.index + 1 - size));
    }
    scan_check_span(&s, in.address);
    return scan_result(&s);
}

static void find_string(machine *m, bool folded)
{
    haystack in = {machine_argument(m, 0), NO_LIMIT, true, folded};
    value needle = machine_argument(m, 1);
    machine_set_result(m, find_needle(m, in, needle, string_length(m, needle, NARROW, NO_LIMIT)));
}

static void model_strstr(machine *m) { find_string(m, false); }
static void model_strcasestr(machine *m) { find_string(m, true); }

static void model_memmem(machine *m)
{
    haystack in = {machine_argument(m, 0), machine_argument(m, 1), false, false};
    value needle = machine_argument(m, 2), needle_size = machine_argument(m, 3);
    machine_check_access(m, in.address, in.size, USE_READ);
    machine_check_access(m, needle, needle_size, USE_READ);
    bool too_long = machine_branch(m, below(m, in.size, needle_size));
    machine_set_result(m, too_long ? constant(0) : find_needle(m, in, needle, needle_size));
}

static value span_of_arguments(machine *m, bool inside)
{
    return string_span(m, machine_argument(m, 0), machine_argument(m, 1), inside);
}

static void model_strspn(machine *m) { machine_set_result(m, span_of_arguments(m, true)); }
static void model_strcspn(machine *m) { machine_set_result(m, span_of_arguments(m, false)); }

static void model_strpbrk(machine *m)
{
    value stop = sum(m, machine_argument(m, 0), span_of_arguments(m, false));
    value at_end = equals(m, 8, machine_load(m, stop, 1), 0);
    machine_set_result(m, choose(m, at_end, constant(0), stop));
}

const model_entry search_models[] = {
    MODEL("strlen", model_strlen),         MODEL("wcslen", model_wcslen),
    MODEL("strnlen", model_strnlen),       MODEL("wcsnlen", model_wcsnlen),
    MODEL("memchr", model_memchr),         MODEL("wmemchr", model_wmemchr),
    MODEL("rawmemchr", model_rawmemchr),   MODEL("strchr", model_strchr),
    MODEL("index", model_strchr),          MODEL("wcschr", model_wcschr),
    MODEL("strchrnul", model_strchrnul),   MODEL("strrchr", model_strrchr),
    MODEL("rindex", model_strrchr),        MODEL("wcsrchr", model_wcsrchr),
    MODEL("memrchr", model_memrchr),       MODEL("strstr", model_strstr),
    MODEL("strcasestr", model_strcasestr), MODEL("memmem", model_memmem),
    MODEL("strspn", model_strspn),         MODEL("strcspn", model_strcspn),
    MODEL("strpbrk", model_strpbrk),       END_OF_MODELS,
};
