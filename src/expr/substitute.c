/* Rebuilds a term over other variables. The replacer may build, evaluate and substitute too, so the
 * walk keeps its state to itself. */
#include "expr/term.h"
#include "support/map.h"
#include "support/vector.h"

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
        result =
            node.op == OP_VARIABLE ? replace(current, user) : term_rebuild(pool, &node, images);
        going = result && map_set(pool->heap, &done, current, result);
        pending.count--;
    }
    map_free(pool->heap, &done);
    vector_free(pool->heap, &pending);
    return going ? result : TERM_NONE;
}
