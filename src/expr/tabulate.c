#include "expr/tabulate.h"

#include "expr/lookup.h"
#include "expr/operation.h"

enum { MOST_NODES = 1024, MOST_TREE_VISITS = 4096, DEEPEST_TREE = 32 };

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
    unsigned last_width = node->arity ? term_width(pool, node->operands[node->arity - 1]) : 0;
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
    else if (node->op == OP_AND)
        FOR_EACH_VALUE(a[i] & b[i]);
    else if (node->op == OP_OR)
        FOR_EACH_VALUE(a[i] | b[i]);
    else if (node->op == OP_NOT)
        FOR_EACH_VALUE(~a[i] & mask);
    else if (node->op == OP_CONCAT)
        FOR_EACH_VALUE(a[i] << last_width | b[i]);
    else if (node->op == OP_EXTRACT)
        FOR_EACH_VALUE(a[i] >> node->value & mask);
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

/* A table is a tree of comparisons with the variable, and so is a condition on its entry. Each
 * node of such a tree is needed only for the values that lead to it, and needs no row. */
typedef struct {
    const term_pool *pool;
    uint32_t variable;
    unsigned visits_left; /* for all attempts, since a tree may share its parts */
    uint64_t *out;
} tree_walk;

typedef struct {
    unsigned first, end;
} byte_range;

static void fill_range(const tree_walk *w, byte_range r, uint64_t value)
{
    for (unsigned i = r.first; i < r.end; i++)
        w->out[i] = value;
}

/* Whether it compares the variable with a constant, and so holds for one range. */
static bool is_comparison(const tree_walk *w, term t, byte_range *holds)
{
    const term_node *node = term_at(w->pool, t);
    if (node->op != OP_ULT && node->op != OP_EQ)
        return false;
    const term_node *a = term_at(w->pool, node->operands[0]);
    const term_node *b = term_at(w->pool, node->operands[1]);
    const term_node *byte = a->op == OP_CONST ? b : a, *bound = a->op == OP_CONST ? a : b;
    unsigned k = (unsigned)bound->value;
    *holds = node->op == OP_EQ ? (byte_range){k, k + 1}
             : byte == a       ? (byte_range){0, k}
                               : (byte_range){k + 1, BYTE_VALUES};
    return byte->op == OP_VARIABLE && byte->variable == w->variable && bound->op == OP_CONST;
}

/* Each gives the value of a condition at the start of `run`, and ends that where the value changes.
 */
static bool run_of_comparison(byte_range holds, byte_range *run)
{
    bool is_inside = run->first >= holds.first && run->first < holds.end;
    unsigned change = is_inside ? holds.end : holds.first;
    if (change > run->first && change < run->end)
        run->end = change;
    return is_inside;
}

static bool run_of_values(const uint64_t *values, byte_range *run)
{
    unsigned end = run->first + 1;
    while (end < run->end && values[end] == values[run->first])
        end++;
    run->end = end;
    return values[run->first];
}

/* What a node comes to if its first operand has this value. */
static term rest_of(const term_node *node, bool holds)
{
    if (node->op == OP_ITE)
        return node->operands[holds ? 1 : 2];
    if (node->op == OP_NOT)
        return term_bool(!holds);
    return holds == (node->op == OP_AND) ? node->operands[1] : term_bool(holds);
}

/* Writes the values of `t` for a range of bytes. Returns false if it is no such tree. */
static bool walk_tree(tree_walk *w, term t, byte_range r, unsigned depth)
{
    const term_node *node = term_at(w->pool, t);
    byte_range holds;
    if (node->op == OP_CONST) {
        fill_range(w, r, node->value);
        return true;
    }
    if (is_comparison(w, t, &holds)) {
        for (byte_range run = r; run.first < r.end; run = (byte_range){run.end, r.end}) {
            bool value = run_of_comparison(holds, &run);
            fill_range(w, run, value);
        }
        return true;
    }
    bool is_logic =
        node->width == 1 && (node->op == OP_AND || node->op == OP_OR || node->op == OP_NOT);
    if ((!is_logic && node->op != OP_ITE) || depth == DEEPEST_TREE || !w->visits_left)
        return false;
    w->visits_left--;
    bool compares = is_comparison(w, node->operands[0], &holds);
    if (!compares && !walk_tree(w, node->operands[0], r, depth + 1))
        return false;
    for (byte_range run = r; run.first < r.end; run = (byte_range){run.end, r.end}) {
        bool value = compares ? run_of_comparison(holds, &run) : run_of_values(w->out, &run);
        if (!walk_tree(w, rest_of(node, value), run, depth + 1))
            return false;
    }
    return true;
}

static bool add_row_of_tree(tree_walk *w, tabulator *space, term t)
{
    heap *h = w->pool->heap;
    if (term_width(w->pool, t) > 64 || !vector_reserve(h, &space->rows, space->rows.count + 1))
        return false;
    w->out = space->rows.items[space->rows.count].at;
    if (!walk_tree(w, t, (byte_range){0, BYTE_VALUES}, 0) ||
        !map_set(h, &space->row_of, t, space->rows.count))
        return false;
    space->rows.count++;
    return true;
}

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
    tree_walk walk = {pool, variable, MOST_TREE_VISITS, NULL};
    for (bool is_new = true; space->pending.count && !is_constant_in(term_at(pool, t), variable);) {
        term current = vector_last(&space->pending);
        if (is_new && add_row_of_tree(&walk, space, current)) {
            space->pending.count--;
            is_new = false;
            continue;
        }
        const term_node *node = term_at(pool, current);
        uint64_t rows[3] = {CONSTANT_ROW, CONSTANT_ROW, CONSTANT_ROW};
        term missing = find_rows(pool, space, node, variable, rows);
        if (space->row_of.count + space->pending.count > MOST_NODES ||
            (missing && !vector_push(h, &space->pending, missing)))
            return NULL;
        is_new = missing;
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
