/* Runs a solver-bound proof twice with each store, in new contexts. It fails unless every run is a
 * proof, and each second run is five times as fast as the first and as one with no store. */
#include <string.h>

#include <symexe/symexe.h>

#include "common/scratch.h"
#include "solver/own_redis.h"
#include "support/clock.h"

enum { LEAST_SPEEDUP = 5 };

/* One path and one hard query for each prime. */
static void have_no_factors(sx_path *path, void *user)
{
    static const int64_t primes[] = {16777213, 16777199, 16777183, 16777153,
                                     16777141, 16777139, 16777127, 16777121};
    (void)user;
    sx_expr choice = sx_symbol(path, "choice", SX_U8);
    sx_expr a = sx_zext(sx_symbol(path, "a", SX_U16), 32);
    sx_expr b = sx_zext(sx_symbol(path, "b", SX_U16), 32);
    sx_assume(path, sx_and(sx_ugt(a, sx_lit(1)), sx_ugt(b, sx_lit(1))));
    for (int i = 0; i < (int)(sizeof primes / sizeof *primes); i++) {
        if (sx_branch(path, sx_eq(choice, sx_lit(i)))) {
            sx_assert(path, sx_ne(sx_mul(a, b), sx_lit(primes[i])), "prime");
            return;
        }
    }
}

static double statistic(const sx_report *report, const char *name)
{
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, name) == 0)
            return report->statistics[i]->value;
    return 0;
}

/* Elapsed seconds, since other processes do part of the work; 0 on failure. */
static double measure(const char *cache)
{
    clock_t processor_start = clock();
    uint64_t start = clock_nanoseconds();
    sx_context *cx = sx_context_new();
    sx_set_option(cx, "solver.cache", cache);
    bool proved = sx_explore(cx, have_no_factors, NULL) == SX_PROVED;
    double seconds = (double)(clock_nanoseconds() - start) / NANOSECONDS_PER_SECOND;
    const sx_report *report = sx_get_report(cx);
    printf("%-24s %9.3f %9.3f %9.3f %5.0f %7.0f\n", cache, seconds,
           (double)(clock() - processor_start) / CLOCKS_PER_SEC,
           statistic(report, "solver.shared.seconds"), statistic(report, "solver.shared.hits"),
           statistic(report, "solver.shared.stores"));
    if (!proved || report->warning_count) {
        sx_print_report(report, stdout);
        seconds = 0;
    }
    sx_context_free(cx);
    return seconds;
}

static bool pays_off(const char *cache, double unshared)
{
    double first = measure(cache), second = measure(cache);
    double speedup = second > 0 ? (first < unshared ? first : unshared) / second : 0;
    printf("  %.1f times as fast (at least %d is required)\n", speedup, LEAST_SPEEDUP);
    return speedup >= LEAST_SPEEDUP;
}

int main(void)
{
    if (enter_scratch(NULL) != 0)
        return 1;
    printf("%-24s %9s %9s %9s %5s %7s\n", "solver.cache", "elapsed s", "CPU s", "store s", "hits",
           "stores");
    double unshared = measure("on");
    bool passed = true;
#ifdef SYMEXE_HAVE_LMDB
    passed &= pays_off("lmdb:cache.db", unshared);
#endif
#ifdef REDIS_SERVER
    own_redis server;
    passed &= own_redis_start(&server, "--maxmemory", "0") && pays_off(server.address, unshared);
    own_redis_stop(&server);
#endif
    return leave_scratch(NULL) != 0 || !passed;
}
