/* One constraint list, indexed. Moving to another list undoes back to their common ancestor and
 * adds the rest, so depth-first exploration pays once for each constraint. */
#ifndef SOLVER_BASE_VIEW_H
#define SOLVER_BASE_VIEW_H

#include "solver/base/column.h"
#include "solver/base/literal.h"
#include "solver/base/query.h"

/* Bits of `view.truth`. A conjunct is what is left when conjunctions are split. */
enum { TRUTH_FALSE = 1, TRUTH_TRUE = 2, TRUTH_CONJUNCT = 4 };

typedef struct {
    column *column;
    uint32_t index, old;
} view_change;

typedef struct {
    const constraints *list;
    uint32_t changes, conjuncts, words; /* the counts before its newest condition came */
} view_level;

typedef struct {
    term_pool *pool;
    constraints *list; /* held, so that the levels' addresses are not used again */
    VECTOR(view_level) levels;
    VECTOR(view_change) trail;
    VECTOR(uint64_t) words; /* records that are undone with their level, named by offset plus one */
    numbers conjuncts;      /* literals, oldest first */
    column truth;           /* by atom */

    /* Lists of the terms, inside conjuncts, that use a term or a variable. A term with one variable
     * counts as a direct user of it, and its inside is not indexed. */
    column term_users, variable_users;

    void (*learn)(void *learner, literal conjunct); /* may store through the view */
    void *learner;

    numbers stack;
    marks reached;
} view;

/* Returns false when memory runs out; the view is then fit only for view_free(). */
bool view_move(view *v, constraints *list);
void view_free(view *v); /* leaves an empty view */

/* Stores a value until the newest level is undone. */
void view_set(view *v, column *c, uint32_t index, uint32_t value);

/* The same for a record of `count` words, which the cell then names. */
void view_record(view *v, column *c, uint32_t index, const uint64_t *words, size_t count);

static inline const uint64_t *view_words(const view *v, uint32_t record)
{
    return &v->words.items[record - 1];
}

/* Lists are chains of one-word records, newest first. */
void view_link(view *v, column *heads, uint32_t index, uint32_t item);
static inline uint32_t link_item(const view *v, uint32_t link)
{
    return *view_words(v, link) >> 32;
}

static inline uint32_t link_next(const view *v, uint32_t link)
{
    return (uint32_t)*view_words(v, link);
}

static inline bool view_holds(const view *v, literal l)
{
    return column_get(&v->truth, literal_atom(l)) & (literal_wants(l) ? TRUTH_TRUE : TRUTH_FALSE);
}

/* Appends the conjuncts in which a variable occurs, but for those that an earlier call gave since
 * view_start_search(). Returns the number of terms visited. */
static inline void view_start_search(view *v) { marks_clear(&v->reached); }
size_t view_find_users(view *v, uint32_t variable, numbers *conjuncts);

#endif
