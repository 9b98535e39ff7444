/* The values of a term that chooses among constants by a few bits, as a read of a table does. */
#ifndef EXPR_TRUTH_TABLE_H
#define EXPR_TRUTH_TABLE_H

#include "expr/term.h"

enum { MOST_TRUTH_BITS = 8 };

/* Bit i of a row's number is the value of `bits[i]`. The bits are taken to be independent, so some
 * rows may never occur. */
typedef struct {
    term bits[MOST_TRUTH_BITS];
    unsigned count;
    uint64_t rows[1 << MOST_TRUTH_BITS];
} truth_table;

/* Returns false if `t` is no such term, or has more than `most_rows` rows. */
bool truth_table_of(const term_pool *pool, term t, uint64_t most_rows, truth_table *out);

/* The term for a table in which each bit of the result is constant, or is one of `bits` or its
 * opposite; else TERM_NONE. */
term truth_table_as_wiring(term_pool *pool, const truth_table *table, unsigned width);

/* The condition for a table of conditions, if that holds exactly where some of `bits` have given
 * values, or fails exactly there; else TERM_NONE. */
term truth_table_as_pattern(term_pool *pool, const truth_table *table);

#endif
