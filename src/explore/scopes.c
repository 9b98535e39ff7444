#include "explore/scopes.h"

#define RUN_FLAG (UINT64_C(1) << (SCOPE_BITS - 1))

void scopes_reset(heap *h, scope_tree *tree)
{
    tree->root += tree->nodes.count + 1;
    if (tree->root >= RUN_FLAG - UINT32_MAX)
        tree->root = 0;
    vector_free(h, &tree->nodes);
    scopes_end_run(tree, false);
}

void scopes_end_run(scope_tree *tree, bool another)
{
    tree->runs = (tree->runs + 1) % RUN_FLAG;
    tree->in_run = another;
}

scope scope_current(const scope_tree *tree)
{
    return tree->in_run ? RUN_FLAG | tree->runs : tree->root;
}

scope scope_open(heap *h, scope_tree *tree, scope parent)
{
    if (!tree->nodes.count && !vector_push(h, &tree->nodes, (scope_node){0}))
        return parent;
    const scope_node *nodes = tree->nodes.items, *above = &nodes[parent - tree->root];
    const scope_node *far = &nodes[above->jump];
    scope_node made = {(uint32_t)(parent - tree->root), above->depth + 1, 0};
    bool equal_leaps = above->depth - far->depth == far->depth - nodes[far->jump].depth;
    made.jump = equal_leaps ? far->jump : made.parent;
    return vector_push(h, &tree->nodes, made) ? tree->root + tree->nodes.count - 1 : parent;
}

bool scope_is_live(const scope_tree *tree, scope s)
{
    return s == scope_current(tree) || s == tree->root || s - tree->root < tree->nodes.count;
}

scope scope_inner(const scope_tree *tree, scope a, scope b)
{
    scope outer = a < b ? a : b, inner = a < b ? b : a;
    if (outer == inner || outer == tree->root)
        return inner;
    if (inner & RUN_FLAG)
        return NO_SCOPE;
    const scope_node *nodes = tree->nodes.items, *wanted = &nodes[outer - tree->root];
    const scope_node *at = &nodes[inner - tree->root];
    while (at->depth > wanted->depth)
        at = &nodes[nodes[at->jump].depth >= wanted->depth ? at->jump : at->parent];
    return at == wanted ? inner : NO_SCOPE;
}
