/* libFuzzer's custom mutator: a solved input when there is one, and else libFuzzer's mutation. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "assistant.h"
#include "counters.h"
#include "symexe/libfuzzer.h"

/* A look at the counters costs about as much as a short run. */
enum { MUTATIONS_PER_LOOK = 256 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* libFuzzer gives a mutator no state of its own. */
static assistant *helper;
static counter_watch counters;
static uint64_t last_mutant;
static unsigned mutations;

/* libFuzzer's handler of these signals allocates, and would deadlock inside the solver's malloc().
 */
static const seed *solve_undisturbed(size_t max_size)
{
    sigset_t endings, usual;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, &usual);
    const seed *solved = sxf_assistant_next(helper, max_size);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return solved;
}

static void summarize(void) { sxf_assistant_summarize(helper); }

static void start(void)
{
    helper = sxf_assistant_new(LLVMFuzzerTestOneInput);
    if (!helper)
        _Exit(EXIT_FAILURE); /* libFuzzer would blame exit() on the target */
    atexit(summarize);
}

size_t sx_libfuzzer_mutate(uint8_t *data, size_t size, size_t max_size, unsigned random_seed,
                           sx_mutator *otherwise)
{
    if (!helper)
        start();
    /* libFuzzer mutates its mutants a few times over; anything else comes from its corpus. */
    if (sxf_seed_hash(data, size) != last_mutant)
        sxf_assistant_offer(helper, data, size);
    if (mutations++ % MUTATIONS_PER_LOOK == 0)
        sxf_counters_look(&counters, sxf_assistant_context(helper));

    const seed *solved = sxf_assistant_has_work(helper) ? solve_undisturbed(max_size) : NULL;
    if (solved) {
        memcpy(data, solved->bytes, solved->size);
        size = solved->size;
    } else {
        size = otherwise ? otherwise(data, size, max_size, random_seed)
                         : LLVMFuzzerMutate(data, size, max_size);
    }
    last_mutant = sxf_seed_hash(data, size);
    return size;
}
