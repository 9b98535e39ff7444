/* Evaluates terms under a model. The walk keeps its stack in the nodes' links, so it cannot fail.
 */
#include <string.h>

#include "expr/float_term.h"
#include "expr/model.h"
#include "expr/store.h"

typedef struct {
    const term_pool *pool;
    term_scratch *scratch;
    const model *model;
    uint64_t stamp;
} evaluation;

/* Whether the value of `t` is in its scratch. That of a leaf is put there now. */
static inline bool is_ready(const evaluation *e, term t)
{
    term_scratch *scratch = &e->scratch[t];
    if (scratch->stamp == e->stamp)
        return true;
    const term_node *node = term_at(e->pool, t);
    if (node->arity)
        return false;
    scratch->stamp = e->stamp;
    if (node->op != OP_VARIABLE) {
        scratch->value = node->value;
        return true;
    }
    scratch->value = model_get(e->model, node->variable);
    if (e->model && node->variable >= e->model->count && e->stamp > e->pool->store->overread_stamp)
        e->pool->store->overread_stamp = e->stamp;
    return true;
}

static wide whole_value(const term_pool *pool, term t)
{
    return term_width(pool, t) > 64 ? *store_wide(pool, t)
                                    : wide_from(pool->store->scratch[t].value);
}

static uint64_t compute_wide(const term_pool *pool, term t, term second)
{
    const term_node *node = term_at(pool, t);
    wide result = second ? whole_value(pool, second) : wide_from(node->value);
    if (node->op != OP_ITE) {
        wide first = whole_value(pool, node->operands[0]);
        result =
            wide_apply(node->op, node->width, term_width(pool, node->operands[0]), &first, &result);
    }
    if (node->width > 64)
        *store_wide(pool, t) = result;
    return result.words[0];
}

static __attribute__((noinline)) term float_step(const evaluation *e, term t)
{
    const term_node *node = term_at(e->pool, t);
    word_pair operands[3] = {{0}};
    for (unsigned i = 0; i < node->arity; i++) {
        term operand = node->operands[i];
        if (!is_ready(e, operand))
            return operand;
        operands[i].low = e->scratch[operand].value;
        if (term_width(e->pool, operand) > 64)
            operands[i].high = store_wide(e->pool, operand)->words[1];
    }
    word_pair result =
        float_apply(float_operation_of(node), term_width(e->pool, node->operands[0]), operands);
    if (node->width > 64)
        *store_wide(e->pool, t) = (wide){{result.low, result.high}};
    e->scratch[t].value = result.low;
    e->scratch[t].stamp = e->stamp;
    return TERM_NONE;
}

/* A log has no value, but is ready once all its positions and values are. */
static __attribute__((noinline)) term lookup_step(const evaluation *e, term t)
{
    const term_node *node = term_at(e->pool, t);
    for (unsigned i = 0; i < node->arity; i++)
        if (!is_ready(e, node->operands[i]))
            return node->operands[i];
    const term_node *found = node;
    if (node->op == OP_LOOKUP) {
        uint64_t position = e->scratch[node->operands[1]].value;
        const term_node *write = term_at(e->pool, node->operands[0]);
        while (write->op == OP_LOG && e->scratch[write->operands[1]].value != position)
            write = term_at(e->pool, write->operands[0]);
        found = write->op == OP_LOG ? write : node;
    }
    e->scratch[t].value = e->scratch[found->operands[2]].value;
    e->scratch[t].stamp = e->stamp;
    return TERM_NONE;
}

ASSERT_NO_OTHER_HAS_THREE_OPERANDS;

/* Computes the value of `t`, or else returns the operand that must come first. */
static inline term step(const evaluation *e, term t)
{
    const term_node *node = term_at(e->pool, t);
    if (node->op == OP_FLOAT)
        return float_step(e, t);
    if (node->op == OP_LOG || node->op == OP_LOOKUP)
        return lookup_step(e, t);
    term first = node->operands[0], second = node->operands[1];
    if (!is_ready(e, first))
        return first;
    uint64_t a = e->scratch[first].value;
    if (node->op == OP_ITE && !a)
        second = node->operands[2];
    if (second && !is_ready(e, second))
        return second;
    uint64_t b = e->scratch[second].value;
    e->scratch[t].value = node->width > 64 || term_width(e->pool, first) > 64
                              ? compute_wide(e->pool, t, second)
                              : node_apply(e->pool, node, a, b, b);
    e->scratch[t].stamp = e->stamp;
    return TERM_NONE;
}

uint64_t term_evaluate(term_pool *pool, term t, const model *m)
{
    if (term_is_const(pool, t))
        return term_value(pool, t);
    for (term_store *store = pool->store; store->stamped < pool->limit; store->stamped++)
        store->scratch[store->stamped].stamp = 0;
    evaluation e = {pool, pool->store->scratch, m, m ? m->stamp : STAMP_OF_ZEROS};
    if (is_ready(&e, t))
        return e.scratch[t].value;
    e.scratch[t].link = TERM_NONE;
    for (term current = t; current;) {
        term operand = step(&e, current);
        if (operand)
            e.scratch[operand].link = current;
        current = operand ? operand : e.scratch[current].link;
    }
    return e.scratch[t].value;
}

void term_evaluate_words(term_pool *pool, term t, const model *m, uint64_t words[TERM_MAX_WORDS])
{
    term_evaluate(pool, t, m);
    wide value = term_is_const(pool, t) ? constant_wide(pool, t) : whole_value(pool, t);
    memcpy(words, value.words, sizeof value.words);
}
