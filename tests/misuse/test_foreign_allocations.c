/* Memory runs out for the whole process, and so inside Z3, CaDiCaL, libdw and the C library too.
 * Each trial has a child process. It must end in an error or in the usual verdict. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/scratch.h"
#include "misuse/scenarios.h"
#include "support/vector.h"

static atomic_long successes_left = -1;

static bool must_fail(void)
{
    if (successes_left < 0 || successes_left-- > 0)
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

void *malloc(size_t size) { return must_fail() ? NULL : __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return must_fail() ? NULL : __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return must_fail() ? NULL : __libc_realloc(block, size); }
/* NOLINTEND(bugprone-reserved-identifier) */

static void fail_one_allocation(long successes) { successes_left = successes; }

/* A stack that cannot grow is a crash for any program. */
static void grow_stack(void)
{
    volatile char room[1 << 19];
    for (size_t at = sizeof room; at > 0; at -= 1024)
        room[at - 1] = 0;
}

static void leave_kilobytes(long kilobytes)
{
    char pages[32] = "";
    grow_stack();
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (!sizes || !fgets(pages, sizeof pages, sizes))
        abort();
    fclose(sizes);
    rlim_t limit = (rlim_t)(strtol(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + kilobytes * 1024);
    setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit});
}

typedef enum { USUAL = 10, REFUSED, WRONG } outcome;

static outcome run_starved(const scenario *s, const char *options, void (*starve)(long),
                           long amount)
{
    signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on to the next test */
    sx_context *cx = sx_context_new();
    sx_set_options(cx, s->options);
    sx_set_options(cx, options);
    starve(amount);
    sx_verdict verdict = s->run(cx);
    bool is_refused = verdict == SX_INVALID && strstr(sx_error_message(cx), "memory");
    if (verdict != s->verdict && !is_refused)
        fprintf(stderr, "# %s: %s\n", sx_verdict_name(verdict), sx_get_report(cx)->reason);
    sx_context_free(cx);
    return verdict == s->verdict ? USUAL : is_refused ? REFUSED : WRONG;
}

static outcome trial(const scenario *s, const char *options, void (*starve)(long), long amount)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(run_starved(s, options, starve, amount));
    int status = 0;
    waitpid(child, &status, 0);
    if (!WIFEXITED(status) || (WEXITSTATUS(status) != USUAL && WEXITSTATUS(status) != REFUSED))
        fail_msg("%s, %s, at %ld: wait status %#x", s->name, options, amount, (unsigned)status);
    return WEXITSTATUS(status);
}

/* Gives more and more room, until a few runs in a row have had enough. */
static unsigned count_refusals(const scenario *s, const char *options)
{
    unsigned refusals = 0;
    for (long kilobytes = 0, in_a_row = 0; in_a_row < 4; kilobytes += 16 + kilobytes / 8) {
        assert_true(kilobytes < 1 << 20);
        bool is_usual = trial(s, options, leave_kilobytes, kilobytes) == USUAL;
        in_a_row = is_usual ? in_a_row + 1 : 0;
        refusals += !is_usual;
    }
    return refusals;
}

static const scenario *back_end_scenario(void)
{
    const scenario *s = scenarios;
    while (!strstr(s->options, "solver.stages=none"))
        s++;
    return s;
}

static void the_address_space_ends_in_each_scenario(void **state)
{
    (void)state;
    unsigned refusals = 0;
    for (const scenario *s = scenarios; s < scenarios + scenario_count; s++)
        if (!s->is_native || sx_has_native_engine())
            refusals += count_refusals(s, "");
    assert_true(refusals > 10);
}

static void the_address_space_ends_for_z3(void **state)
{
    (void)state;
    assert_true(count_refusals(back_end_scenario(), "solver.backend=z3") > 10);
}

/* Its destructor crashes after some of the first hundred. */
static void allocations_fail_inside_cadical(void **state)
{
    (void)state;
#ifndef SYMEXE_HAVE_CADICAL
    skip_case();
#endif
    long successes = 0;
    while (trial(back_end_scenario(), "solver.backend=cadical", fail_one_allocation, successes) ==
           REFUSED)
        successes += successes < 200 ? 1 : 23;
    assert_true(successes > 1000);
}

int main(void)
{
    unsetenv("SYMEXE_OPTIONS");
    const struct CMUnitTest tests[] = {
        scratch_test(the_address_space_ends_in_each_scenario),
        scratch_test(the_address_space_ends_for_z3),
        scratch_test(allocations_fail_inside_cadical),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
