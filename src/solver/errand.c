#include "solver/errand.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/footprint.h"
#include "support/fork_guard.h"

#define PERIOD (NANOSECONDS_PER_SECOND / 500)

/* How long an errand may take to end after its run has. Most need far less. */
#define GRACE (NANOSECONDS_PER_SECOND / 50)

enum { STACK_BYTES = 16 << 20 };

typedef struct errand {
    errand_task task;
    struct errand *earlier; /* one that was left, and must end before this begins */
    pid_t process;
    pthread_t thread;
    atomic_long number;
    atomic_uint_least64_t page_faults; /* set as it ends */
    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool is_done, is_left;
} errand;

static bool ends_within_period(errand *e)
{
    struct timespec until = clock_timespec(clock_after(PERIOD));
    pthread_mutex_lock(&e->lock);
    if (!e->is_done)
        pthread_cond_timedwait(&e->ended, &e->lock, &until);
    bool is_done = e->is_done;
    pthread_mutex_unlock(&e->lock);
    return is_done;
}

static void ask_to_stop(const errand *e)
{
    if (e->task.stop)
        e->task.stop(e->task.user);
}

static void await_end(errand *e)
{
    while (e && !ends_within_period(e))
        ask_to_stop(e);
}

static void *carry_out(void *argument)
{
    errand *e = argument;
    e->number = footprint_thread();
    await_end(e->earlier);
    e->task.work(e->task.user);
    e->page_faults = footprint_faults_of(e->number);
    pthread_mutex_lock(&e->lock);
    e->is_done = true;
    bool was_left = e->is_left;
    pthread_cond_broadcast(&e->ended);
    pthread_mutex_unlock(&e->lock);
    if (was_left)
        fork_guard_remove_straggler();
    return NULL;
}

static bool init_condition(errand *e)
{
    pthread_condattr_t monotonic;
    if (pthread_condattr_init(&monotonic) != 0)
        return false;
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    int error = pthread_cond_init(&e->ended, &monotonic);
    pthread_condattr_destroy(&monotonic);
    return !error;
}

static bool start_thread(errand *e)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* The host's handlers must not run on this thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&e->thread, &attributes, carry_out, e);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return !error;
}

static bool start(budget *b, errand_task task)
{
    errand *e = heap_alloc(b->heap, sizeof *e);
    if (!e)
        return false;
    *e = (errand){.task = task,
                  .earlier = b->newest_errand,
                  .process = getpid(),
                  .lock = PTHREAD_MUTEX_INITIALIZER};
    if (init_condition(e)) {
        if (start_thread(e)) {
            b->newest_errand = e;
            return true;
        }
        pthread_cond_destroy(&e->ended);
    }
    heap_free(b->heap, e);
    return false;
}

/* After fork(), which waits for those that were left, the child has their records and no threads.
 */
void errands_finish(budget *b)
{
    await_end(b->newest_errand);
    while (b->newest_errand) {
        errand *e = b->newest_errand;
        b->newest_errand = e->earlier;
        if (e->process == getpid())
            pthread_join(e->thread, NULL);
        pthread_cond_destroy(&e->ended);
        pthread_mutex_destroy(&e->lock);
        b->errand_faults += e->page_faults;
        if (e->task.finish)
            e->task.finish(e->task.user);
        heap_free(b->heap, e);
    }
}

static void leave(errand *e)
{
    pthread_mutex_lock(&e->lock);
    if (!e->is_done && !e->is_left) {
        e->is_left = true;
        fork_guard_add_straggler();
    }
    pthread_mutex_unlock(&e->lock);
}

/* Returns false if the newest errand was left, as it outlasted the run by `grace`. */
static bool watch(budget *b, uint64_t grace)
{
    errand *e = b->newest_errand;
    for (uint64_t leave_at = 0; e && !ends_within_period(e);) {
        if (e->task.stop && budget_ends_turn(b, e->task.sudden_bytes))
            ask_to_stop(e);
        if (!leave_at && limits_run_is_over(b->limits))
            leave_at = clock_after(grace);
        if (leave_at && clock_nanoseconds() >= leave_at) {
            leave(e);
            return false;
        }
    }
    errands_finish(b);
    return true;
}

errand_outcome errand_run(budget *b, errand_task task)
{
    errand_outcome outcome = !watch(b, 0) || !start(b, task) ? ERRAND_NOT_RUN
                             : watch(b, GRACE)               ? ERRAND_DONE
                                                             : ERRAND_LEFT;
    if (outcome != ERRAND_DONE)
        budget_poll(b);
    return outcome;
}

void errand_dispose(budget *b, errand_task task)
{
    if (start(b, task)) {
        watch(b, 0);
        return;
    }
    errands_finish(b);
    task.work(task.user);
    task.finish(task.user);
}

uint64_t errands_page_faults(const budget *b)
{
    uint64_t faults = b->errand_faults;
    for (const errand *e = b->newest_errand; e; e = e->earlier) {
        uint64_t so_far = e->page_faults ? 0 : footprint_faults_of(e->number);
        faults += so_far ? so_far : e->page_faults;
    }
    return faults;
}
