#include "expr/stored.h"

#include "expr/float_term.h"

#define CHECK_CODE(id, name, form, arity, commutes, code)                                          \
    _Static_assert((code) < STORED_CODE_LIMIT && ((code) == 0) == ((form) == FORM_INTERNAL),       \
                   "every operator that is solved needs a stored code");
OPERATORS(CHECK_CODE)

/* Marks a stack entry whose operands are listed. */
enum { FINISHED = 1 << TERM_ID_BITS };

uint64_t term_list_number(const term_list *list, term t)
{
    const uint64_t *number = map_find(&list->numbers, t);
    return number ? *number : 0;
}

void term_list_add(term_list *list, const term_pool *pool, term root, operand_order *order,
                   const void *user)
{
    heap *h = pool->heap;
    list->stack.count = 0;
    vector_push(h, &list->stack, root);
    while (list->stack.count && !h->exhausted) {
        uint32_t entry = vector_pop(&list->stack);
        term t = entry & ~(uint32_t)FINISHED;
        const term_node *node = term_at(pool, t);
        if (entry & FINISHED) {
            if (vector_push(h, &list->terms, t))
                map_set(h, &list->numbers, t, list->terms.count);
        } else if (!term_list_number(list, t)) {
            vector_push(h, &list->stack, t | FINISHED);
            for (unsigned index = node->arity; index-- > 0;)
                vector_push(h, &list->stack, order(user, node, index));
        }
    }
}

void term_list_free(heap *h, term_list *list)
{
    vector_free(h, &list->terms);
    vector_free(h, &list->stack);
    map_free(h, &list->numbers);
}

static void put_constant(encoder *e, const term_pool *pool, term t)
{
    uint64_t words[TERM_MAX_WORDS];
    term_words(pool, t, words);
    for (unsigned i = 0; i * 64 < term_width(pool, t); i++)
        put_number(e, words[i]);
}

bool put_term(encoder *e, const term_pool *pool, term t, const uint64_t operands[3],
              uint64_t variable)
{
    const term_node *node = term_at(pool, t);
    put_number(e, op_stored_code(node->op));
    put_number(e, node->width);
    if (node->op == OP_FLOAT) /* it says how many operands follow */
        put_number(e, node->value);
    for (unsigned i = 0; i < node->arity; i++)
        put_number(e, operands[i]);
    switch (op_form(node->op)) {
    case FORM_CONST:
        put_constant(e, pool, t);
        break;
    case FORM_VARIABLE:
        put_number(e, variable);
        break;
    case FORM_EXTRACT:
        put_number(e, node->value);
        break;
    case FORM_INTERNAL:
    case FORM_UNARY:
    case FORM_BINARY:
    case FORM_PREDICATE:
    case FORM_ITE:
    case FORM_CONCAT:
    case FORM_SEXT:
    case FORM_FLOAT:
        break;
    }
    return op_stored_code(node->op) != 0;
}

term take_term_number(decoder *d, const term_pool *pool, const term_vector *earlier, unsigned width)
{
    uint64_t number = take_below(d, earlier->count + 1);
    term t = number ? earlier->items[number - 1] : TERM_NONE;
    d->failed |= !t || (width && term_width(pool, t) != width);
    return d->failed ? TERM_NONE : t;
}

static term take_constant(decoder *d, term_pool *pool, unsigned width)
{
    uint64_t words[TERM_MAX_WORDS] = {0};
    for (unsigned i = 0; i * 64 < width; i++)
        words[i] = take_number(d);
    return term_const_words(pool, width, words);
}

static term take_float(decoder *d, term_pool *pool, const term_vector *earlier)
{
    float_operation op = float_unpack(take_below(d, UINT16_MAX + 1));
    term operands[3] = {take_term_number(d, pool, earlier, 0)};
    unsigned width = term_width(pool, operands[0]);
    if (!operands[0] || !float_is_valid(op, width))
        return TERM_NONE;
    for (unsigned i = 1; i < float_arity(op); i++)
        operands[i] =
            take_term_number(d, pool, earlier, op.kind == FLOAT_SCALE ? SCALE_BITS : width);
    return term_float(pool, op, operands[0], operands[1], operands[2]);
}

/* TERM_NONE if the operands do not fit the operator. */
static term take_node(decoder *d, term_pool *pool, const term_vector *earlier, term_op op,
                      unsigned width, uint64_t variable_limit)
{
    bool begins_with_operand = op_arity(op) && op != OP_FLOAT;
    term a =
        begins_with_operand ? take_term_number(d, pool, earlier, op == OP_ITE ? 1 : 0) : TERM_NONE;
    if (begins_with_operand && !a)
        return TERM_NONE;
    unsigned first = term_width(pool, a);
    switch (op_form(op)) {
    case FORM_CONST:
        return take_constant(d, pool, width);
    case FORM_VARIABLE:
        return term_variable(pool, (uint32_t)take_below(d, variable_limit), false);
    case FORM_UNARY:
        return term_unary(pool, op, a);
    case FORM_BINARY:
    case FORM_PREDICATE:
        return term_binary(pool, op, a, take_term_number(d, pool, earlier, first));
    case FORM_ITE: {
        term then = take_term_number(d, pool, earlier, width);
        return term_ite(pool, a, then, take_term_number(d, pool, earlier, width));
    }
    case FORM_CONCAT:
        if (width <= first)
            return TERM_NONE;
        return term_concat(pool, a, take_term_number(d, pool, earlier, width - first));
    case FORM_EXTRACT: {
        unsigned lowest = (unsigned)take_below(d, first);
        return width <= first - lowest ? term_extract(pool, a, lowest, width) : TERM_NONE;
    }
    case FORM_SEXT:
        return width >= first ? term_sext(pool, a, width) : TERM_NONE;
    case FORM_FLOAT:
        return take_float(d, pool, earlier);
    case FORM_INTERNAL:
        break;
    }
    return TERM_NONE;
}

/* OP_NONE if there is no such code. */
static term_op op_of_stored_code(uint64_t code)
{
    for (term_op op = OP_NONE; op < OP_COUNT; op++)
        if (op_stored_code(op) == code)
            return op;
    return OP_NONE;
}

void take_term(decoder *d, term_pool *pool, term_vector *earlier, uint64_t code,
               uint64_t variable_limit)
{
    unsigned width = (unsigned)take_below(d, TERM_MAX_BITS + 1);
    term_op op = op_of_stored_code(code);
    term t = width ? take_node(d, pool, earlier, op, width, variable_limit) : TERM_NONE;
    d->failed |= !t || term_width(pool, t) != width || !vector_push(pool->heap, earlier, t);
}
