#include "native/libc/scan.h"

#include "memory/interval.h"
#include "native/libc/leap.h"
#include "native/machine/traced.h"

/* Unwritten memory of a symbolic size has no last byte, and each step costs a query. */
enum { MOST_UNDECIDED_STEPS = 4096 };

scan scan_start(machine *m, unsigned unit)
{
    return (scan){.machine = m, .unit = unit, .going = constant(true)};
}

bool scan_goes_on(scan *s)
{
    machine *m = s->machine;
    take_step(m);
    if (is_constant(s->going))
        return s->going.bits;
    if (!machine_may(m, s->going))
        return false;
    if (++s->undecided <= MOST_UNDECIDED_STEPS)
        return true;
    machine_note_gap(m, "a string or block of symbolic length was followed for only 4096 units");
    machine_assume(m, negated(m, s->going));
    return false;
}

bool scan_goes_on_below(scan *s, value limit, value result)
{
    if (is_traced(s->machine))
        limit = traced_pin(s->machine, limit);
    scan_stop_if(s, equals(s->machine, 64, limit, s->index), result);
    return scan_goes_on(s);
}

enum { PIECE_BYTES = 32 };

static bool is_among(uint8_t byte, const value *stops, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_constant(stops[i]) || stops[i].bits == byte)
            return true;
    return false;
}

/* How many bytes from the index on are equal constants, up to a piece's worth. */
static size_t count_equal(scan *s, const value *starts, size_t count, uint64_t limit,
                          uint8_t piece[PIECE_BYTES])
{
    machine *m = s->machine;
    size_t most = lesser(limit - s->index, PIECE_BYTES), equal_count = 0;
    most = machine_known_bytes(m, plus(m, starts[0], s->index), most, piece);
    if (count == 1)
        return most;
    uint8_t other[PIECE_BYTES];
    most = machine_known_bytes(m, plus(m, starts[1], s->index), most, other);
    while (equal_count < most && piece[equal_count] == other[equal_count])
        equal_count++;
    return equal_count;
}

void scan_skip(scan *s, const value *starts, size_t count, value limit, const value *stops,
               size_t stop_count)
{
    for (bool goes_on = s->unit == NARROW && is_constant(limit); goes_on;) {
        uint8_t piece[PIECE_BYTES];
        size_t known = count_equal(s, starts, count, limit.bits, piece), passed = 0;
        while (passed < known && !is_among(piece[passed], stops, stop_count))
            passed++;
        take_steps(s->machine, passed);
        s->units_read = s->index += passed;
        goes_on = passed > 0 && passed == known;
    }
}

value scan_read(scan *s, value start)
{
    machine *m = s->machine;
    value address = plus(m, start, s->index * s->unit);
    s->units_read = s->index + 1;
    return is_true(s->going) ? machine_load(m, address, s->unit)
                             : machine_load_if(m, s->going, address, s->unit);
}

void scan_stop_if(scan *s, value condition, value result)
{
    /* Along a fuzzer's seed, each place where it might stop is a branch, and lengths are constant.
     */
    if (is_traced(s->machine) && !is_false(s->going))
        condition = constant(machine_branch(s->machine, condition));
    if (is_false(condition) || is_false(s->going))
        return;
    machine *m = s->machine;
    if (!is_false(s->last.condition)) {
        s->stops = scratch_extend(m, s->stops, s->stop_count, sizeof *s->stops);
        s->stops[s->stop_count++] = s->last;
    }
    s->last = (scan_stop){condition, result, s->units_read};
    s->going = both(m, s->going, negated(m, condition));
}

value scan_result(const scan *s)
{
    value result = s->last.result;
    for (size_t i = s->stop_count; i-- > 0;)
        result = choose(s->machine, s->stops[i].condition, s->stops[i].result, result);
    return result;
}

void scan_check_span(const scan *s, value start)
{
    if (start.tag != TERM_NONE)
        return;
    value size = constant(s->last.units_read * s->unit);
    for (size_t i = s->stop_count; i-- > 0;) {
        const scan_stop *stop = &s->stops[i];
        size = choose(s->machine, stop->condition, constant(stop->units_read * s->unit), size);
    }
    machine_check_access(s->machine, start, size, USE_READ);
}

value string_length(machine *m, value string, unsigned unit, value limit)
{
    landing end;
    if (unit == NARROW && leap_forward(m, &string, 1, limit, (value[]){constant(0)}, 1, &end))
        return end.index;
    scan s = scan_start(m, unit);
    scan_skip(&s, &string, 1, limit, (value[]){constant(0)}, 1);
    for (; scan_goes_on_below(&s, limit, constant(s.index)); s.index++)
        scan_stop_if(&s, equals(m, 8 * unit, scan_read(&s, string), 0), constant(s.index));
    scan_check_span(&s, string);
    return scan_result(&s);
}

typedef struct {
    value byte, present;
} member;

static size_t read_members(machine *m, value set, member **members)
{
    size_t count = 0;
    scan s = scan_start(m, NARROW);
    for (; scan_goes_on(&s); s.index++) {
        value byte = scan_read(&s, set);
        scan_stop_if(&s, equals(m, 8, byte, 0), constant(0));
        *members = scratch_extend(m, *members, count, sizeof **members);
        (*members)[count++] = (member){byte, s.going};
    }
    scan_check_span(&s, set);
    return count;
}

static bool leap_to_member(machine *m, value string, const member *members, size_t count,
                           landing *end)
{
    value *stops = machine_scratch(m, (count + 1) * sizeof *stops);
    for (size_t i = 0; i < count; i++)
        stops[i] = value_ite(m->pool, 8, members[i].present, members[i].byte, constant(0));
    /* The set's terminator is among them. */
    return leap_forward(m, &string, 1, NO_LIMIT, stops, count, end);
}

value string_span(machine *m, value string, value set, bool inside)
{
    member *members = NULL;
    size_t count = read_members(m, set, &members);
    landing end;
    if (!inside && leap_to_member(m, string, members, count, &end))
        return end.index;
    scan s = scan_start(m, NARROW);
    for (; scan_goes_on(&s); s.index++) {
        value byte = scan_read(&s, string), found = constant(false);
        for (size_t i = 0; i < count && !is_true(found); i++)
            found =
                either(m, found, both(m, members[i].present, equal(m, 8, byte, members[i].byte)));
        value ends = inside ? negated(m, found) : either(m, found, equals(m, 8, byte, 0));
        scan_stop_if(&s, ends, constant(s.index));
    }
    scan_check_span(&s, string);
    return scan_result(&s);
}
