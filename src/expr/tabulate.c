#include "expr/tabulate.h"

#include "expr/lookup.h"
#include "expr/operation.h"

enum { MOST_NODES = 1024 };

static const byte_function no_operand;

#define FOR_EACH_VALUE(expression)                                                                 \
    for (unsigned i = 0; i < BYTE_VALUES; i++)                                                     \
    out->at[i] = (expression)

/* The operators of which tables are made get loops of their own, with no switch inside. */
static void compute(const term_pool *pool, const term_node *node, const uint64_t *const in[3],
                    byte_function *restrict out)
{
    const uint64_t *a = in[0], *b = in[1], *c = in[2];
    uint64_t mask = low_mask(node->width);
    if (node->op == OP_VARIABLE)
        FOR_EACH_VALUE(i);
    else if (node->op == OP_ITE)
        FOR_EACH_VALUE(a[i] ? b[i] : c[i]);
    else if (node->op == OP_ULT)
        FOR_EACH_VALUE(a[i] < b[i]);
    else if (node->op == OP_EQ)
        FOR_EACH_VALUE(a[i] == b[i]);
    else if (node->op == OP_ADD)
        FOR_EACH_VALUE((a[i] + b[i]) & mask);
    else
        FOR_EACH_VALUE(node_apply(pool, node, a[i], b[i], c[i]));
}

/* Stands for the row of a term that the variable does not bear on. */
#define CONSTANT_ROW UINT64_MAX

static bool is_constant_in(const term_node *node, uint32_t variable)
{
    return node->variable != variable && node->variable != VARIABLES_MANY;
}

/* Gives the operands' rows, or else returns the first operand that has none yet. */
static term find_rows(const term_pool *pool, const tabulator *space, const term_node *node,
                      uint32_t variable, uint64_t rows[3])
{
    for (unsigned i = 0; i < node->arity; i++) {
        if (is_constant_in(term_at(pool, node->operands[i]), variable))
            continue;
        const uint64_t *row = map_find(&space->row_of, node->operands[i]);
        if (!row)
            return node->operands[i];
        rows[i] = *row;
    }
    return TERM_NONE;
}

static void fill(byte_function *out, uint64_t value) { FOR_EACH_VALUE(value); }

/* Returns false if the node is too wide, or memory runs out. */
static bool add_row(term_pool *pool, tabulator *space, const term_node *node,
                    const uint64_t rows[3], const model *rest)
{
    if (node->width > 64 || !vector_reserve(pool->heap, &space->rows, space->rows.count + 1))
        return false;
    byte_function constants[3];
    const uint64_t *in[3];
    for (unsigned i = 0; i < 3; i++) {
        if (i < node->arity && term_width(pool, node->operands[i]) > 64)
            return false;
        if (i < node->arity && rows[i] == CONSTANT_ROW)
            fill(&constants[i], term_evaluate(pool, node->operands[i], rest));
        in[i] = i >= node->arity          ? no_operand.at
                : rows[i] == CONSTANT_ROW ? constants[i].at
                                          : space->rows.items[rows[i]].at;
    }
    compute(pool, node, in, &space->rows.items[space->rows.count++]);
    return true;
}

const byte_function *term_tabulate(term_pool *pool, tabulator *space, term t, uint32_t variable,
                                   const model *rest)
{
    heap *h = pool->heap;
    t = term_expand(pool, t);
    map_clear(&space->row_of);
    space->rows.count = space->pending.count = 0;
    if (!t || !vector_reserve(h, &space->rows, 1) || !vector_push(h, &space->pending, t))
        return NULL;
    while (space->pending.count && !is_constant_in(term_at(pool, t), variable)) {
        term current = vector_last(&space->pending);
        const term_node *node = term_at(pool, current);
        uint64_t rows[3] = {CONSTANT_ROW, CONSTANT_ROW, CONSTANT_ROW};
        term missing = find_rows(pool, space, node, variable, rows);
        if (space->row_of.count + space->pending.count > MOST_NODES ||
            (missing && !vector_push(h, &space->pending, missing)))
            return NULL;
        if (missing)
            continue;
        bool varies = !node->arity || (rows[0] & rows[1] & rows[2]) != CONSTANT_ROW;
        if (!map_set(h, &space->row_of, current, varies ? space->rows.count : CONSTANT_ROW) ||
            (varies && !add_row(pool, space, node, rows, rest)))
            return NULL;
        space->pending.count--;
    }
    if (!space->rows.count)
        fill(&space->rows.items[space->rows.count++], term_evaluate(pool, t, rest));
    return &vector_last(&space->rows);
}

/* Chooses among the runs of equal values that begin at `starts`, by halving. */
static term choose_run(term_pool *pool, const byte_function *values, term byte, unsigned width,
                       const uint8_t *starts, unsigned count)
{
    if (count == 1)
        return term_const(pool, width, values->at[*starts]);
    unsigned half = count / 2;
    term lower = choose_run(pool, values, byte, width, starts, half);
    term upper = choose_run(pool, values, byte, width, starts + half, count - half);
    return term_ite(pool, term_ult(pool, byte, term_const(pool, 8, starts[half])), lower, upper);
}

term term_of_byte_function(term_pool *pool, const byte_function *values, term byte, unsigned width)
{
    uint8_t starts[BYTE_VALUES] = {0};
    unsigned count = 1;
    for (unsigned i = 1; i < BYTE_VALUES; i++)
        if (values->at[i] != values->at[i - 1])
            starts[count++] = (uint8_t)i;
    return choose_run(pool, values, byte, width, starts, count);
}

void tabulator_free(heap *h, tabulator *space)
{
    vector_free(h, &space->rows);
    vector_free(h, &space->pending);
    map_free(h, &space->row_of);
}
