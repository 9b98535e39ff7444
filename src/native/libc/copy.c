/* The functions that copy and fill blocks and strings. A fortified form takes the size of its
 * target as one more argument. */
#include "native/libc/callers.h"
#include "native/libc/members.h"
#include "native/libc/overlap.h"
#include "native/libc/scan.h"
#include "native/libc/tables.h"

static void model_memmove(machine *m)
{
    value to = machine_argument(m, 0);
    machine_copy(m, to, machine_argument(m, 1), machine_argument(m, 2));
    doubt_bytes_in_member(m, to, machine_argument(m, 2));
    machine_set_result(m, to);
}

static void check_apart(machine *m, byte_range written, byte_range read)
{
    check_no_overlap(m, ranges_overlap(m, written, read));
}

/* Compilers assign a structure to itself with memcpy(p, p, n), so that is no overlap. */
static void model_memcpy(machine *m)
{
    value to = machine_argument(m, 0), from = machine_argument(m, 1), size = machine_argument(m, 2);
    model_memmove(m);
    value overlaps = ranges_overlap(m, (byte_range){to, size}, (byte_range){from, size});
    if (is_false(overlaps))
        return;
    overlaps = both(m, overlaps, negated(m, equal(m, 64, to, from)));
    /* glibc gives memcpy and memmove one address, so a pointer to it may mean either. */
    if (is_called_by_name(m))
        check_no_overlap(m, overlaps);
    else if (machine_may(m, overlaps))
        path_note_assumption(m->path, "an overlapping copy through a function pointer is memmove");
}

static void model_memmove_or_alias(machine *m)
{
    if (is_called_by_name(m))
        model_memmove(m);
    else
        model_memcpy(m);
}

static void model_mempcpy(machine *m)
{
    value end = sum(m, machine_argument(m, 0), machine_argument(m, 2));
    model_memcpy(m);
    machine_set_result(m, end);
}

static void model_memset(machine *m)
{
    value to = machine_argument(m, 0);
    machine_fill(m, to, low_bits(m, machine_argument(m, 1), 8), machine_argument(m, 2));
    doubt_bytes_in_member(m, to, machine_argument(m, 2));
    machine_set_result(m, to);
}

static void model_bzero(machine *m)
{
    machine_fill(m, machine_argument(m, 0), constant(0), machine_argument(m, 1));
}

static void model_wmemset(machine *m)
{
    value to = machine_argument(m, 0), unit = int_argument(m, 1), count = machine_argument(m, 2);
    machine_check_access(m, to, saturated_product(m, count, constant(WIDE)), USE_WRITE);
    for (uint64_t i = 0; !machine_branch(m, equals(m, 64, count, i)); i++) {
        take_step(m);
        machine_store(m, plus(m, to, i * WIDE), WIDE, unit);
    }
    machine_set_result(m, to);
}

static void model_memccpy(machine *m)
{
    value to = machine_argument(m, 0), from = machine_argument(m, 1);
    value last = low_bits(m, machine_argument(m, 2), 8), size = machine_argument(m, 3);
    scan s = scan_start(m, NARROW);
    for (; scan_goes_on_below(&s, size, constant(0)); s.index++)
        scan_stop_if(&s, equal(m, 8, scan_read(&s, from), last), constant(s.index + 1));
    value through_last = scan_result(&s), missing = is_zero(m, through_last);
    value count = choose(m, missing, size, through_last);
    machine_copy(m, to, from, count);
    check_apart(m, (byte_range){to, count}, (byte_range){from, count});
    machine_set_result(m, choose(m, missing, constant(0), sum(m, to, through_last)));
}

/* Returns the address of the copy's terminator. */
static value copy_string(machine *m, unsigned unit, value room)
{
    value to = machine_argument(m, 0), from = machine_argument(m, 1);
    value bytes = times(m, string_length(m, from, unit, NO_LIMIT), unit);
    value size = plus(m, bytes, unit);
    check_fortified(m, size, room);
    machine_copy(m, to, from, size);
    check_string_in_member(m, to, size);
    check_apart(m, (byte_range){to, size}, (byte_range){from, size});
    machine_set_result(m, to);
    return sum(m, to, bytes);
}

static void model_strcpy(machine *m) { copy_string(m, NARROW, NO_LIMIT); }
static void model_wcscpy(machine *m) { copy_string(m, WIDE, NO_LIMIT); }
static void model_wcpcpy(machine *m) { machine_set_result(m, copy_string(m, WIDE, NO_LIMIT)); }
static void model_strcpy_chk(machine *m) { copy_string(m, NARROW, machine_argument(m, 2)); }
static void model_stpcpy(machine *m) { machine_set_result(m, copy_string(m, NARROW, NO_LIMIT)); }

static void model_stpcpy_chk(machine *m)
{
    machine_set_result(m, copy_string(m, NARROW, machine_argument(m, 2)));
}

/* Returns the address of the padding. */
static value copy_padded(machine *m, unsigned unit)
{
    value to = machine_argument(m, 0), from = machine_argument(m, 1),
          limit = machine_argument(m, 2);
    value size = unit == NARROW ? limit : saturated_product(m, limit, constant(unit));
    value bytes = times(m, string_length(m, from, unit, limit), unit), padding = sum(m, to, bytes);
    machine_check_access(m, to, size, USE_WRITE);
    check_string_in_member(m, to, size);
    check_apart(m, (byte_range){to, size},
                (byte_range){from, smaller(m, plus(m, bytes, unit), size)});
    machine_copy(m, to, from, bytes);
    machine_fill(m, padding, constant(0), difference(m, size, bytes));
    machine_set_result(m, to);
    return padding;
}

static void model_strncpy(machine *m) { copy_padded(m, NARROW); }
static void model_wcsncpy(machine *m) { copy_padded(m, WIDE); }
static void model_stpncpy(machine *m) { machine_set_result(m, copy_padded(m, NARROW)); }
static void model_wcpncpy(machine *m) { machine_set_result(m, copy_padded(m, WIDE)); }

/* `limit` and `room` are in units. */
static void append(machine *m, unsigned unit, value limit, value room)
{
    value to = machine_argument(m, 0), from = machine_argument(m, 1);
    value kept = string_length(m, to, unit, NO_LIMIT);
    value added = string_length(m, from, unit, limit), total = sum(m, kept, added);
    value size = times(m, plus(m, total, 1), unit);
    check_fortified(m, plus(m, total, 1), room);
    machine_check_access(m, to, size, USE_WRITE);
    check_string_in_member(m, to, size);
    value read = choose(m, is_zero(m, added), constant(0), smaller(m, plus(m, added, 1), limit));
    check_apart(m, (byte_range){to, size}, (byte_range){from, times(m, read, unit)});
    machine_copy(m, sum(m, to, times(m, kept, unit)), from, times(m, added, unit));
    machine_store(m, sum(m, to, times(m, total, unit)), unit, constant(0));
    machine_set_result(m, to);
}

static void model_strcat(machine *m) { append(m, NARROW, NO_LIMIT, NO_LIMIT); }
static void model_wcscat(machine *m) { append(m, WIDE, NO_LIMIT, NO_LIMIT); }
static void model_wcsncat(machine *m) { append(m, WIDE, machine_argument(m, 2), NO_LIMIT); }
static void model_strcat_chk(machine *m) { append(m, NARROW, NO_LIMIT, machine_argument(m, 2)); }
static void model_strncat(machine *m) { append(m, NARROW, machine_argument(m, 2), NO_LIMIT); }

static void model_strncat_chk(machine *m)
{
    append(m, NARROW, machine_argument(m, 2), machine_argument(m, 3));
}

/* Defines the fortified form of a function whose last argument is the size that it writes. */
#define FORTIFIED(model, size_index)                                                               \
    static void model##_chk(machine *m)                                                            \
    {                                                                                              \
        check_fortified(m, machine_argument(m, size_index),                                        \
                        machine_argument(m, (size_index) + 1));                                    \
        model(m);                                                                                  \
    }

FORTIFIED(model_memcpy, 2)
FORTIFIED(model_memmove, 2)
FORTIFIED(model_mempcpy, 2)
FORTIFIED(model_memset, 2)
FORTIFIED(model_wmemset, 2)
FORTIFIED(model_bzero, 1)
FORTIFIED(model_strncpy, 2)
FORTIFIED(model_stpncpy, 2)

const model_entry copy_models[] = {
    MODEL("memcpy", model_memcpy),
    MODEL("memmove", model_memmove_or_alias),
    MODEL("mempcpy", model_mempcpy),
    MODEL("memccpy", model_memccpy),
    MODEL("memset", model_memset),
    MODEL("wmemset", model_wmemset),
    MODEL("bzero", model_bzero),
    MODEL("explicit_bzero", model_bzero),
    MODEL("strcpy", model_strcpy),
    MODEL("wcscpy", model_wcscpy),
    MODEL("wcpcpy", model_wcpcpy),
    MODEL("wcsncpy", model_wcsncpy),
    MODEL("wcpncpy", model_wcpncpy),
    MODEL("wcscat", model_wcscat),
    MODEL("wcsncat", model_wcsncat),
    MODEL("stpcpy", model_stpcpy),
    MODEL("strncpy", model_strncpy),
    MODEL("stpncpy", model_stpncpy),
    MODEL("strcat", model_strcat),
    MODEL("strncat", model_strncat),
    MODEL("__memcpy_chk", model_memcpy_chk),
    MODEL("__memmove_chk", model_memmove_chk),
    MODEL("__mempcpy_chk", model_mempcpy_chk),
    MODEL("__memset_chk", model_memset_chk),
    MODEL("__wmemset_chk", model_wmemset_chk),
    MODEL("__explicit_bzero_chk", model_bzero_chk),
    MODEL("__strcpy_chk", model_strcpy_chk),
    MODEL("__stpcpy_chk", model_stpcpy_chk),
    MODEL("__strncpy_chk", model_strncpy_chk),
    MODEL("__stpncpy_chk", model_stpncpy_chk),
    MODEL("__strcat_chk", model_strcat_chk),
    MODEL("__strncat_chk", model_strncat_chk),
    MODEL("__asan_memcpy", model_memcpy),
    MODEL("__asan_memmove", model_memmove),
    MODEL("__asan_memset", model_memset),
    END_OF_MODELS,
};
