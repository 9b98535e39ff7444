/* Checks that memory does not follow the number of paths, nor the stack the depth of a term. Each
 * trial takes a process of its own, since the peak of its memory is measured. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <symexe/symexe.h>

#include "peak_memory.h"

enum { FORKS = 20, MOST_KILOBYTES = 64 << 10, TERM_DEPTH = 1000000, STACK_BYTES = 256 << 10 };

/* Forks on each byte, and returns the decisions as bits. */
static uint32_t fork_on_bytes(sx_path *path)
{
    sx_ptr bytes = sx_symbolic_bytes(path, "bytes", FORKS);
    uint32_t decisions = 0;
    for (int i = 0; i < FORKS; i++) {
        sx_expr byte = sx_load(path, sx_ptr_add(bytes, sx_lit(i)), SX_U8);
        decisions = decisions << 1 | sx_branch(path, sx_ult(byte, sx_lit(100)));
    }
    return decisions;
}

static void same_terms(sx_path *path, void *user)
{
    (void)user;
    fork_on_bytes(path);
}

/* Each path leaves terms and a constraint that no other has, so they must be collected. */
static void distinct_terms(sx_path *path, void *user)
{
    (void)user;
    sx_expr x = sx_symbol(path, "x", SX_U32);
    sx_expr label = sx_lit(fork_on_bytes(path));
    sx_expr mixed = sx_mul(sx_xor(x, label), sx_add(x, label));
    sx_assume(path, sx_ne(mixed, sx_lit(2)));
}

static bool explore_in_little_memory(sx_body *body)
{
    sx_context *cx = sx_context_new();
    sx_verdict verdict = sx_explore(cx, body, NULL);
    uint64_t paths = sx_get_report(cx)->paths;
    printf("%s, %llu paths\n", sx_verdict_name(verdict), (unsigned long long)paths);
    sx_context_free(cx);
    long peak = peak_kilobytes();
    return verdict == SX_PROVED && paths == 1U << FORKS && peak > 0 && peak < MOST_KILOBYTES;
}

static bool many_paths(void) { return explore_in_little_memory(same_terms); }

static bool many_terms(void) { return explore_in_little_memory(distinct_terms); }

/* Additions and exclusive ors take turns, so that no rewrite folds the chain. */
static uint32_t step_operand(uint32_t step) { return step * 2654435761U | 1; }

static uint8_t concrete_chain(uint8_t x)
{
    uint8_t value = x;
    for (uint32_t step = 0; step < TERM_DEPTH; step += 2)
        value = (uint8_t)((value ^ step_operand(step) >> 24) + x);
    return value;
}

typedef struct {
    uint8_t target;
    size_t text_length;
    bool solved;
} chain_trial;

static void symbolic_chain(sx_path *path, void *user)
{
    chain_trial *trial = user;
    sx_expr x = sx_symbol(path, "x", SX_U8), value = x;
    for (uint32_t step = 0; step < TERM_DEPTH; step += 2)
        value = sx_add(sx_xor(value, sx_lit(step_operand(step) >> 24)), x);
    char text[256];
    size_t length = sx_expr_format(value, text, sizeof text);
    if (length > trial->text_length)
        trial->text_length = length;
    sx_assert(path, sx_ne(value, sx_lit(trial->target)), "the chain misses its target");
}

static void *solve_chain(void *user)
{
    chain_trial *trial = user;
    sx_context *cx = sx_context_new();
    if (sx_explore(cx, symbolic_chain, trial) == SX_REFUTED) {
        uint64_t x = sx_input_value(sx_get_report(cx)->faults[0]->input, "x");
        trial->solved = concrete_chain((uint8_t)x) == trial->target;
    }
    sx_print_report(sx_get_report(cx), stdout);
    sx_context_free(cx);
    return NULL;
}

static bool deep_term(void)
{
    chain_trial trial = {.target = concrete_chain(201)};
    pthread_attr_t small_stack;
    pthread_t thread;
    if (pthread_attr_init(&small_stack) != 0)
        return false;
    if (pthread_attr_setstacksize(&small_stack, STACK_BYTES) == 0 &&
        pthread_create(&thread, &small_stack, solve_chain, &trial) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&small_stack);
    return trial.solved && trial.text_length > 0;
}

static const struct {
    const char *name;
    bool (*passes)(void);
} trials[] = {{"many-paths", many_paths}, {"distinct-terms", many_terms}, {"deep-term", deep_term}};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof trials / sizeof *trials; i++) {
        if (strcmp(argv[1], trials[i].name) != 0)
            continue;
        bool passed = trials[i].passes();
        printf("%s %s: %.2f s of CPU time, peak RSS %.1f MB\n", argv[1],
               passed ? "passed" : "FAILED", (double)clock() / CLOCKS_PER_SEC,
               (double)peak_kilobytes() / 1024);
        return !passed;
    }
    fputs("usage: bench-scale many-paths|distinct-terms|deep-term\n", stderr);
    return 2;
}
