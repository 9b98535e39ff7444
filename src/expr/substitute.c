/* Rebuilds a term over other variables. The replacer may build, evaluate and substitute too, so the
 * walk keeps its state to itself. */
#include "expr/term.h"
#include "support/map.h"
#include "support/vector.h"

static term rebuild(term_pool *pool, const term_node *node, const term operands[3])
{
    switch (node->op) {
    case OP_NOT:
        return term_not(pool, operands[0]);
    case OP_ITE:
        return term_ite(pool, operands[0], operands[1], operands[2]);
    case OP_EXTRACT:
        return term_extract(pool, operands[0], (unsigned)node->value, node->width);
    case OP_SEXT:
        return term_sext(pool, operands[0], node->width);
    case OP_TUPLE:
        return term_tuple(pool, operands[0], operands[1], operands[2]);
    default:
        return term_binary(pool, node->op, operands[0], operands[1]);
    }
}

/* Gives the operands' images, or else returns the first operand that has none yet. */
static term find_images(const term_pool *pool, const map *done, const term_node *node,
                        term images[3])
{
    for (unsigned i = 0; i < node->arity; i++) {
        images[i] = node->operands[i];
        if (term_is_const(pool, images[i]))
            continue;
        const uint64_t *image = map_find(done, images[i]);
        if (!image)
            return images[i];
        images[i] = (term)*image;
    }
    return TERM_NONE;
}

term term_substitute(term_pool *pool, term t, term_replacer *replace, void *user)
{
    if (!t || term_is_const(pool, t))
        return t;
    map done = {0};
    VECTOR(term) pending = {0};
    term result = TERM_NONE;
    bool going = vector_push(pool->heap, &pending, t);
    while (going && pending.count) {
        term current = vector_last(&pending), images[3] = {TERM_NONE};
        term_node node = *term_at(pool, current);
        term missing = find_images(pool, &done, &node, images);
        if (missing) {
            going = vector_push(pool->heap, &pending, missing);
            continue;
        }
        result = node.op == OP_VARIABLE ? replace(current, user) : rebuild(pool, &node, images);
        going = result && map_set(pool->heap, &done, current, result);
        pending.count--;
    }
    map_free(pool->heap, &done);
    vector_free(pool->heap, &pending);
    return going ? result : TERM_NONE;
}
