/* Evaluates a cone under many assignments at once, which is far cheaper than one at a time. */
#ifndef SOLVER_LANES_H
#define SOLVER_LANES_H

#include "solver/cone.h"
#include "solver/literal.h"

enum { LANE_COUNT = 64 };

typedef struct {
    uint64_t values[LANE_COUNT];
} lane_row;

typedef struct {
    column positions; /* of each term's row */
    VECTOR(lane_row) rows;
    numbers inputs; /* the cone's OP_VARIABLE terms, whose rows the caller fills */
} lanes;

/* Returns false if a term is wider than 64 bits or memory runs out. */
bool lanes_prepare(lanes *l, const term_pool *pool, const cone *c);
void lanes_run(lanes *l, const term_pool *pool, const cone *c);
void lanes_free(heap *h, lanes *l);

static inline uint64_t *lanes_of(const lanes *l, term t)
{
    return l->rows.items[column_get(&l->positions, t)].values;
}

/* One bit for each lane. */
uint64_t lanes_where(const lanes *l, literal holds);

#endif
