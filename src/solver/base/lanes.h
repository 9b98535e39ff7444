/* Evaluates a cone under many assignments at once, which is far cheaper than one at a time. */
#ifndef SOLVER_BASE_LANES_H
#define SOLVER_BASE_LANES_H

#include "expr/pair.h"
#include "solver/base/cone.h"
#include "solver/base/literal.h"

enum { LANE_COUNT = 64 };

typedef struct {
    uint64_t values[LANE_COUNT];
} lane_row;

typedef struct {
    column positions; /* of each term's row; a wide term has one for each word */
    VECTOR(lane_row) rows;
    numbers inputs; /* the cone's OP_VARIABLE terms, whose rows the caller fills */
    /* If set before lanes_prepare(), a term in which unwritten memory occurs gets one more row, of
     * the bits that may depend on it. */
    bool tracks_doubt;
} lanes;

/* The work of one assignment, in narrow terms. */
uint64_t lanes_cost(const term_pool *pool, const cone *c);

/* Returns false if memory runs out. */
bool lanes_prepare(lanes *l, const term_pool *pool, const cone *c);
void lanes_free(heap *h, lanes *l);

/* Evaluates a stretch of the cone's order, given the values of the terms before it. */
void lanes_run_part(lanes *l, const term_pool *pool, const cone *c, size_t first, size_t end);

static inline void lanes_run(lanes *l, const term_pool *pool, const cone *c)
{
    lanes_run_part(l, pool, c, 0, c->order.count);
}

static inline uint64_t *lanes_of(const lanes *l, term t)
{
    return l->rows.items[column_get(&l->positions, t)].values;
}

/* The low two words of a term's value. */
static inline word_pair lanes_pair(const lanes *l, const term_pool *pool, term t, int lane)
{
    const lane_row *rows = &l->rows.items[column_get(&l->positions, t)];
    return (word_pair){rows[0].values[lane], term_width(pool, t) > 64 ? rows[1].values[lane] : 0};
}

/* One bit for each lane. */
uint64_t lanes_where(const lanes *l, literal holds);

/* The lanes in which other values of the unwritten variables might change the literal. None unless
 * `tracks_doubt` is set. */
uint64_t lanes_in_doubt(const lanes *l, const term_pool *pool, literal holds);

#endif
