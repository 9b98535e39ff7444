/* libFuzzer's custom mutator: a solved input when there is one, and else libFuzzer's mutation. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "assistant.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* libFuzzer gives a mutator no state of its own. */
static assistant *helper;
static uint64_t last_mutant;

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

static size_t mutate(uint8_t *data, size_t size, size_t max_size)
{
    const seed *solved = sxf_assistant_has_work(helper) ? solve_undisturbed(max_size) : NULL;
    if (!solved)
        return LLVMFuzzerMutate(data, size, max_size);
    memcpy(data, solved->bytes, solved->size);
    return solved->size;
}

__attribute__((visibility("default"))) size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned random_seed)
{
    (void)random_seed;
    if (!helper && !(helper = sxf_assistant_new(LLVMFuzzerTestOneInput)))
        _Exit(EXIT_FAILURE); /* libFuzzer would blame exit() on the target */

    /* libFuzzer mutates its mutants a few times over; anything else comes from its corpus. */
    if (sxf_seed_hash(data, size) != last_mutant)
        sxf_assistant_offer(helper, data, size);
    size = mutate(data, size, max_size);
    last_mutant = sxf_seed_hash(data, size);
    return size;
}
