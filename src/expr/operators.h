/* The table of operators. A new one is a new row, after which the compiler lists the code that must
 * handle it: docs/solver.md has the steps.
 *
 * Code that must know every operator switches on a term_op and has no `default`. Code that only
 * looks for a few, as a rewrite rule does, names them and leaves any other alone. */
#ifndef EXPR_OPERATORS_H
#define EXPR_OPERATORS_H

#include <stdbool.h>
#include <stdint.h>

/* A forgotten operator would be a wrong proof, so this does not depend on the build's flags. */
#pragma GCC diagnostic error "-Wswitch"

/* How a node's width and `value` relate to its operands: all that it takes to build, print, store
 * and read one. */
typedef enum {
    FORM_INTERNAL, /* never rewritten, solved or stored */
    /* Any number of operators may have these. */
    FORM_UNARY,     /* as wide as its operand */
    FORM_BINARY,    /* as wide as both of its operands */
    FORM_PREDICATE, /* one bit, from two operands of one width */
    /* Each of these belongs to the operator of that name. */
    FORM_CONST,
    FORM_VARIABLE, /* `value` is its number */
    FORM_ITE,      /* condition, then, otherwise */
    FORM_CONCAT,   /* high, low; a zero extension is one of these */
    FORM_EXTRACT,  /* `value` is the lowest bit */
    FORM_SEXT,
    FORM_FLOAT /* `value` is a packed float_operation, which may have fewer operands */
} operator_form;

/* The meanings are SMT-LIB's, but see float_operation.h for FLOAT. A TUPLE holds three terms for a
 * public handle or a cell of memory, and lookup.h has LOG and LOOKUP.
 *
 * The stored code stands for the operator in shards and in the shared cache, and never changes.
 * A row's position is part of a term's hash, and so of the order of operands and of the inputs that
 * are found: add rows at the end. */
/* clang-format off */
#define OPERATORS(ROW) \
    /*  id        name        form            arity  commutes  stored code */ \
    ROW(NONE,     "none",     FORM_INTERNAL,  0,     false,    0) \
    ROW(CONST,    "const",    FORM_CONST,     0,     false,    1) \
    ROW(VARIABLE, "variable", FORM_VARIABLE,  0,     false,    2) \
    ROW(NOT,      "not",      FORM_UNARY,     1,     false,    3) \
    ROW(AND,      "and",      FORM_BINARY,    2,     true,     4) \
    ROW(OR,       "or",       FORM_BINARY,    2,     true,     5) \
    ROW(XOR,      "xor",      FORM_BINARY,    2,     true,     6) \
    ROW(ADD,      "add",      FORM_BINARY,    2,     true,     7) \
    ROW(SUB,      "sub",      FORM_BINARY,    2,     false,    8) \
    ROW(MUL,      "mul",      FORM_BINARY,    2,     true,     9) \
    ROW(UDIV,     "udiv",     FORM_BINARY,    2,     false,    10) \
    ROW(UREM,     "urem",     FORM_BINARY,    2,     false,    11) \
    ROW(SDIV,     "sdiv",     FORM_BINARY,    2,     false,    12) \
    ROW(SREM,     "srem",     FORM_BINARY,    2,     false,    13) \
    ROW(SHL,      "shl",      FORM_BINARY,    2,     false,    14) \
    ROW(LSHR,     "lshr",     FORM_BINARY,    2,     false,    15) \
    ROW(ASHR,     "ashr",     FORM_BINARY,    2,     false,    16) \
    ROW(EQ,       "eq",       FORM_PREDICATE, 2,     true,     17) \
    ROW(ULT,      "ult",      FORM_PREDICATE, 2,     false,    18) \
    ROW(SLT,      "slt",      FORM_PREDICATE, 2,     false,    19) \
    ROW(ITE,      "ite",      FORM_ITE,       3,     false,    20) \
    ROW(CONCAT,   "concat",   FORM_CONCAT,    2,     false,    21) \
    ROW(EXTRACT,  "extract",  FORM_EXTRACT,   1,     false,    22) \
    ROW(SEXT,     "sext",     FORM_SEXT,      1,     false,    23) \
    ROW(TUPLE,    "tuple",    FORM_INTERNAL,  3,     false,    0) \
    ROW(FLOAT,    "float",    FORM_FLOAT,     3,     false,    24) \
    ROW(LOG,      "log",      FORM_INTERNAL,  3,     false,    0) \
    ROW(LOOKUP,   "lookup",   FORM_INTERNAL,  3,     false,    0)
/* clang-format on */

#define OPERATOR_ID(id, ...) OP_##id,
typedef enum { OPERATORS(OPERATOR_ID) } term_op;

#define OPERATOR_ROW(id, ...) {__VA_ARGS__},
static const struct {
    const char *name;
    uint8_t form, arity;
    bool commutes;
    uint8_t stored_code; /* 0 if it cannot be stored */
} operator_table[] = {OPERATORS(OPERATOR_ROW)};

#define OP_COUNT (sizeof operator_table / sizeof *operator_table)

static inline const char *op_name(term_op op) { return operator_table[op].name; }
static inline operator_form op_form(term_op op) { return operator_table[op].form; }
static inline unsigned op_arity(term_op op) { return operator_table[op].arity; }
static inline bool op_commutes(term_op op) { return operator_table[op].commutes; }
static inline unsigned op_stored_code(term_op op) { return operator_table[op].stored_code; }

/* The comparisons of integers, whose order the solver reasons about. No other predicate is one. */
static inline bool op_compares(term_op op) { return op == OP_EQ || op == OP_ULT || op == OP_SLT; }

/* For `case NEVER_SOLVED:`. No condition has one of these in it. */
#define NEVER_SOLVED                                                                               \
    OP_TUPLE:                                                                                      \
    case OP_LOG:                                                                                   \
    case OP_LOOKUP

/* For `case NOT_COMPUTED:`, in a switch that only sees nodes whose value comes from operands. */
#define NOT_COMPUTED                                                                               \
    OP_NONE:                                                                                       \
    case OP_CONST:                                                                                 \
    case OP_VARIABLE:                                                                              \
    case NEVER_SOLVED

/* Stands beside code that reads two operands of anything but an OP_ITE or an OP_FLOAT, so that it
 * stops compiling when another operator has three. */
#define OPERATOR_IS_BINARY_AT_MOST(id, name, form, arity, ...)                                     \
    ((arity) <= 2 || OP_##id == OP_ITE || OP_##id == OP_FLOAT || (form) == FORM_INTERNAL) &&
#define ASSERT_NO_OTHER_HAS_THREE_OPERANDS                                                         \
    _Static_assert(OPERATORS(OPERATOR_IS_BINARY_AT_MOST) true, "a third operand is ignored here")

#endif
