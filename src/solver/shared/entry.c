#include "solver/shared/entry.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "support/digest.h"

/* A change of the form or of its meaning needs a new version. So does the repair of a defect that
 * could have stored a wrong refutation. */
#define VERSION "1"
static const char magic[] = "SXQ" VERSION;

enum { TAG_POSSIBLE = 'P', TAG_IMPOSSIBLE = 'I', CHECKSUM_BYTES = 8 };

static void put_byte(shared_entry *e, uint64_t low_bits)
{
    vector_push(e->out.heap, &e->out.bytes, (uint8_t)low_bits);
}

static uint64_t index_of(const shared_entry *e, term t)
{
    return term_list_number(&e->order.listed, t) - 1;
}

static bool put_listed_term(shared_entry *e, const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    uint64_t operands[3] = {0}, variable = 0;
    for (unsigned i = 0; i < node->arity; i++)
        operands[i] = index_of(e, canonical_operand(&e->order, node, i));
    if (node->op == OP_VARIABLE)
        variable = column_get(&e->order.variable_numbers, node->variable) - 1;
    return put_term(&e->out, pool, t, operands, variable);
}

static void put_literal(shared_entry *e, literal l)
{
    put_number(&e->out, 2 * index_of(e, literal_atom(l)) + !literal_wants(l));
}

/* The bytes between the tag and the checksum. */
static size_t answer_size(const shared_entry *e, answer kind)
{
    return kind == ANSWER_POSSIBLE ? e->order.variables.count : e->order.conjuncts.count;
}

bool entry_begin(shared_entry *e, problem *p)
{
    heap *h = p->pool->heap;
    const canonical *arranged = &e->order;
    if (!canonical_arrange(&e->order, p))
        return false;
    e->out.heap = h;
    put_raw(&e->out, magic, strlen(magic));
    put_number(&e->out, arranged->listed.terms.count);
    for (size_t i = 0; i < arranged->listed.terms.count; i++)
        if (!put_listed_term(e, p->pool, arranged->listed.terms.items[i]))
            return false;
    put_literal(e, p->goal);
    put_number(&e->out, arranged->conjuncts.count);
    for (size_t i = 0; i < arranged->conjuncts.count; i++)
        put_literal(e, arranged->conjuncts.items[i]);
    snprintf(e->key, sizeof e->key, "symexe:" VERSION ":%016" PRIx64,
             digest_of(e->out.bytes.items, e->out.bytes.count));
    size_t longest_answer = arranged->variables.count + arranged->conjuncts.count;
    return !h->exhausted &&
           e->out.bytes.count + 1 + longest_answer + CHECKSUM_BYTES <= STORE_MOST_BYTES;
}

static bool is_whole(const uint8_t *value, size_t size)
{
    size_t covered = size - CHECKSUM_BYTES;
    uint64_t stored = 0;
    for (unsigned i = 0; i < CHECKSUM_BYTES; i++)
        stored |= (uint64_t)value[covered + i] << 8 * i;
    return stored == digest_of(value, covered);
}

static bool read_core(const shared_entry *e, problem *p, const uint8_t *needed)
{
    p->core.count = 0;
    for (size_t i = 0; i < e->order.conjuncts.count; i++)
        if (needed[i] > 1 ||
            (needed[i] && !vector_push(p->pool->heap, &p->core, e->order.conjuncts.items[i])))
            return false;
    p->has_core = true;
    return true;
}

/* A query's counts fix where it ends, so no query is the start of another. */
answer entry_read(const shared_entry *e, problem *p, const uint8_t *value, size_t size)
{
    size_t asked = e->out.bytes.count;
    if (size < asked + 1 + CHECKSUM_BYTES || !is_whole(value, size) ||
        memcmp(value, e->out.bytes.items, asked) != 0)
        return ANSWER_UNDECIDED;
    answer kind = value[asked] == TAG_POSSIBLE     ? ANSWER_POSSIBLE
                  : value[asked] == TAG_IMPOSSIBLE ? ANSWER_IMPOSSIBLE
                                                   : ANSWER_UNDECIDED;
    if (kind == ANSWER_UNDECIDED || size != asked + 1 + answer_size(e, kind) + CHECKSUM_BYTES)
        return ANSWER_UNDECIDED;
    const uint8_t *details = value + asked + 1;
    if (kind == ANSWER_IMPOSSIBLE)
        return read_core(e, p, details) ? kind : ANSWER_UNDECIDED;
    for (size_t i = 0; i < e->order.variables.count; i++)
        problem_assign(p, e->order.variables.items[i], details[i]);
    return kind;
}

/* With its core, a hit also serves the other paths that the first run answered from memory. */
static void put_core(shared_entry *e, const problem *p)
{
    heap *h = p->pool->heap;
    marks needed = {0};
    for (size_t i = 0; p->has_core && i < p->core.count; i++)
        marks_add(h, &needed, p->core.items[i]);
    for (size_t i = 0; i < e->order.conjuncts.count; i++)
        put_byte(e, !p->has_core || marks_has(&needed, e->order.conjuncts.items[i]));
    marks_free(h, &needed);
}

bool entry_finish(shared_entry *e, const problem *p, answer found)
{
    heap *h = p->pool->heap;
    put_byte(e, found == ANSWER_POSSIBLE ? TAG_POSSIBLE : TAG_IMPOSSIBLE);
    if (found == ANSWER_POSSIBLE)
        for (size_t i = 0; i < e->order.variables.count; i++)
            put_byte(e, model_get(p->candidate, e->order.variables.items[i]));
    else
        put_core(e, p);
    uint64_t sum = digest_of(e->out.bytes.items, e->out.bytes.count);
    for (unsigned i = 0; i < CHECKSUM_BYTES; i++)
        put_byte(e, sum >> 8 * i);
    return !h->exhausted;
}

void entry_free(heap *h, shared_entry *e)
{
    canonical_free(h, &e->order);
    vector_free(h, &e->out.bytes);
}
