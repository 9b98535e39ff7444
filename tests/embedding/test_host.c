/* The library works in a host with ways of its own, and leaves the host as it found it. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for feenableexcept() and NSIG */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/scratch.h"
#include "compiled.h"
#include "endless.h"
#include "jobs.h"
#include "support/clock.h"
#include "support/fork_guard.h"

enum { MOST_DESCRIPTORS = 256 };

static int count_threads(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *entry; tasks && (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    if (tasks)
        closedir(tasks);
    return count;
}

/* The kernel lists a thread for a moment after it has been joined. */
static bool threads_come_down_to(int count)
{
    for (int tries = 0; tries < 1000 && count_threads() > count; tries++)
        clock_sleep(NANOSECONDS_PER_SECOND / 100);
    return count_threads() == count;
}

static int count_descriptors(int without_flags)
{
    int count = 0;
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) {
        int flags = fcntl(descriptor, F_GETFD);
        count += flags >= 0 && !(flags & without_flags);
    }
    return count;
}

typedef struct {
    struct {
        void (*handler)(int);
        int flags, is_blocked;
    } signals[NSIG];
    void *alternate_stack;
    int rounding, traps, descriptors;
    char locale[256];
} host_state;

static void note_state(host_state *out)
{
    memset(out, 0, sizeof *out);
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        out->signals[number].handler = action.sa_handler;
        out->signals[number].flags = action.sa_flags;
        out->signals[number].is_blocked = sigismember(&mask, number);
    }
    stack_t stack;
    sigaltstack(NULL, &stack);
    out->alternate_stack = stack.ss_sp;
    out->rounding = fegetround();
    out->traps = fegetexcept();
    out->descriptors = count_descriptors(0);
    snprintf(out->locale, sizeof out->locale, "%s", setlocale(LC_ALL, NULL));
}

static atomic_int signals_seen;

static void count_signal(int number) { signals_seen += number > 0; }

static void handle(int number, void (*handler)(int))
{
    assert_int_equal(sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL), 0);
}

static void nothing_of_the_host_changes(void **state)
{
    (void)state;
    static char stack[1 << 16];
    stack_t earlier_stack;
    sigset_t blocked, earlier_mask;
    handle(SIGINT, count_signal);
    handle(SIGPIPE, count_signal);
    handle(SIGURG, count_signal);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &blocked, &earlier_mask);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &earlier_stack);
    setlocale(LC_ALL, "C.UTF-8");
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    alarm(3000);

    host_state before, after;
    int threads = count_threads();
    note_state(&before);
    complaint result = do_all_jobs(0);
    note_state(&after);

    unsigned seconds_left = alarm(0);
    fesetenv(FE_DFL_ENV);
    setlocale(LC_ALL, "C");
    sigaltstack(&earlier_stack, NULL);
    pthread_sigmask(SIG_SETMASK, &earlier_mask, NULL);
    assert_string_equal(result.text, "");
    assert_memory_equal(&before, &after, sizeof before);
    assert_in_range(seconds_left, 2000, 3000);
    assert_true(threads_come_down_to(threads));
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    assert_int_equal(signals_seen, 0);
    raise(SIGINT);
    assert_int_equal(signals_seen, 1);
    handle(SIGINT, SIG_DFL);
}

static void note_inheritable(const sx_fault *fault, void *most)
{
    (void)fault;
    *(int *)most = count_descriptors(FD_CLOEXEC);
}

static void descriptors_close_on_exec(void **state)
{
    (void)state;
    static const char *const settings[] = {"jobs=2", "out=results", "solver.cache=lmdb:queries.db"};
    sx_context *cx = sx_context_new();
    int before = count_descriptors(FD_CLOEXEC), during;
    sx_callbacks callbacks = {sizeof callbacks, &during, .on_fault = note_inheritable};
    sx_set_callbacks(cx, &callbacks);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        sx_set_options(cx, "jobs=1 solver.stages=model");
        sx_set_options(cx, settings[i]);
        during = -1;
        assert_int_equal(sx_explore(cx, factor_small_number, NULL), SX_REFUTED);
        assert_int_equal(during, before);
    }
    if (sx_has_native_engine()) {
        assert_int_equal(sx_prove(cx, divide_by_difference, NULL), SX_REFUTED);
        assert_int_equal(during, before);
    }
    sx_context_free(cx);
}

static void signals_may_break_into_any_system_call(void **state)
{
    (void)state;
    signals_seen = 0;
    handle(SIGALRM, count_signal);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL);
    complaint result = do_all_jobs(0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    assert_string_equal(result.text, "");
    assert_true(signals_seen > 0);
}

static void reap_every_child(int number)
{
    int error = errno;
    while (number && waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = error;
}

static void the_host_may_ignore_or_reap_children(void **state)
{
    (void)state;
    handle(SIGCHLD, SIG_IGN);
    complaint ignoring = do_all_jobs(0);
    handle(SIGCHLD, reap_every_child);
    complaint reaping = do_all_jobs(0);
    handle(SIGCHLD, SIG_DFL);
    assert_string_equal(ignoring.text, "");
    assert_string_equal(reaping.text, "");
}

static void expect_success_of(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static bool is_refuted_again(sx_context *cx)
{
    sx_set_options(cx, "max-time=unlimited");
    bool refuted = sx_explore(cx, factor_small_number, NULL) == SX_REFUTED;
    sx_context_free(cx);
    return refuted;
}

/* Each back end is likely to be still at work, or freeing its memory, when the run has ended. */
static void a_child_may_use_the_library_and_the_context(void **state)
{
    (void)state;
    static const char *const names[] = {"z3-hard", "z3-large", "cadical-huge"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const endless_run *run = endless_run_named(names[i]);
        sx_context *cx = endless_context(run);
        if (!cx)
            continue;
        sx_set_options(cx, "max-time=400ms");
        int threads = count_threads();
        assert_int_equal(endless_start(cx, run), SX_UNKNOWN);
        /* A thread takes the sanitizer's locks as it exits, which is after fork() has waited. */
        if (SANITIZED)
            threads_come_down_to(threads);
        pid_t child = fork();
        if (child == 0)
            _exit(do_job("z3").text[0] || !is_refuted_again(cx));
        assert_true(is_refuted_again(cx));
        expect_success_of(child);
    }
}

static void a_child_forked_during_a_query_does_without_z3(void **state)
{
    (void)state;
    assert_true(fork_guard_enter_z3());
    pid_t child = fork();
    if (child == 0)
        _exit(!strstr(do_job("z3").text, "when this process forked") || do_job("cadical").text[0]);
    fork_guard_leave_z3();
    expect_success_of(child);
    assert_string_equal(do_job("z3").text, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(nothing_of_the_host_changes),
        scratch_test(descriptors_close_on_exec),
        scratch_test(signals_may_break_into_any_system_call),
        scratch_test(the_host_may_ignore_or_reap_children),
        cmocka_unit_test(a_child_may_use_the_library_and_the_context),
        cmocka_unit_test(a_child_forked_during_a_query_does_without_z3),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
