/* How fast the native engine runs code that touches no symbolic value, with every check on. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef HAVE_ZLIB
#include <zlib.h>
#endif

#include <symexe/symexe.h>

enum { LEAST_MILLIONS_A_SECOND = 30, TRIALS = 3 };

uint64_t unoptimized_loops(void);
uint64_t optimized_loops(void);

#ifdef HAVE_ZLIB
static uint64_t zlib_round_trip(void)
{
    enum { BYTES = 1 << 17 };
    static const char *const words[] = {"the ", "path ", "forks ", "on ", "a ", "byte\n", "of "};
    static unsigned char text[BYTES], packed[BYTES], unpacked[BYTES];
    uint32_t state = 1;
    for (size_t used = 0; used < BYTES;) {
        state = state * 1664525 + 1013904223;
        for (const char *c = words[(state >> 16) % 7]; *c && used < BYTES; c++)
            text[used++] = (unsigned char)*c;
    }
    uLongf packed_size = BYTES, size = BYTES;
    if (compress(packed, &packed_size, text, BYTES) != Z_OK ||
        uncompress(unpacked, &size, packed, packed_size) != Z_OK)
        abort();
    return packed_size << 32 | crc32(0, unpacked, (uInt)size);
}
#endif

typedef struct {
    const char *name;
    uint64_t (*run)(void);
    uint64_t expected;
} workload;

static void gives_the_real_result(void *user)
{
    const workload *w = user;
    if (w->run() != w->expected)
        abort();
}

static double steps_of(const sx_report *report)
{
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, "steps") == 0)
            return report->statistics[i]->value;
    return 0;
}

/* Each trial has a new context, so its time includes decoding and reading debug information. */
static bool is_fast_enough(workload *w)
{
    w->expected = w->run();
    double millions = 0, seconds = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        clock_t start = clock();
        sx_context *cx = sx_context_new();
        bool proved = sx_prove(cx, gives_the_real_result, w) == SX_PROVED;
        if (!proved)
            sx_print_report(sx_get_report(cx), stdout);
        millions += steps_of(sx_get_report(cx)) / 1e6;
        sx_context_free(cx);
        seconds += (double)(clock() - start) / CLOCKS_PER_SEC;
        if (!proved)
            return false;
    }
    printf("%-10s %6.1f million instructions, %6.1f million a second\n", w->name, millions / TRIALS,
           millions / seconds);
    return millions / seconds >= LEAST_MILLIONS_A_SECOND;
}

int main(void)
{
    static workload workloads[] = {
        {"-O0", unoptimized_loops, 0},
        {"-O2", optimized_loops, 0},
#ifdef HAVE_ZLIB
        {"zlib", zlib_round_trip, 0},
#endif
    };
    bool fast = true;
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
        fast &= is_fast_enough(&workloads[i]);
    return fast ? EXIT_SUCCESS : EXIT_FAILURE;
}
