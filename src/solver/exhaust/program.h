/* Straight-line code on 32-bit values, which runs on many inputs side by side. It is simplified as
 * it is built, and equal steps are shared. A condition is a *mask*: all ones or all zeros. */
#ifndef SOLVER_EXHAUST_PROGRAM_H
#define SOLVER_EXHAUST_PROGRAM_H

#include "solver/base/interner.h"

enum { VECTOR_LANES = 16 };

typedef struct {
    uint32_t lanes[VECTOR_LANES];
} lane_vector;

typedef enum {
    /* For these three, `a` is the value or the index. */
    STEP_CONSTANT,
    STEP_COLUMN,  /* differs from lane to lane, and from row to row of a table */
    STEP_SETTING, /* the same for a whole table */
    STEP_ADD,
    STEP_MULTIPLY,
    STEP_MULTIPLY_HIGH,
    STEP_AND,
    STEP_OR,
    STEP_XOR,
    STEP_EQUAL,
    STEP_MAXIMUM, /* unsigned; the last that commutes */
    STEP_SUBTRACT,
    STEP_DIVIDE,     /* only for a < 2^31 and 0 < b < 2^31 */
    STEP_AND_NOT,    /* ~a & b */
    STEP_GREATER,    /* signed */
    STEP_SHIFT_LEFT, /* by 32 or more, all bits are shifted out */
    STEP_SHIFT_RIGHT,
    STEP_SHIFT_SIGNED,
    STEP_SELECT, /* the mask c ? a : b */
    /* These are in float_steps.h. */
    STEP_PAIR_FIRST,
    STEP_PAIR_SECOND,
    STEP_LOW_HALVES,
    STEP_HIGH_HALVES,
    STEP_FLOAT
} step_kind;

/* The number of a step, and so of its value. */
typedef uint32_t slot;

enum { SLOT_ZERO, SLOT_ONES };

typedef struct {
    uint32_t kind;
    slot a, b, c;
} step;

static inline unsigned step_arity(step s)
{
    return s.kind <= STEP_SETTING ? 0 : s.kind == STEP_SELECT ? 3 : 2;
}

static inline slot step_operand(step s, unsigned i) { return i == 0 ? s.a : i == 1 ? s.b : s.c; }

typedef struct {
    heap *heap;
    bool failed; /* it is too long, or memory ran out */
    interner steps;
    column possible_ones, is_mask; /* by slot */

    /* Set by program_finish(). */
    VECTOR(step) code; /* the result is the last */
    slot filter;       /* an early mask that has every lane that the result has; else the result */
    unsigned columns;
} program;

void program_start(program *p, heap *h);
void program_free(program *p);

step step_at(const program *p, slot s);

/* With no simplification. */
slot emit_exactly(program *p, step s, bool gives_mask);

slot emit_constant(program *p, uint32_t value);
slot emit_input(program *p, step_kind kind, uint32_t index, uint32_t possible_ones);
slot emit_binary(program *p, step_kind kind, slot a, slot b);
slot emit_with(program *p, step_kind kind, slot a, uint32_t constant);
slot emit_select(program *p, slot mask, slot then, slot otherwise);
slot emit_below(program *p, slot a, slot b); /* unsigned */
static inline slot emit_not(program *p, slot a) { return emit_binary(p, STEP_XOR, a, SLOT_ONES); }

static inline uint32_t possible_ones(const program *p, slot s)
{
    return column_get(&p->possible_ones, s);
}

/* The caller vouches that no other bit is ever set. */
slot restrict_ones(program *p, slot s, uint32_t ones);

/* Keeps the steps that the mask `result` needs. Returns false if the program has failed. */
bool program_finish(program *p, slot result, unsigned columns);

/* Gives the first of `rows` rows in which a lane sets the result, or `rows`. This one runs on any
 * processor, and `values` has room for a vector for each step. */
size_t program_interpret(const program *p, lane_vector *values, const uint32_t *settings,
                         const lane_vector *table, size_t rows);

#endif
