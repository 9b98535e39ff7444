/* Terms as bytes, in the form that shards and the shared cache have in common: see docs/formats.md.
 * A stored term is one node, which names its operands by their numbers in a list. */
#ifndef EXPR_STORED_H
#define EXPR_STORED_H

#include "expr/term.h"
#include "support/codec.h"
#include "support/map.h"

/* Stored codes are below this, so a file may use the numbers from here on for other records. */
enum { STORED_CODE_LIMIT = 64 };

typedef VECTOR(term) term_vector;

/* Distinct terms, each after its operands. A zeroed one is empty. */
typedef struct {
    term_vector terms, stack;
    map numbers;
} term_list;

/* The operand of `node` that is listed at `index` among them. */
typedef term operand_order(const void *user, const term_node *node, unsigned index);

/* Appends what the list lacks of `root`, depth first. A failure shows as `heap->exhausted`. */
void term_list_add(term_list *list, const term_pool *pool, term root, operand_order *order,
                   const void *user);

/* Counts from 1; 0 if the term is not listed. */
uint64_t term_list_number(const term_list *list, term t);

void term_list_free(heap *h, term_list *list);

/* Writes one node, with the numbers that the file gives its operands or, if it is one, its
 * variable. Returns false if its operator cannot be stored. */
bool put_term(encoder *e, const term_pool *pool, term t, const uint64_t operands[3],
              uint64_t variable);

/* Reads the number, from 1, of one of the `earlier` terms. A `width` of 0 takes any. */
term take_term_number(decoder *d, const term_pool *pool, const term_vector *earlier,
                      unsigned width);

/* Reads what follows a node's `code`, and appends the term to `earlier`. The decoder fails unless
 * the operands fit the operator, and a variable's number is below `variable_limit`. */
void take_term(decoder *d, term_pool *pool, term_vector *earlier, uint64_t code,
               uint64_t variable_limit);

#endif
