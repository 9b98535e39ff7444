/* Runs random sequences of API calls, wrong ones included, and shrinks any that fails.
 * With no arguments it runs its tests; with `FIRST COUNT`, the programs of those seeds. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/scratch.h"
#include "misuse/fuzzer/world.h"

enum { QUICK_SEEDS = 600, BATCH = 50, CPU_SECONDS = 60, REPRODUCER_BYTES = 1 << 14 };

/* Each program gets an empty folder, so that it does not depend on those before it. */
static void run_alone(const program *p, FILE *trace)
{
    char folder[] = "XXXXXX";
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
    world_run(p, trace);
    REQUIRE(chdir("..") == 0);
}

/* Returns 0 in the child, and how it ended, plus one, in the parent. */
static int fork_and_wait(FILE *errors)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        /* cmocka's handlers would go on to the next test. */
        static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGSYS};
        for (size_t i = 0; i < COUNT_OF(crashes); i++)
            signal(crashes[i], SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
        dup2(fileno(errors ? errors : fopen("/dev/null", "w")), STDERR_FILENO);
        return 0;
    }
    int status = -2;
    waitpid(child, &status, 0);
    return status + 1;
}

/* The wait status of a process that runs the program: 0 if all is well. */
static int outcome_of(const program *p, FILE *trace)
{
    int ending = fork_and_wait(trace);
    if (ending)
        return ending - 1;
    run_alone(p, trace);
    _exit(0);
}

static bool batch_passes(uint64_t first, uint64_t count)
{
    int ending = fork_and_wait(NULL);
    if (ending)
        return ending == 1;
    static program p;
    for (uint64_t seed = first; seed < first + count; seed++) {
        program_generate(&p, seed);
        run_alone(&p, NULL);
    }
    _exit(0);
}

static bool ends_alike(const program *p, void *outcome)
{
    return outcome_of(p, NULL) == *(int *)outcome;
}

typedef struct {
    uint64_t seed;
    size_t steps_before, steps_after;
    char reproducer[REPRODUCER_BYTES];
} failure;

static bool seed_fails(uint64_t seed, failure *found)
{
    static program p;
    program_generate(&p, seed);
    int outcome = outcome_of(&p, NULL);
    if (!outcome)
        return false;
    *found = (failure){seed, .steps_before = p.count};
    program_shrink(&p, ends_alike, &outcome);
    found->steps_after = p.count;
    FILE *trace = tmpfile();
    outcome_of(&p, trace);
    fseek(trace, 0, SEEK_END);
    if (WIFSIGNALED(outcome))
        fprintf(trace, "FAILED: signal %d\n", WTERMSIG(outcome));
    rewind(trace);
    found->reproducer[fread(found->reproducer, 1, REPRODUCER_BYTES - 1, trace)] = '\0';
    fclose(trace);
    return true;
}

static bool find_failure(uint64_t first, uint64_t count, failure *found)
{
    for (uint64_t end = first + count; first < end; first += BATCH) {
        uint64_t size = end - first < BATCH ? end - first : BATCH;
        if (batch_passes(first, size))
            continue;
        for (uint64_t seed = first; seed < first + size; seed++)
            if (seed_fails(seed, found))
                return true;
        *found = (failure){first, .reproducer = "FAILED: in a batch from this seed, never alone\n"};
        return true;
    }
    return false;
}

static bool seeds_pass(uint64_t first, uint64_t count)
{
    static failure found;
    if (!find_failure(first, count, &found))
        return true;
    fprintf(stderr, "Seed %" PRIu64 " fails; %zu of its %zu steps are enough:\n%s", found.seed,
            found.steps_after, found.steps_before, found.reproducer);
    return false;
}

static enum { NO_DEFECT, WRONG_VALUE, CRASH, NO_ERROR } planted;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
sx_expr __real_sx_sub(sx_expr a, sx_expr b);
sx_path *__real_sx_next_path(sx_context *cx);
sx_expr __real_sx_symbol(sx_path *handle, const char *name, sx_type t);

sx_expr __wrap_sx_symbol(sx_path *handle, const char *name, sx_type t)
{
    return __real_sx_symbol(handle, planted == NO_ERROR ? "any" : name, t);
}

sx_expr __wrap_sx_sub(sx_expr a, sx_expr b)
{
    return planted == WRONG_VALUE ? __real_sx_sub(b, a) : __real_sx_sub(a, b);
}

sx_path *__wrap_sx_next_path(sx_context *cx)
{
    sx_path *next = __real_sx_next_path(cx);
    if (next && planted == CRASH)
        raise(SIGSEGV);
    return next;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void expect_reproducer(size_t most_steps, const char *call_name, const char *complaint)
{
    static failure found;
    bool has_failed = find_failure(0, QUICK_SEEDS, &found);
    planted = NO_DEFECT;
    assert_true(has_failed);
    assert_true(found.steps_before > 2 * most_steps);
    assert_in_range(found.steps_after, 1, most_steps);
    assert_non_null(strstr(found.reproducer, call_name));
    assert_non_null(strstr(found.reproducer, complaint));
}

static void a_planted_wrong_value_is_shrunk(void **state)
{
    (void)state;
    planted = WRONG_VALUE;
    expect_reproducer(5, "sx_sub(", "FAILED");
}

static void a_planted_crash_is_shrunk(void **state)
{
    (void)state;
    planted = CRASH;
    expect_reproducer(2, "sx_next_path(cx)\nFAILED", "signal");
}

static void a_planted_lack_of_an_error_is_shrunk(void **state)
{
    (void)state;
    planted = NO_ERROR;
    expect_reproducer(2, "sx_symbol(", "no error after a wrong call");
}

static void the_quick_seeds_pass(void **state)
{
    (void)state;
    assert_true(seeds_pass(0, QUICK_SEEDS / SAMPLING));
}

int main(int count, char **words)
{
    unsetenv("SYMEXE_OPTIONS");
    if (count == 3) {
        void *scratch;
        enter_scratch(&scratch);
        bool passed = seeds_pass(strtoull(words[1], NULL, 0), strtoull(words[2], NULL, 0));
        leave_scratch(&scratch);
        return !passed;
    }
    const struct CMUnitTest tests[] = {
        scratch_test(a_planted_wrong_value_is_shrunk),
        scratch_test(a_planted_crash_is_shrunk),
        scratch_test(a_planted_lack_of_an_error_is_shrunk),
        scratch_test(the_quick_seeds_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
