/* Walks along memory until a condition holds, without forking: the result is one term over every
 * place where the walk may stop, and each unit is read only for the inputs that get that far.
 *
 *     for (scan s = scan_start(m, 1); scan_goes_on(&s); s.index++)
 *         scan_stop_if(&s, equals(m, 8, scan_read(&s, text), 0), constant(s.index));
 */
#ifndef NATIVE_LIBC_SCAN_H
#define NATIVE_LIBC_SCAN_H

#include "native/libc/call.h"

enum { NARROW = 1, WIDE = 4 }; /* the sizes of char and wchar_t */

#define NO_LIMIT constant(UINT64_MAX)

typedef struct {
    value condition, result;
    uint64_t units_read;
} scan_stop;

typedef struct {
    machine *machine;
    unsigned unit; /* in bytes */
    uint64_t index, units_read;
    value going;        /* the condition that it has not stopped */
    unsigned undecided; /* steps that only some inputs took */
    scan_stop *stops;   /* the first that holds is the one that counts */
    size_t stop_count;
    scan_stop last; /* holds when none of those does */
} scan;

scan scan_start(machine *m, unsigned unit);
bool scan_goes_on(scan *s);

/* The same, but it first stops with `result` where the index has reached `limit`. */
bool scan_goes_on_below(scan *s, value limit, value result);

/* For a scan of bytes that has just started, along one string or two. Passes quickly over the
 * places below `limit` where they have one and the same constant, which is none of the constant
 * `stops`. */
void scan_skip(scan *s, const value *starts, size_t count, value limit, const value *stops,
               size_t stop_count);

value scan_read(scan *s, value start); /* the unit at the index */
void scan_stop_if(scan *s, value condition, value result);

/* These are for a scan that has ended. Results are 64 bits wide. */
value scan_result(const scan *s);

/* Checks all that was read from `start` as one access. A pointer into the stack or a global may
 * have no tag, and then only an access that crosses its object's edge is seen to be wrong. */
void scan_check_span(const scan *s, value start);

/* As strnlen(), in units. */
value string_length(machine *m, value string, unsigned unit, value limit);

/* As strspn(), or else strcspn(). */
value string_span(machine *m, value string, value set, bool inside);

#endif
