/* Where a public value may be used. Each path numbers its own variables and objects, so a value
 * means something only on the path that made its parts, and on that path's descendants.
 *
 * Scopes form a tree. Constants live in the root. Each run of a body is a leaf that ends with the
 * run. A manual path opens a new scope when it makes an input or an object after a fork. */
#ifndef EXPLORE_SCOPES_H
#define EXPLORE_SCOPES_H

#include "expr/term.h"
#include "support/vector.h"

typedef uint64_t scope;

#define SCOPE_BITS (64 - TERM_ID_BITS)
#define NO_SCOPE UINT64_MAX

typedef struct {
    uint32_t parent, depth;
    uint32_t jump; /* a farther ancestor, which makes a search take logarithmic time */
} scope_node;

/* A zeroed one has just its root. */
typedef struct {
    scope root;
    VECTOR(scope_node) nodes; /* of the scopes from the root on, once there are any others */
    uint64_t runs;
    bool in_run;
} scope_tree;

/* Ends every scope, the root included. */
void scopes_reset(heap *h, scope_tree *tree);

/* Ends the scope of the last run, and with `another` opens a new one. */
void scopes_end_run(scope_tree *tree, bool another);

/* The scope of the current run, or else the root. */
scope scope_current(const scope_tree *tree);

/* Returns `parent` when memory runs out. */
scope scope_open(heap *h, scope_tree *tree, scope parent);

bool scope_is_live(const scope_tree *tree, scope s);

/* The inner of two live scopes; NO_SCOPE if neither holds the other. */
scope scope_inner(const scope_tree *tree, scope a, scope b);

#endif
