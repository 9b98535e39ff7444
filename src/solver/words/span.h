/* The least and greatest values of polynomials. A tight span shows that a sum does not wrap around
 * or that a comparison is fixed, which is what lets equal values get equal polynomials.
 *
 * A span is kept for a polynomial's primitive part, so what is known of x + y is known of
 * 7 - 2x - 2y too. Spans hold on every input that meets the conditions assumed so far. */
#ifndef SOLVER_WORDS_SPAN_H
#define SOLVER_WORDS_SPAN_H

#include "solver/words/polynomial.h"

/* p = scale * primitive + offset. The primitive part has no constant and no common factor, and its
 * last factor is positive. That of a constant is zero. */
typedef struct {
    poly primitive;
    integer scale, offset;
} scaled_form;

scaled_form scaled_form_of(algebra *g, poly p);

span span_of(algebra *g, poly p);
span span_between(int64_t least, int64_t most);
span span_add(span a, span b);
span span_scale(span s, integer k);
span span_multiply(span a, span b);
span span_hull(span a, span b);
static inline integer span_size(span s) { return integer_subtract(s.most, s.least); }
static inline bool span_is_point(span s) { return integer_equal(s.least, s.most); }

/* The bits of the largest magnitude that a summand can have. */
unsigned magnitude_bits(algebra *g, poly p);

/* The caller vouches for the span. Returns whether it is news. */
bool narrow(algebra *g, poly p, span s);

/* The same for a span that does not follow linearly from what defines the atoms, and so is a fact
 * for the linear solver too. */
void narrow_as_fact(algebra *g, poly p, span s);

/* The atom, which lies within the span; or its value, if there is only one. */
poly atom_within(algebra *g, atom_meaning meaning, span s);

/* These also give the result the span that follows from those of the operands, which is tighter
 * than that of its summands when an operand is a remainder. */
poly spanned_sum(algebra *g, poly p, integer k, poly q); /* p + k * q */
poly spanned_product(algebra *g, poly p, poly q);

/* Lists p * q among the products that lemmas are made for, if it is not linear. */
void note_product(algebra *g, poly p, poly q, poly result);
product product_at(const algebra *g, uint32_t number);

#endif
