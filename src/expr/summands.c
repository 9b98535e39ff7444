#include "expr/summands.h"

#include "expr/rules.h"
#include "expr/slices.h"

enum { LEVELS = 4, NODES = 1 << LEVELS };

/* The top of a tree of additions and subtractions. Node 1 is the root, and the operands of node
 * i are at 2i and 2i + 1. */
typedef struct {
    term terms[NODES];
    bool negated[NODES];
} sum_tree;

static sum_tree unfold(const term_pool *pool, term t)
{
    sum_tree tree = {.terms[1] = t};
    for (size_t i = 1; i < NODES / 2; i++) {
        const term_node *node = term_at(pool, tree.terms[i]);
        if (node->op != OP_ADD && node->op != OP_SUB)
            continue;
        tree.terms[2 * i] = node->operands[0];
        tree.terms[2 * i + 1] = node->operands[1];
        tree.negated[2 * i] = tree.negated[i];
        tree.negated[2 * i + 1] = tree.negated[i] != (node->op == OP_SUB);
    }
    return tree;
}

/* Only the path to the root is built again, so the rest stays shared. */
static term with_zero_at(term_pool *pool, const sum_tree *tree, unsigned index)
{
    term result = term_const(pool, term_width(pool, tree->terms[1]), 0);
    for (; index > 1; index /= 2) {
        term_op op = term_at(pool, tree->terms[index / 2])->op;
        term sibling = tree->terms[index ^ 1];
        result = index % 2 ? term_binary(pool, op, sibling, result)
                           : term_binary(pool, op, result, sibling);
    }
    return result;
}

bool drop_shared_summand(term_pool *pool, term *a, term *b, bool opposite)
{
    sum_tree left = unfold(pool, *a), right = unfold(pool, *b);
    for (unsigned i = 1; i < NODES; i++) {
        if (!left.terms[i] || term_is_const(pool, left.terms[i]))
            continue;
        for (unsigned j = 1; j < NODES; j++) {
            if (left.terms[i] == right.terms[j] &&
                (left.negated[i] != right.negated[j]) == opposite) {
                *a = with_zero_at(pool, &left, i);
                *b = with_zero_at(pool, &right, j);
                return true;
            }
        }
    }
    return false;
}

/* An aligned base plus a small offset becomes a concatenation, whose constants are the base. */
static offset_form split_concatenation(term_pool *pool, term t)
{
    uint64_t constant = 0;
    unsigned end = term_width(pool, t);
    slices row;
    row.count = 0;
    slices_add(pool, &row, t, 0, end);
    for (slice *s = row.items; s < row.items + row.count; s++) {
        end -= s->width;
        if (term_is_const(pool, s->source)) {
            constant |= term_value(pool, s->source) << end;
            s->source = term_const(pool, s->width, 0);
        }
    }
    term rest = constant && row.count > 1 ? slices_join(pool, &row) : TERM_NONE;
    if (!rest)
        return (offset_form){.rest = t};
    return (offset_form){term_const(pool, term_width(pool, t), constant), rest, false};
}

offset_form split_offset(term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    if (node->op == OP_CONST)
        return (offset_form){.constant = t};
    if (has_constant(pool, node, OP_ADD))
        return (offset_form){node->operands[1], node->operands[0], false};
    if (node->op == OP_SUB && term_is_const(pool, node->operands[0]))
        return (offset_form){node->operands[0], node->operands[1], true};
    if (node->op == OP_CONCAT && node->facts.ones)
        return split_concatenation(pool, t);
    return (offset_form){.rest = t};
}
