#include "native/x86_64/translator/results.h"

#include <string.h>

#include "expr/sweeps.h"
#include "support/hash.h"

enum { MOST_RESULTS = 1 << 14 };

static uint64_t hash_of(const vector_operands *x)
{
    uint64_t hash = (uintptr_t)x->instruction;
    for (unsigned k = 0; k < 2 * YMM_WORDS; k++) {
        value word = (k % 2 ? &x->second : &x->first)->words[k / 2];
        hash = (hash ^ hash >> 29) * GOLDEN_RATIO + word.bits + word.symbolic +
               ((uint64_t)word.tag << 32);
    }
    return hash;
}

static bool is_at(const vector_results *known, size_t index, const vector_operands *wanted)
{
    if (index >= known->all.count)
        return false;
    const vector_operands *x = &known->all.items[index].operands;
    bool is_same = x->instruction == wanted->instruction;
    for (unsigned k = 0; is_same && k < YMM_WORDS; k++)
        is_same = same_value(x->first.words[k], wanted->first.words[k]) &&
                  same_value(x->second.words[k], wanted->second.words[k]);
    return is_same;
}

static const ymm *recall(vector_results *known, const vector_operands *wanted)
{
    if (!is_at(known, known->expected, wanted)) {
        const uint64_t *index = map_find(&known->by_hash, hash_of(wanted));
        if (!index || !is_at(known, *index, wanted))
            return NULL;
        known->expected = *index;
    }
    return &known->all.items[known->expected++].result;
}

/* A register that it does not use stands in for memory. */
static void run(machine *m, const vector_operands *x)
{
    instruction copy = *x->instruction;
    if (copy.operands[1].kind != OPERAND_MEMORY) {
        copy.execute(m, &copy);
        return;
    }
    uint8_t spare = 0;
    while (spare == copy.operands[0].number || spare == copy.first_source)
        spare++;
    copy.operands[1].kind = OPERAND_VECTOR;
    copy.operands[1].number = spare;
    value *borrowed = cpu_of(m)->vectors[spare];
    ymm before;
    memcpy(before.words, borrowed, sizeof before);
    memcpy(borrowed, x->second.words, sizeof before);
    copy.execute(m, &copy);
    memcpy(borrowed, before.words, sizeof before);
}

static void drop_if_stale(const term_pool *pool, vector_results *known)
{
    uint64_t sweeps = term_pool_sweeps(pool);
    if (known->sweeps == sweeps && known->rewrite == pool->rewrite &&
        known->all.count < MOST_RESULTS)
        return;
    known->sweeps = sweeps;
    known->rewrite = pool->rewrite;
    known->all.count = 0;
    map_clear(&known->by_hash);
}

void run_remembering(machine *m, const instruction *i, vector_results *known, const value *second,
                     unsigned first_words, unsigned second_words)
{
    heap *h = m->pool->heap;
    value *written = cpu_of(m)->vectors[i->operands[0].number];
    vector_result made;
    made.operands.instruction = i;
    for (unsigned k = 0; k < YMM_WORDS; k++) {
        made.operands.first.words[k] =
            k < first_words ? cpu_of(m)->vectors[i->first_source][k] : constant(0);
        made.operands.second.words[k] = k < second_words ? second[k] : constant(0);
    }
    drop_if_stale(m->pool, known);
    const ymm *result = recall(known, &made.operands);
    if (result) {
        memcpy(written, result, i->encoding == ENCODING_LEGACY ? sizeof(xmm) : sizeof(ymm));
        return;
    }
    run(m, &made.operands);
    memcpy(made.result.words, written, sizeof made.result);
    if (!h->exhausted && vector_push(h, &known->all, made))
        map_set(h, &known->by_hash, hash_of(&made.operands), known->all.count - 1);
    known->expected = known->all.count;
}

void vector_results_free(heap *h, vector_results *known)
{
    vector_free(h, &known->all);
    map_free(h, &known->by_hash);
}
