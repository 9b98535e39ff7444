/* What the path's constraints say with no search: learn.c takes each conjunct in, and deduce.c
 * works out what follows for a term. */
#ifndef SOLVER_KNOWN_KNOWLEDGE_H
#define SOLVER_KNOWN_KNOWLEDGE_H

#include "solver/known/bounds.h"
#include "solver/known/domains.h"
#include "solver/known/order.h"

typedef struct {
    view *view;
    uint64_t stages; /* which of STAGE_LOOKUP and STAGE_BYTES learn; fixed while the view lasts */
    domains domains;
    order order;
    column stated; /* by term: bounds in the view */

    /* Deductions, remembered until knowledge_refresh(). */
    marks has_deduced;
    column positions;
    VECTOR(bounds) deduced;
    unsigned fuel;
} knowledge;

/* Makes the view tell `k` of each conjunct. */
void knowledge_attach(knowledge *k, view *v);
void knowledge_free(knowledge *k);

/* What conjuncts said of this very term, and its own facts. Of a term of up to 64 bits. */
bounds knowledge_stated(const knowledge *k, term t);

/* The same with what follows from its operands and from order, as far as bounded work goes. */
bounds knowledge_deduce(knowledge *k, term t);

/* Must come between a move of the view and the next deduction. */
void knowledge_refresh(knowledge *k);

#endif
