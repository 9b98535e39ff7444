#include "native/world/sleeping.h"

#include <time.h>

#include "native/layout.h"
#include "native/world/world.h"

#define WAITS "waits so far"
#define ALARM "seconds of the alarm"

/* Beyond these, the code is taken to be polling for something that will not come. */
enum { MOST_WAITS = 4096 };

/* No clock reaches it, and MOST_WAITS of them do not wrap around. */
#define LONGEST_WAIT (UINT64_C(1) << 40)

value world_last_reading(machine *m, unsigned clock)
{
    value all = machine_static(m, "clock_gettime", (CLOCK_BOOTTIME + 1) * sizeof(struct timespec));
    return plus(m, all, clock * sizeof(struct timespec));
}

static duration duration_at(machine *m, value from)
{
    return (duration){untagged(machine_load(m, from, WORD_BYTES)),
                      untagged(machine_load(m, plus(m, from, WORD_BYTES), WORD_BYTES))};
}

static void store_duration(machine *m, value to, duration d)
{
    machine_store(m, to, WORD_BYTES, d.seconds);
    machine_store(m, plus(m, to, WORD_BYTES), WORD_BYTES, d.nanoseconds);
}

bool load_duration(machine *m, value from, uint64_t unit, duration *out)
{
    duration d = duration_at(m, from);
    *out = (duration){smaller(m, d.seconds, constant(LONGEST_WAIT)), times(m, d.nanoseconds, unit)};
    return machine_branch(m, both(m, negated(m, is_negative(m, 64, d.seconds)),
                                  below(m, d.nanoseconds, constant(NANOSECONDS_IN_SECOND / unit))));
}

duration duration_of_milliseconds(machine *m, value milliseconds)
{
    enum { IN_SECOND = 1000 };
    value count = untagged(low_bits(m, milliseconds, 32));
    value whole = value_binary(m->pool, OP_UDIV, 32, count, constant(IN_SECOND));
    value rest = value_binary(m->pool, OP_UREM, 32, count, constant(IN_SECOND));
    return (duration){widened(m, whole),
                      times(m, widened(m, rest), NANOSECONDS_IN_SECOND / IN_SECOND)};
}

static void begin_waiting(machine *m)
{
    if (variable_named(m, ALARM))
        machine_give_up(m, "the code waits while an alarm is set, and signals are not supported");
    uint64_t count = variable_named(m, WAITS) + 1;
    if (count > MOST_WAITS)
        machine_give_up(m, "the code has slept or timed out %d times, and still waits", MOST_WAITS);
    set_variable_named(m, WAITS, count);
}

void pass_time(machine *m, duration waited)
{
    static const unsigned moved[] = {CLOCK_MONOTONIC, CLOCK_BOOTTIME};
    begin_waiting(m);
    for (size_t i = 0; i < COUNT_OF(moved); i++) {
        duration last = duration_at(m, world_last_reading(m, moved[i]));
        value fraction = sum(m, last.nanoseconds, waited.nanoseconds);
        value carries = below(m, constant(NANOSECONDS_IN_SECOND - 1), fraction);
        last.seconds = sum(m, sum(m, last.seconds, waited.seconds), widened(m, carries));
        last.nanoseconds =
            choose(m, carries, plus(m, fraction, -(uint64_t)NANOSECONDS_IN_SECOND), fraction);
        store_duration(m, world_last_reading(m, moved[i]), last);
    }
}

static void wait_until(machine *m, unsigned clock, duration then)
{
    begin_waiting(m);
    duration last = duration_at(m, world_last_reading(m, clock));
    value is_later = either(m, below(m, last.seconds, then.seconds),
                            both(m, equal(m, 64, last.seconds, then.seconds),
                                 below(m, last.nanoseconds, then.nanoseconds)));
    store_duration(m, world_last_reading(m, clock),
                   (duration){choose(m, is_later, then.seconds, last.seconds),
                              choose(m, is_later, then.nanoseconds, last.nanoseconds)});
}

void wait_for_ever(machine *m)
{
    begin_waiting(m);
    machine_finish(m);
}

static value call_clock_nanosleep(machine *m, const value *a)
{
    int clock = selector(m, a[0]);
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC && clock != CLOCK_BOOTTIME)
        machine_give_up(m, "sleeping by the clock %d is not modelled", clock);
    duration asked;
    if (!load_duration(m, a[2], 1, &asked))
        return failure(EINVAL);
    path_note_assumption(m->path, "no signal cuts a sleep short");
    if (selector(m, a[1]) & TIMER_ABSTIME)
        wait_until(m, (unsigned)clock, asked);
    else
        pass_time(m, asked);
    return SUCCESS;
}

static value call_nanosleep(machine *m, const value *a)
{
    return call_clock_nanosleep(m, (value[]){constant(CLOCK_MONOTONIC), constant(0), a[0]});
}

/* It serves as a watchdog: a path that waits under it gives up. */
static value call_alarm(machine *m, const value *a)
{
    uint64_t earlier = variable_named(m, ALARM), seconds = (unsigned)selector(m, a[0]);
    if (seconds)
        note_premise(m, "the code takes no time, so no alarm goes off");
    set_variable_named(m, ALARM, seconds);
    return constant(earlier);
}

static value call_sched_yield(machine *m, const value *a)
{
    (void)m, (void)a;
    return SUCCESS;
}

const system_call_entry sleeping_calls[] = {
    CALL(clock_nanosleep, call_clock_nanosleep),
    CALL(nanosleep, call_nanosleep),
    CALL(alarm, call_alarm),
    CALL(sched_yield, call_sched_yield),
    END_OF_CALLS,
};
