/* Hash-consed bit-vector terms. Equal structure gives an equal id, and terms are simplified as they
 * are built, so a constructor may return any equivalent term.
 *
 * Every variable is one byte, numbered in the order in which its path made it; wider inputs are
 * concatenations. A constructor returns TERM_NONE when memory runs out or an operand is TERM_NONE,
 * and the accessors take TERM_NONE as a non-constant. Nothing recurses on a term's depth. */
#ifndef EXPR_TERM_H
#define EXPR_TERM_H

#include <stdint.h>

#include "expr/operators.h"
#include "support/heap.h"

typedef uint32_t term;

enum {
    TERM_NONE = 0,
    TERM_FALSE = 1,
    TERM_TRUE = 2,
    TERM_ID_BITS = 28, /* public handles have room for no more */
    TERM_MAX_BITS = 512,
    TERM_MAX_WORDS = TERM_MAX_BITS / 64
};

#define VARIABLES_NONE UINT32_MAX
#define VARIABLES_MANY (UINT32_MAX - 1)

typedef struct {
    uint64_t least, most; /* unsigned and inclusive */
} interval;

/* What holds of a value for all inputs. It describes terms of up to 64 bits. */
typedef struct {
    uint64_t zeros, ones;
    interval range;
} term_facts;

/* What occurs in a term. A function of libm is a floating-point operation too. */
enum { HAS_FLOAT = 1, HAS_FUNCTION = 2 };

typedef struct {
    uint8_t op, arity;
    uint16_t width;
    term operands[3];
    uint32_t variable;  /* the only one that occurs, VARIABLES_NONE or VARIABLES_MANY */
    bool uninitialized; /* a variable occurs that stands for unwritten memory, not for input */
    uint8_t marks;      /* the collector's */
    bool plain : 1;     /* an operation built while `rewrite` was false, and distinct for that */
    bool deferred : 1;  /* an OP_LOOKUP occurs: see lookup.h */
    uint8_t floats;     /* HAS_FLOAT and HAS_FUNCTION */
    uint64_t value;     /* a constant of up to 64 bits; see also operator_form */
    uint64_t hash;      /* of the structure alone: the same whatever else was built or collected */
    term_facts facts;
} term_node;

typedef struct term_store term_store;

typedef struct {
    heap *heap;
    term_node *nodes;
    uint32_t limit;  /* every id is below this */
    bool rewrite;    /* false leaves only constant folding */
    bool has_floats; /* an OP_FLOAT has been built */
    term_store *store;
} term_pool;

bool term_pool_init(term_pool *pool, heap *h);
void term_pool_free(term_pool *pool); /* also takes a zeroed pool, or one that failed to start */

/* The pointer is valid until the next term is built. */
static inline const term_node *term_at(const term_pool *pool, term t) { return &pool->nodes[t]; }
static inline unsigned term_width(const term_pool *pool, term t) { return pool->nodes[t].width; }
static inline uint64_t term_hash(const term_pool *pool, term t) { return pool->nodes[t].hash; }

static inline interval term_range(const term_pool *pool, term t)
{
    return pool->nodes[t].facts.range;
}

static inline bool term_is_const(const term_pool *pool, term t)
{
    return pool->nodes[t].op == OP_CONST;
}

/* Of a constant of up to 64 bits. */
static inline uint64_t term_value(const term_pool *pool, term t) { return pool->nodes[t].value; }

/* Of any constant: all TERM_MAX_WORDS words, least significant first. */
void term_words(const term_pool *pool, term t, uint64_t words[TERM_MAX_WORDS]);

static inline uint64_t low_mask(unsigned bits)
{
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* Both keep the low `width` bits. */
term term_const(term_pool *pool, unsigned width, uint64_t value);
term term_const_words(term_pool *pool, unsigned width, const uint64_t *words);
static inline term term_bool(bool value) { return value ? TERM_TRUE : TERM_FALSE; }

term term_variable(term_pool *pool, uint32_t number, bool uninitialized);
term term_tuple(term_pool *pool, term first, term second, term third);

term term_not(term_pool *pool, term x);
term term_unary(term_pool *pool, term_op op, term x);          /* any of FORM_UNARY */
term term_binary(term_pool *pool, term_op op, term a, term b); /* any with two operands */
term term_ite(term_pool *pool, term condition, term then, term otherwise);
term term_extract(term_pool *pool, term x, unsigned lowest_bit, unsigned width);
term term_zext(term_pool *pool, term x, unsigned width);
term term_sext(term_pool *pool, term x, unsigned width);
term term_neg(term_pool *pool, term x);
term term_rotl(term_pool *pool, term x, term count);
term term_rotr(term_pool *pool, term x, term count);
term term_bswap(term_pool *pool, term x);

/* The operation of `node`, which has operands, on others of the same widths. */
term term_rebuild(term_pool *pool, const term_node *node, const term operands[3]);

#define TERM_SHORTHAND(name, expression)                                                           \
    static inline term name(term_pool *pool, term a, term b) { return expression; }

TERM_SHORTHAND(term_and, term_binary(pool, OP_AND, a, b))
TERM_SHORTHAND(term_or, term_binary(pool, OP_OR, a, b))
TERM_SHORTHAND(term_xor, term_binary(pool, OP_XOR, a, b))
TERM_SHORTHAND(term_add, term_binary(pool, OP_ADD, a, b))
TERM_SHORTHAND(term_sub, term_binary(pool, OP_SUB, a, b))
TERM_SHORTHAND(term_mul, term_binary(pool, OP_MUL, a, b))
TERM_SHORTHAND(term_concat, term_binary(pool, OP_CONCAT, a, b))
TERM_SHORTHAND(term_eq, term_binary(pool, OP_EQ, a, b))
TERM_SHORTHAND(term_ult, term_binary(pool, OP_ULT, a, b))
TERM_SHORTHAND(term_slt, term_binary(pool, OP_SLT, a, b))
TERM_SHORTHAND(term_ne, term_not(pool, term_eq(pool, a, b)))
TERM_SHORTHAND(term_ule, term_not(pool, term_ult(pool, b, a)))
TERM_SHORTHAND(term_sle, term_not(pool, term_slt(pool, b, a)))

/* Rebuilds `t` with each variable replaced by the 8-bit term that `replace` returns for it. */
typedef term term_replacer(term variable, void *user);
term term_substitute(term_pool *pool, term t, term_replacer *replace, void *user);

/* Writes `t` for people, as snprintf() does; a huge term is cut short with "...". */
size_t term_format(const term_pool *pool, term t, char *buffer, size_t size);

/* Collection never moves a term. The owner marks every term that it still holds, then sweeps; ids
 * that were not reached are used again. Marking and sweeping stop when the heap does not allow the
 * run to go on, which loses nothing: the sweep then returns false, and is still wanted. */
void term_make_permanent(term_pool *pool, term t); /* keeps it as long as the pool */
/* An owner that loses much by a sweep is `reluctant`, and is asked less often. */
bool term_pool_wants_sweep(const term_pool *pool, bool reluctant);
void term_begin_marking(term_pool *pool);
void term_mark(term_pool *pool, term t);
void term_abandon_marking(term_pool *pool); /* the sweep that follows frees nothing */
bool term_sweep(term_pool *pool);

/* What the pool has allocated for nodes to come, and the system has not had to supply yet. */
size_t term_pool_untouched_bytes(const term_pool *pool);

/* After a whole sweep: gives back the room above the highest id that is still in use. */
void term_pool_shrink(term_pool *pool);

#endif
