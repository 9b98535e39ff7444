/* libFuzzer keeps its mutants short while short ones find something, which can double its speed.
 * It turns that off for any custom mutator, so the same rule is applied here: the limit rises by
 * its logarithm after a hundred times that many mutations with no new entry in the corpus. */
#ifndef FUZZERS_LENGTH_LIMIT_H
#define FUZZERS_LENGTH_LIMIT_H

#include <stddef.h>

/* A zeroed one is ready. */
typedef struct {
    size_t bytes;
    size_t idle_mutations;
} length_limit;

static inline void sxf_length_note_entry(length_limit *l) { l->idle_mutations = 0; }

/* Counts a mutation of `size` bytes, and returns how long its result may be, at most `most`. */
static inline size_t sxf_length_allowed(length_limit *l, size_t size, size_t most)
{
    enum { SHORTEST = 4, MUTATIONS_PER_BYTE = 100 };
    if (!l->bytes)
        l->bytes = size > SHORTEST ? size : SHORTEST;
    size_t step = (size_t)(63 - __builtin_clzll(l->bytes));
    if (++l->idle_mutations > MUTATIONS_PER_BYTE * step && l->bytes < most) {
        l->bytes += step;
        l->idle_mutations = 0;
    }
    size_t allowed = size > l->bytes ? size : l->bytes;
    return allowed < most ? allowed : most;
}

#endif
