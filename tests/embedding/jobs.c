#include "jobs.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "compiled.h"
#include "endless.h"
#include "support/vector.h"

static const sx_fault *only_fault(sx_context *cx, sx_verdict verdict)
{
    const sx_report *report = sx_get_report(cx);
    bool is_sound = verdict == SX_REFUTED && report->fault_count == 1;
    return is_sound && report->faults[0]->confirmed ? report->faults[0] : NULL;
}

static bool has_note(const sx_fault *fault, const char *words)
{
    return fault && fault->note && strstr(fault->note, words);
}

static bool finds_factors(sx_context *cx)
{
    const sx_fault *fault = only_fault(cx, sx_explore(cx, factor_small_number, NULL));
    return fault && sx_input_value(fault->input, "a") * sx_input_value(fault->input, "b") ==
                        UINT64_C(509) * 1021;
}

static bool saves_input(sx_context *cx)
{
    return finds_factors(cx) && access(sx_get_report(cx)->faults[0]->input_file, R_OK) == 0;
}

/* Slow enough to be looked up. */
static void show_primality(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr a = sx_zext(sx_extract(sx_symbol(path, "a", SX_U16), 0, 10), 20);
    sx_expr b = sx_zext(sx_extract(sx_symbol(path, "b", SX_U16), 0, 10), 20);
    sx_assert(path, sx_ne(sx_mul(a, b), sx_lit(524287)), NULL);
}

static bool uses_shared_cache(sx_context *cx)
{
    if (sx_explore(cx, show_primality, NULL) != SX_PROVED)
        return false;
    const sx_report *report = sx_get_report(cx);
    double uses = 0;
    for (size_t i = 0; i < report->statistic_count; i++)
        if (!strcmp(report->statistics[i]->name, "solver.shared.hits") ||
            !strcmp(report->statistics[i]->name, "solver.shared.misses"))
            uses += report->statistics[i]->value;
    return uses > 0;
}

static void branch_six_times(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr x = sx_symbol(path, "x", SX_U8);
    for (unsigned bit = 0; bit < 6; bit++)
        sx_branch(path, sx_extract(x, bit, 1));
}

static bool counts_paths(sx_context *cx)
{
    return sx_explore(cx, branch_six_times, NULL) == SX_PROVED && sx_get_report(cx)->paths == 64;
}

static const sx_fault *find_zero_divisor(sx_context *cx)
{
    const sx_fault *fault = only_fault(cx, sx_prove(cx, divide_by_difference, NULL));
    return fault && sx_input_value(fault->input, "x") == 33 ? fault : NULL;
}

static bool finds_zero_divisor(sx_context *cx) { return find_zero_divisor(cx); }
static bool sees_real_crash(sx_context *cx) { return has_note(find_zero_divisor(cx), "SIGFPE"); }

static bool compares(sx_context *cx)
{
    sx_function right = (sx_function)halve_by_shifting, wrong = (sx_function)halve_wrongly;
    return sx_equivalent(cx, "u8(u8)", right, (sx_function)halve_by_dividing) == SX_PROVED &&
           has_note(only_fault(cx, sx_equivalent(cx, "u8(u8)", right, wrong)), "mismatch too");
}

static bool makes_real_call(sx_context *cx)
{
    return sx_prove(cx, abort_after_a_real_call, NULL) == SX_REFUTED;
}

static bool times_out(sx_context *cx)
{
    return endless_start(cx, endless_run_named("z3-huge")) == SX_UNKNOWN &&
           strstr(sx_get_report(cx)->reason, "max-time");
}

#define BACK_END "solver.stages=rewrite,model,slice,cache "

static const struct job {
    const char *name;
    bool (*succeeds)(sx_context *cx);
    const char *options; /* "out" is followed by the number */
    bool is_native, forks;
} jobs[] = {
    {"explicit", counts_paths, "", false, false},
    {"z3", finds_factors, BACK_END "solver.backend=z3", false, false},
    {"native", finds_zero_divisor, "", true, false},
    {"cadical", finds_factors, BACK_END "solver.backend=cadical", false, false},
    {"workers", counts_paths, "jobs=2", false, true},
    {"real crash", sees_real_crash, "confirm=native", true, true},
    {"folder", saves_input, "out=results", false, false},
    {"equivalence", compares, "", true, true},
    {"shared cache", uses_shared_cache, BACK_END "solver.cache=lmdb:queries.db", false, true},
    {"native workers", finds_zero_divisor, "jobs=2", true, true},
    {"real call", makes_real_call, "allow-calls=getpagesize:i32()", true, true},
    {"large circuit", times_out, BACK_END "max-time=400ms", false, false},
};

static complaint perform(const struct job *job, size_t number)
{
    complaint result = {""};
    char options[256];
    if (strstr(job->options, "out="))
        snprintf(options, sizeof options, "%s-%zu", job->options, number);
    else
        snprintf(options, sizeof options, "%s", job->options);
    sx_context *cx = sx_context_new();
    bool is_possible = sx_set_options(cx, options) != SX_ERROR_UNSUPPORTED &&
                       (!job->is_native || sx_has_native_engine());
    if (is_possible && !job->succeeds(cx)) {
        int length = snprintf(result.text, sizeof result.text, "%s: ", job->name);
        sx_report_format(sx_get_report(cx), result.text + length,
                         sizeof result.text - (size_t)length);
    }
    sx_context_free(cx);
    return result;
}

/* A sanitizer's malloc() or dlopen() stays locked in a child that was forked while another thread
 * was in it. So there a job that forks runs alone. */
static complaint perform_in_turn(const struct job *job, size_t number)
{
    static pthread_rwlock_t turn = PTHREAD_RWLOCK_INITIALIZER;
    (SANITIZED && job->forks ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&turn);
    complaint result = perform(job, number);
    pthread_rwlock_unlock(&turn);
    return result;
}

complaint do_all_jobs(size_t first)
{
    complaint result = {""};
    for (size_t i = 0; i < COUNT_OF(jobs) && !result.text[0]; i++)
        result = perform_in_turn(&jobs[(first + i) % COUNT_OF(jobs)], first);
    return result;
}

complaint do_job(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        if (strcmp(jobs[i].name, name) == 0)
            return perform(&jobs[i], 0);
    return (complaint){"there is no such job"};
}
