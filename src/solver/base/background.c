#include "solver/base/background.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/footprint.h"
#include "support/fork_guard.h"

#define PERIOD (NANOSECONDS_PER_SECOND / 500)

/* How long a thread may take to end after its run has. Most need far less. */
#define GRACE (NANOSECONDS_PER_SECOND / 50)

enum { STACK_BYTES = 16 << 20 };

typedef struct background_thread {
    background_task task;
    struct background_thread *earlier; /* one that was abandoned, and must end before this begins */
    pid_t process;
    pthread_t thread;
    atomic_long number;
    atomic_uint_least64_t page_faults; /* set as it ends */
    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool is_done, is_abandoned;
} background_thread;

static bool ends_within_period(background_thread *t)
{
    struct timespec until = clock_timespec(clock_after(PERIOD));
    pthread_mutex_lock(&t->lock);
    if (!t->is_done)
        pthread_cond_timedwait(&t->ended, &t->lock, &until);
    bool is_done = t->is_done;
    pthread_mutex_unlock(&t->lock);
    return is_done;
}

static void ask_to_stop(const background_thread *t)
{
    if (t->task.stop)
        t->task.stop(t->task.user);
}

static void await_end(background_thread *t)
{
    while (t && !ends_within_period(t))
        ask_to_stop(t);
}

static void *run_thread(void *argument)
{
    background_thread *t = argument;
    t->number = footprint_thread();
    await_end(t->earlier);
    t->task.work(t->task.user);
    t->page_faults = footprint_faults_of(t->number);
    pthread_mutex_lock(&t->lock);
    t->is_done = true;
    bool was_abandoned = t->is_abandoned;
    pthread_cond_broadcast(&t->ended);
    pthread_mutex_unlock(&t->lock);
    if (was_abandoned)
        fork_guard_remove_straggler();
    return NULL;
}

static bool init_condition(background_thread *t)
{
    pthread_condattr_t monotonic;
    if (pthread_condattr_init(&monotonic) != 0)
        return false;
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    int error = pthread_cond_init(&t->ended, &monotonic);
    pthread_condattr_destroy(&monotonic);
    return !error;
}

static bool start_thread(background_thread *t)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* The host's handlers must not run on this thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&t->thread, &attributes, run_thread, t);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return !error;
}

static bool start(budget *b, background_task task)
{
    background_thread *t = heap_alloc(b->heap, sizeof *t);
    if (!t)
        return false;
    *t = (background_thread){.task = task,
                             .earlier = b->newest_thread,
                             .process = getpid(),
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    if (init_condition(t)) {
        if (start_thread(t)) {
            b->newest_thread = t;
            return true;
        }
        pthread_cond_destroy(&t->ended);
    }
    heap_free(b->heap, t);
    return false;
}

/* After fork(), which waits for those that were abandoned, the child has their records and no
 * threads.
 */
void background_finish(budget *b)
{
    await_end(b->newest_thread);
    while (b->newest_thread) {
        background_thread *t = b->newest_thread;
        b->newest_thread = t->earlier;
        if (t->process == getpid())
            pthread_join(t->thread, NULL);
        pthread_cond_destroy(&t->ended);
        pthread_mutex_destroy(&t->lock);
        b->background_faults += t->page_faults;
        if (t->task.finish)
            t->task.finish(t->task.user);
        heap_free(b->heap, t);
    }
}

static void abandon(background_thread *t)
{
    pthread_mutex_lock(&t->lock);
    if (!t->is_done && !t->is_abandoned) {
        t->is_abandoned = true;
        fork_guard_add_straggler();
    }
    pthread_mutex_unlock(&t->lock);
}

/* Returns false if the newest thread was abandoned, as it outlasted the run by `grace`. */
static bool watch(budget *b, uint64_t grace)
{
    background_thread *t = b->newest_thread;
    for (uint64_t abandon_at = 0; t && !ends_within_period(t);) {
        if (t->task.stop && budget_ends_turn(b, t->task.sudden_bytes))
            ask_to_stop(t);
        if (!abandon_at && limits_run_is_over(b->limits))
            abandon_at = clock_after(grace);
        if (abandon_at && clock_nanoseconds() >= abandon_at) {
            abandon(t);
            return false;
        }
    }
    background_finish(b);
    return true;
}

background_outcome background_run(budget *b, background_task task)
{
    background_outcome outcome = !watch(b, 0) || !start(b, task) ? BACKGROUND_NOT_RUN
                                 : watch(b, GRACE)               ? BACKGROUND_DONE
                                                                 : BACKGROUND_ABANDONED;
    if (outcome != BACKGROUND_DONE)
        budget_poll(b);
    return outcome;
}

void background_dispose(budget *b, background_task task)
{
    if (start(b, task)) {
        watch(b, 0);
        return;
    }
    background_finish(b);
    task.work(task.user);
    task.finish(task.user);
}

uint64_t background_page_faults(const budget *b)
{
    uint64_t faults = b->background_faults;
    for (const background_thread *t = b->newest_thread; t; t = t->earlier) {
        uint64_t so_far = t->page_faults ? 0 : footprint_faults_of(t->number);
        faults += so_far ? so_far : t->page_faults;
    }
    return faults;
}
