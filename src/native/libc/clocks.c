/* The clocks. Each reading is a new input, and one of a clock that cannot be set never goes back.
 */
#include "native/image/gnu.h"

#include <sys/time.h>
#include <time.h>

#include "native/libc/call.h"
#include "native/libc/tables.h"
#include "native/world/world.h"

#define LATEST_SECOND (INT64_MAX / NANOSECONDS) /* the kernel counts nanoseconds in 63 bits */

/* It also leaves room in those bits: for 30 years after the date is set, and as much again as a
 * clock that cannot be set may start from. So now() + 1s does not overflow. */
#define LATEST_DATE (LATEST_SECOND - INT64_C(30) * 365 * 24 * 3600)
#define LONGEST_UPTIME (LATEST_SECOND / 2)

enum {
    WORD = 8,
    MICROSECONDS = 1000000,
    NANOSECONDS = 1000000000,
    CLOCK_COUNT = CLOCK_BOOTTIME + 1
};

static value reading(machine *m, const char *name, uint64_t most)
{
    value number = machine_outside_value(m, name, SX_I64);
    machine_assume(m, between(m, 64, number, 0, most));
    return number;
}

static void model_time(machine *m)
{
    value now = reading(m, "time", LATEST_SECOND);
    store_unless_null(m, machine_argument(m, 0), WORD, now);
    machine_set_result(m, now);
}

static void store_pair(machine *m, value to, value first, value second)
{
    machine_check_access(m, to, constant(sizeof(struct timespec)), USE_WRITE);
    machine_store(m, to, WORD, first);
    machine_store(m, plus(m, to, WORD), WORD, second);
}

static void keep_order(machine *m, value last, value seconds, value fraction)
{
    value last_seconds = machine_load(m, last, WORD);
    value earlier = either(m, below(m, seconds, last_seconds),
                           both(m, equal(m, 64, seconds, last_seconds),
                                below(m, fraction, machine_load(m, plus(m, last, WORD), WORD))));
    machine_assume(m, negated(m, earlier));
    store_pair(m, last, seconds, fraction);
}

static void model_clock(machine *m)
{
    value ticks = reading(m, "clock", INT64_MAX);
    keep_order(m, machine_static(m, "clock", sizeof(struct timespec)), ticks, constant(0));
    machine_set_result(m, ticks);
}

static void model_clock_gettime(machine *m)
{
    value id = int_argument(m, 0);
    if (!machine_branch(m, between(m, 32, id, 0, CLOCK_COUNT - 1)))
        machine_give_up(m, "clock_gettime reads a clock that is not modelled");
    uint64_t which = machine_enumerate(m, id);
    bool can_be_set = which == CLOCK_REALTIME || which == CLOCK_REALTIME_COARSE;
    value seconds = reading(m, "clock_gettime.tv_sec", can_be_set ? LATEST_DATE : LONGEST_UPTIME);
    value nanoseconds = reading(m, "clock_gettime.tv_nsec", NANOSECONDS - 1);
    if (!can_be_set)
        keep_order(m, world_last_reading(m, (unsigned)which), seconds, nanoseconds);
    store_pair(m, machine_argument(m, 1), seconds, nanoseconds);
    return_zero(m);
}

static void model_gettimeofday(machine *m)
{
    value now = machine_argument(m, 0), zone = machine_argument(m, 1);
    if (!machine_branch(m, is_zero(m, now))) {
        value seconds = reading(m, "gettimeofday.tv_sec", LATEST_DATE);
        store_pair(m, now, seconds, reading(m, "gettimeofday.tv_usec", MICROSECONDS - 1));
    }
    if (!machine_branch(m, is_zero(m, zone)))
        machine_store(m, zone, sizeof(struct timezone),
                      machine_outside_value(m, "gettimeofday.timezone", SX_U64));
    return_zero(m);
}

const model_entry clock_models[] = {
    MODEL("time", model_time),
    MODEL("clock", model_clock),
    MODEL("clock_gettime", model_clock_gettime),
    MODEL("gettimeofday", model_gettimeofday),
    END_OF_MODELS,
};
