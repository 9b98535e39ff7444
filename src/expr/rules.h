/* The rewrite rules, and the views of terms that they share. The tests prove each rule by name.
 *
 * A rule returns an equivalent term, or TERM_NONE if it does not apply. It never sees operands that
 * are all constant, and a commutative operation has its constant
 * second. It may decide by structure only, never by the order of ids, and may not count on an
 * operand, or a term that it builds, being simplified. Pointers to nodes stay valid while it runs.
 */
#ifndef EXPR_RULES_H
#define EXPR_RULES_H

#include "expr/float_operation.h"
#include "expr/store.h"

typedef struct {
    const char *name;
    uint64_t operations; /* ON() of each that it takes */
    term (*apply)(term_pool *pool, const shape *s);
} rule;

#define ON(op) (UINT64_C(1) << OP_##op)
_Static_assert(OP_COUNT <= 64, "a set of operators is one word");

/* Each list is tried in order, and ends with a rule of no name. */
extern const rule bit_rules[], logic_rules[], sum_rules[], product_rules[], comparison_rules[],
    choice_rules[];

const rule *rules_for(term_op op);
term rules_apply(term_pool *pool, const shape *s);

/* An OP_CONCAT, OP_EXTRACT or OP_SEXT to which no rule is applied. */
term build_exactly(term_pool *pool, term_op op, unsigned width, unsigned lowest_bit, term a,
                   term b);

/* Likewise an OP_FLOAT, or the constant that it gives. */
term build_float(term_pool *pool, float_operation op, term a, term b, term c);

/* An operation with a deferred operand, which no rule may see. */
term build_deferred(term_pool *pool, const shape *s);

static inline bool op_in(term_op op, uint64_t operations) { return operations >> op & 1; }

static inline const term_node *operand_of(const term_pool *pool, const term_node *node, unsigned i)
{
    return term_at(pool, node->operands[i]);
}

/* Whether the node is `op` with a constant second operand. */
static inline bool has_constant(const term_pool *pool, const term_node *node, term_op op)
{
    return node->op == op && term_is_const(pool, node->operands[1]);
}

/* The operand of a binary node that is not `t`; TERM_NONE if neither is. */
static inline term other_operand(const term_node *node, term t)
{
    if (node->operands[0] == t)
        return node->operands[1];
    return node->operands[1] == t ? node->operands[0] : TERM_NONE;
}

bool is_value(const term_pool *pool, term t, uint64_t value);
bool is_all_ones(const term_pool *pool, term t);
bool is_non_negative(const term_pool *pool, term t);
bool are_complements(const term_pool *pool, term a, term b);
term all_ones(term_pool *pool, unsigned width);

/* Known bits at any width; above 64 bits, those of the parts of a concatenation. */
typedef struct {
    wide zeros, ones;
} known_bits;

known_bits known_bits_of(const term_pool *pool, term t);

/* How many bits at one end of a constant or a concatenation are a constant, or are zeros. */
unsigned constant_head(const term_pool *pool, term t);
unsigned constant_tail(const term_pool *pool, term t);
unsigned zero_head(const term_pool *pool, term t);

/* How many top bits of a constant or an extension repeat the bit below them. */
unsigned sign_copies(const term_pool *pool, term t);

/* What an extension extends; any other term is returned as it is. */
term without_zero_head(const term_pool *pool, term t);

/* A rule of several lists: where one condition selects between two values of the first operand, and
 * any other is constant, the operation becomes a choice between its two results. */
term split_on_condition(term_pool *pool, const shape *s);

/* Another: an AND, OR, XOR or ADD in which each bit comes from one operand. */
term select_bits(term_pool *pool, const shape *s);

/* And a third: an ADD, SUB or MUL of one bit. */
term arithmetic_as_logic(term_pool *pool, const shape *s);

/* Of the list for logic, in rules_masks.c. */
term mask_as_choice(term_pool *pool, const shape *s);
term mask_each_lane(term_pool *pool, const shape *s);

#endif
