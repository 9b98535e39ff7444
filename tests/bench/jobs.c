/* Two workers against one, in wall time, on a search that takes one worker ten seconds or more. It
 * needs two idle cores. */
#include <stdlib.h>
#include <time.h>

#include <symexe/symexe.h>

enum { LEAST_SECONDS = 10, LEAST_BYTES = 6, MOST_BYTES = 16, ROUNDS = 3 };

#define LEAST_RATIO 1.7

/* An uneven tree, with one fault: an escape skips a byte, and a newline ends the scan. */
static void scan(sx_path *path, void *user)
{
    int size = *(const int *)user;
    sx_ptr text = sx_symbolic_bytes(path, "text", (size_t)size);
    for (int at = 0; at < size; at++) {
        sx_expr c = sx_load(path, sx_ptr_add(text, sx_lit(at)), SX_U8);
        if (sx_branch(path, sx_eq(c, sx_lit('\n'))))
            return;
        if (sx_branch(path, sx_eq(c, sx_lit('\\'))))
            sx_load(path, sx_ptr_add(text, sx_lit(++at)), SX_U8);
        else if (sx_branch(path, sx_ult(c, sx_lit('a'))))
            sx_branch(path, sx_ult(c, sx_lit('0')));
    }
}

typedef struct {
    double seconds;
    sx_verdict verdict;
    uint64_t paths;
    size_t faults;
} result;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static result measure(const char *jobs, int size)
{
    sx_context *cx = sx_context_new();
    sx_set_option(cx, "jobs", jobs);
    double start = now();
    sx_explore(cx, scan, &size);
    const sx_report *report = sx_get_report(cx);
    result r = {now() - start, report->verdict, report->paths, report->fault_count};
    if (!report->complete)
        r.verdict = SX_UNKNOWN;
    sx_context_free(cx);
    return r;
}

int main(void)
{
    int size = LEAST_BYTES;
    result one = measure("1", size);
    while (one.seconds < LEAST_SECONDS && size < MOST_BYTES)
        one = measure("1", ++size);
    /* A shared machine changes speed, so the two take turns. */
    double seconds[2] = {0};
    bool agree = one.verdict == SX_REFUTED;
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        result r = measure(turn % 2 ? "2" : "1", size);
        seconds[turn % 2] += r.seconds / ROUNDS;
        agree &= r.verdict == one.verdict && r.paths == one.paths && r.faults == one.faults;
    }
    double ratio = seconds[0] / seconds[1];
    printf("%d bytes, %llu paths: one worker %.1f s, two workers %.1f s, ratio %.2f\n", size,
           (unsigned long long)one.paths, seconds[0], seconds[1], ratio);
    if (!agree)
        puts("the runs disagree");
    return agree && ratio >= LEAST_RATIO ? EXIT_SUCCESS : EXIT_FAILURE;
}
