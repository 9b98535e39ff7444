#include "native/libc/leap.h"

#include "native/loops/loops.h"
#include "native/machine/extent.h"
#include "native/machine/runs.h"
#include "native/machine/watch.h"
#include "path/inputs.h"

/* Where induction has forgotten the input, a scan with a limit may as well stop anywhere, at any
 * bytes. The real stop is among those. */
static bool leap_anywhere(machine *m, const value *pointers, size_t count, value limit,
                          landing *out)
{
    enum { SHORT_SCAN = 16, INDEX_BITS = 32 };
    uint64_t most = machine_range(m, limit).most;
    if (!loops_forget_input(m->path) || (is_constant(limit) && most <= SHORT_SCAN) ||

        most >> INDEX_BITS)
        return false;
    for (size_t i = 0; i < count; i++)
        if (machine_may(m, negated(m, machine_can_access(m, pointers[i], limit, USE_READ))))
            return false;
    value any = value_zext(m->pool, value_of(m->pool, path_uninitialized(m->path, INDEX_BITS)), 64);
    bool stops = machine_branch(m, below(m, any, limit));
    *out = (landing){.index = stops ? any : limit, .stopped = constant(stops)};
    for (size_t i = 0; i < count; i++) {
        out->bytes[i] = value_of(m->pool, path_uninitialized(m->path, 8));
        machine_check_access(m, pointers[i], limit, USE_READ);
    }
    return true;
}

bool leap_forward(machine *m, const value *pointers, size_t count, value limit, const value *stops,
                  size_t stop_count, landing *out)
{
    if (leap_anywhere(m, pointers, count, limit, out))
        return true;
    const byte_run *r = stop_count <= MOST_AVOIDED
                            ? machine_open_run(m, pointers, count, limit, stop_count > 0)
                            : NULL;
    if (!r)
        return false;
    out->index = run_any_index(m, r);
    for (size_t i = 0; i < count; i++)
        out->bytes[i] = run_byte(m, r, i, out->index);
    value ends = negated(m, equal(m, 8, out->bytes[0], out->bytes[count - 1]));
    for (size_t i = 0; i < stop_count; i++)
        ends = either(m, ends, equal(m, 8, out->bytes[0], stops[i]));
    machine_assume(m, either(m, ends, equal(m, 64, out->index, r->size)));
    run_assume(m, r, constant(0), out->index, stops, stop_count);

    /* Where it has come to the end of an object before the limit, this finds the overrun. */
    out->stopped = below(m, out->index, limit);
    for (size_t i = 0; i < count; i++)
        machine_show_access(m, pointers[i], sum(m, out->index, widened(m, out->stopped)), USE_READ);
    return true;
}

bool leap_backward(machine *m, value start, value size, value wanted, landing *out)
{
    const byte_run *r = machine_open_run(m, &start, 1, size, false);
    if (!r)
        return false;
    machine_show_access(m, start, size, USE_READ);
    value after = run_any_index(m, r);
    out->index = plus(m, after, UINT64_MAX);
    out->stopped = negated(m, is_zero(m, after));
    out->bytes[0] = run_byte(m, r, 0, out->index);
    machine_assume(m, either(m, negated(m, out->stopped), equal(m, 8, out->bytes[0], wanted)));
    run_assume(m, r, after, size, &wanted, 1);
    return true;
}
