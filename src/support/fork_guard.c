#include "support/fork_guard.h"

#include <pthread.h>
#include <stdatomic.h>

#include "support/clock.h"

#define PATIENCE_WITH_Z3 (NANOSECONDS_PER_SECOND / 20)
#define NAP (NANOSECONDS_PER_SECOND / 5000)

static pthread_once_t installed = PTHREAD_ONCE_INIT;
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint users_of_z3, stragglers;
static bool z3_is_lost;

static void before_fork(void)
{
    pthread_mutex_lock(&gate);
    uint64_t deadline = clock_after(PATIENCE_WITH_Z3);
    while ((users_of_z3 && clock_nanoseconds() < deadline) || stragglers)
        clock_sleep(NAP);
}

static void in_parent(void) { pthread_mutex_unlock(&gate); }

static void in_child(void)
{
    z3_is_lost |= users_of_z3 || stragglers;
    users_of_z3 = 0;
    stragglers = 0;
    pthread_mutex_unlock(&gate);
}

static void install(void) { pthread_atfork(before_fork, in_parent, in_child); }

void fork_guard_lock(void)
{
    pthread_once(&installed, install);
    pthread_mutex_lock(&gate);
}

void fork_guard_unlock(void) { pthread_mutex_unlock(&gate); }

bool fork_guard_enter_z3(void)
{
    fork_guard_lock();
    bool usable = !z3_is_lost;
    users_of_z3 += usable;
    fork_guard_unlock();
    return usable;
}

void fork_guard_leave_z3(void) { users_of_z3--; }

void fork_guard_add_straggler(void)
{
    pthread_once(&installed, install);
    stragglers++;
}

void fork_guard_remove_straggler(void) { stragglers--; }
