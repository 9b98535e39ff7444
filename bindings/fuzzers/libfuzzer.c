/* libFuzzer's custom mutator: a solved input when there is one, and else libFuzzer's mutation. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "assistant.h"
#include "counters.h"
#include "length_limit.h"
#include "symexe/libfuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* libFuzzer gives a mutator no state of its own. */
static assistant *helper;
static counter_watch counters;
static length_limit lengths;
static struct {
    uint8_t *bytes;
    size_t size, capacity;
} last_mutant;

static bool is_last_mutant(const uint8_t *data, size_t size)
{
    return last_mutant.bytes && size == last_mutant.size && !memcmp(data, last_mutant.bytes, size);
}

static void remember_mutant(const uint8_t *data, size_t size)
{
    if (size >= last_mutant.capacity) {
        free(last_mutant.bytes);
        last_mutant.bytes = malloc(2 * size + 1);
        last_mutant.capacity = last_mutant.bytes ? 2 * size + 1 : 0;
    }
    if (last_mutant.bytes)
        memcpy(last_mutant.bytes, data, size);
    last_mutant.size = size;
}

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
    /* libFuzzer mutates its mutants a few times over, but goes back to its corpus if it keeps one.
     */
    if (!is_last_mutant(data, size)) {
        if (sxf_counters_look(&counters, sxf_assistant_context(helper)) && last_mutant.bytes)
            sxf_assistant_offer_frontier(helper, last_mutant.bytes, last_mutant.size);
        if (sxf_assistant_offer(helper, data, size))
            sxf_length_note_entry(&lengths);
    }

    const seed *solved = sxf_assistant_has_work(helper) ? solve_undisturbed(max_size) : NULL;
    if (solved) {
        memcpy(data, solved->bytes, solved->size);
        size = solved->size;
    } else {
        size = otherwise
                   ? otherwise(data, size, max_size, random_seed)
                   : LLVMFuzzerMutate(data, size, sxf_length_allowed(&lengths, size, max_size));
    }
    remember_mutant(data, size);
    return size;
}
