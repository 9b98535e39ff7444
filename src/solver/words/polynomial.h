/* Polynomials over the integers in normal form, so that equal ones have equal numbers. Their
 * variables are *atoms*: input words, and whatever else is no polynomial, such as a quotient.
 *
 * Every atom has one value for each input, which its kind defines. So has every polynomial, and
 * each operation in this folder returns one with exactly the value that it promises, on every input
 * that meets the conditions assumed so far. Nothing is approximated before linear.c.
 *
 * After `failed` is set the operations still end, but their results mean nothing. */
#ifndef SOLVER_WORDS_POLYNOMIAL_H
#define SOLVER_WORDS_POLYNOMIAL_H

#include "solver/base/budget.h"
#include "solver/base/interner.h"
#include "solver/words/integer.h"

typedef uint32_t poly, monomial, atom;

enum { POLY_ZERO, POLY_ONE };
enum { MONOMIAL_ONE, MOST_DEGREE = 12 };

typedef struct {
    integer least, most;
} span;

typedef enum {
    /* These three are flags: 1 or 0. */
    ATOM_AT_LEAST_ZERO, /* a >= 0 */
    ATOM_IS_ZERO,       /* a == 0 */
    ATOM_BOTH,          /* a and b, which are 1 or 0 */
    ATOM_INPUT,         /* the input word whose lowest byte is the variable a */
    ATOM_NAME,          /* a, which is too large to multiply out */
    ATOM_CHOICE,        /* a ? b : c */
    ATOM_FLOOR,         /* a / b rounded down, for a constant b > 1 */
    ATOM_QUOTIENT,      /* a / b rounded down if b > 0, and otherwise 0 */
    ATOM_AND            /* a & b, neither negative */
} atom_kind;

typedef struct {
    uint32_t kind;
    poly a, b, c;
} atom_meaning;

/* result = a * b, where neither is constant. */
typedef struct {
    poly a, b, result;
} product;

typedef struct {
    span span;
    uint32_t epoch; /* in which the spans of its atoms were last taken in; 0 for never */
} known_span;

typedef struct {
    heap *heap;
    budget *budget;
    bool failed;
    uint64_t work, most_work; /* in summands */

    interner atoms, monomials, polys, products;
    column alone;   /* by monomial: the polynomial that is just that */
    numbers stream; /* the polynomials being written, innermost last */

    /* span.c's */
    column primitives, span_of; /* by polynomial: the primitive part; a position in `spans` */
    VECTOR(known_span) spans;
    uint32_t epoch;
    numbers facts; /* polynomials that are at least zero, for reasons that are not linear */

    /* quotient.c's */
    map floors;
    bool undoes_reciprocal; /* if that could nest, it could lead back to where it began */
} algebra;

/* Sets `failed` when memory runs out. algebra_free() is due either way. */
void algebra_start(algebra *g, budget *b, uint64_t most_work);
void algebra_free(algebra *g);

/* Counts work, and tells whether to go on. */
bool algebra_spend(algebra *g, uint64_t work);

/* Sets `failed`, and gives zero, if the number is too large to store. */
integer algebra_checked(algebra *g, integer x);

/* Visits summands: the constant first, and the newest monomial last. */
typedef struct {
    size_t at, end;
    monomial monomial;
    integer factor;
} summands;

summands summands_of(const algebra *g, poly p);
bool next_summand(const algebra *g, summands *s);
unsigned poly_size(const algebra *g, poly p);

/* The last summand; of zero, the monomial 1 with the factor 0. */
summands poly_leader(const algebra *g, poly p);

/* A polynomial is written summand by summand in the order above. Another may be built meanwhile. */
static inline size_t poly_begin(const algebra *g) { return g->stream.count; }
void poly_append(algebra *g, monomial m, integer factor);
poly poly_end(algebra *g, size_t begun);

/* Its atoms, oldest first and repeated for a power. Returns their number. */
unsigned monomial_atoms(const algebra *g, monomial m, atom atoms[MOST_DEGREE]);
monomial monomial_of(algebra *g, const atom *atoms, unsigned count);

atom_meaning meaning_of(const algebra *g, atom x);
static inline bool kind_is_flag(uint32_t kind) { return kind <= ATOM_BOTH; }

/* The atom must get a span before anything else is done with it: see span.h. */
poly poly_new_atom(algebra *g, atom_meaning meaning);
poly poly_of_monomial(algebra *g, monomial m);
poly poly_of_atom(algebra *g, atom x);
bool monomial_is_atom(const algebra *g, monomial m, atom *x);
bool poly_is_atom(const algebra *g, poly p, atom *x);

/* The newest atom of a polynomial that is not constant. */
atom poly_newest_atom(const algebra *g, poly p);

poly poly_constant(algebra *g, integer value);
bool poly_is_constant(const algebra *g, poly p);
integer poly_constant_part(const algebra *g, poly p);
integer poly_factor_of(const algebra *g, poly p, monomial m);

/* The most atoms in one monomial that are flags, or that are not. */
unsigned poly_degree(const algebra *g, poly p, bool in_flags);

/* p + k * q */
poly poly_add_multiple(algebra *g, poly p, integer k, poly q);
poly poly_add(algebra *g, poly p, poly q);
poly poly_subtract(algebra *g, poly p, poly q);
poly poly_negate(algebra *g, poly p);
poly poly_scale(algebra *g, poly p, integer k);
poly poly_shift(algebra *g, poly p, integer k); /* p + k */
poly poly_plus(algebra *g, poly p, int64_t k);
poly poly_multiply(algebra *g, poly p, poly q);

/* p = divisor * quotient + the result, whose factors are the least in magnitude. Polynomials that
 * are congruent factor by factor get the same result. `quotient` may be NULL. */
poly poly_reduce(algebra *g, poly p, integer divisor, poly *quotient);

/* The sum of those summands that `factor` times `m` divides, each divided by that. */
poly poly_cofactor(algebra *g, poly p, monomial m, integer factor);

#endif
