/* Affine arithmetic, which bounds rounding errors where intervals lose track of their source.
 *
 * A finite float is written as centre + sum(slopes[i] * e[i]) +- error, where each e[i] in [-1, 1]
 * stands for one term that others are computed from. In (c * 9 / 5) * 5 / 9 - c the slopes cancel,
 * and only the roundings' errors are left.
 *
 * This computes in the host's doubles, and allows for their errors too. The caller must have set
 * the default floating-point environment. */
#ifndef SOLVER_FLOATS_ENCLOSURE_H
#define SOLVER_FLOATS_ENCLOSURE_H

#include "solver/floats/value_set.h"

enum { MOST_SOURCES = 6 };

typedef struct {
    bool is_known; /* the rest means nothing otherwise; the float may then be infinite or a NaN */
    double centre, slopes[MOST_SOURCES], error;
} enclosure;

/* Whether enclosure_after() can know the node's value, or outcome. */
bool has_enclosure_rule(const term_pool *pool, const term_node *node);

/* Of a float with those values. It has no slope if `source` is MOST_SOURCES or more. */
enclosure enclosure_of_set(const value_set *s, unsigned width, unsigned source);

/* For a node that has a rule, and operands that are known. Each takes from `*values` what it rules
 * out; a comparison has no enclosure of its own. */
enclosure enclosure_after(const term_node *node, const enclosure *const in[3], value_set *values);

#endif
