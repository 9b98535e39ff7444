#include "expr/z3_oracle.h"

#include <stdlib.h>
#include <z3.h>

/* A proof that is out of reach fails the test instead of hanging it. */
enum { MOST_WORK = 20000000 };

struct oracle {
    Z3_context z3;
};

typedef struct {
    Z3_context z3;
    const term_pool *pool;
    bool concrete;
    const model *model;
    Z3_ast *done;
} translation;

static Z3_ast (*const binary_makers[OP_COUNT])(Z3_context, Z3_ast, Z3_ast) = {
    [OP_AND] = Z3_mk_bvand,   [OP_OR] = Z3_mk_bvor,      [OP_XOR] = Z3_mk_bvxor,
    [OP_ADD] = Z3_mk_bvadd,   [OP_SUB] = Z3_mk_bvsub,    [OP_MUL] = Z3_mk_bvmul,
    [OP_UDIV] = Z3_mk_bvudiv, [OP_UREM] = Z3_mk_bvurem,  [OP_SDIV] = Z3_mk_bvsdiv,
    [OP_SREM] = Z3_mk_bvsrem, [OP_SHL] = Z3_mk_bvshl,    [OP_LSHR] = Z3_mk_bvlshr,
    [OP_ASHR] = Z3_mk_bvashr, [OP_EQ] = Z3_mk_eq,        [OP_ULT] = Z3_mk_bvult,
    [OP_SLT] = Z3_mk_bvslt,   [OP_CONCAT] = Z3_mk_concat};

int oracle_start(void **state)
{
    oracle *o = malloc(sizeof *o);
    if (!o)
        return -1;
    Z3_config config = Z3_mk_config();
    o->z3 = Z3_mk_context(config);
    Z3_del_config(config);
    *state = o;
    return 0;
}

int oracle_stop(void **state)
{
    oracle *o = *state;
    Z3_del_context(o->z3);
    free(o);
    return 0;
}

static Z3_ast number(Z3_context z3, uint64_t value, unsigned width)
{
    return Z3_mk_unsigned_int64(z3, value, Z3_mk_bv_sort(z3, width));
}

static Z3_ast translate_leaf(const translation *t, term leaf)
{
    const term_node *node = term_at(t->pool, leaf);
    if (node->op == OP_VARIABLE && t->concrete)
        return number(t->z3, model_get(t->model, node->variable), 8);
    if (node->op == OP_VARIABLE)
        return Z3_mk_const(t->z3, Z3_mk_int_symbol(t->z3, (int)node->value),
                           Z3_mk_bv_sort(t->z3, 8));
    uint64_t words[TERM_MAX_WORDS];
    term_words(t->pool, leaf, words);
    bool bits[TERM_MAX_BITS];
    for (unsigned i = 0; i < node->width; i++)
        bits[i] = words[i / 64] >> i % 64 & 1;
    return Z3_mk_bv_numeral(t->z3, node->width, bits);
}

static Z3_ast combine(const translation *t, const term_node *node, const Z3_ast *operands)
{
    Z3_context z3 = t->z3;
    unsigned lowest = (unsigned)node->value;
    switch (node->op) {
    case OP_NOT:
        return Z3_mk_bvnot(z3, operands[0]);
    case OP_ITE:
        return Z3_mk_ite(z3, Z3_mk_eq(z3, operands[0], number(z3, 1, 1)), operands[1], operands[2]);
    case OP_EXTRACT:
        return Z3_mk_extract(z3, lowest + node->width - 1, lowest, operands[0]);
    case OP_SEXT:
        return Z3_mk_sign_ext(z3, node->width - term_width(t->pool, node->operands[0]),
                              operands[0]);
    case OP_FLOAT: /* the notation has one such term, and any value will do for it */
        return Z3_mk_const(z3, Z3_mk_string_symbol(z3, "float"), Z3_mk_bv_sort(z3, node->width));
    case OP_EQ:
    case OP_ULT:
    case OP_SLT:
        return Z3_mk_ite(z3, binary_makers[node->op](z3, operands[0], operands[1]),
                         number(z3, 1, 1), number(z3, 0, 1));
    default:
        return binary_makers[node->op](z3, operands[0], operands[1]);
    }
}

static Z3_ast translate(const translation *t, term root)
{
    const term_node *node = term_at(t->pool, root);
    if (!t->done[root]) {
        Z3_ast operands[3] = {NULL};
        for (unsigned i = 0; i < node->arity; i++)
            operands[i] = translate(t, node->operands[i]);
        t->done[root] = node->arity ? combine(t, node, operands) : translate_leaf(t, root);
    }
    return t->done[root];
}

static Z3_ast equation(translation t, term a, term b)
{
    t.done = calloc(t.pool->limit, sizeof *t.done);
    if (!t.done)
        abort();
    Z3_ast equal = Z3_mk_eq(t.z3, translate(&t, a), translate(&t, b));
    free(t.done);
    return Z3_simplify(t.z3, equal);
}

bool oracle_proves_equal(oracle *o, const term_pool *pool, term a, term b)
{
    Z3_ast equal = equation((translation){.z3 = o->z3, .pool = pool}, a, b);
    if (Z3_get_bool_value(o->z3, equal) == Z3_L_TRUE)
        return true;
    Z3_solver solver = Z3_mk_simple_solver(o->z3);
    Z3_solver_inc_ref(o->z3, solver);
    Z3_params params = Z3_mk_params(o->z3);
    Z3_params_inc_ref(o->z3, params);
    Z3_params_set_uint(o->z3, params, Z3_mk_string_symbol(o->z3, "rlimit"), MOST_WORK);
    Z3_solver_set_params(o->z3, solver, params);
    Z3_params_dec_ref(o->z3, params);
    Z3_solver_assert(o->z3, solver, Z3_mk_not(o->z3, equal));
    bool proved = Z3_solver_check(o->z3, solver) == Z3_L_FALSE;
    Z3_solver_dec_ref(o->z3, solver);
    return proved;
}

bool oracle_confirms_value(oracle *o, const term_pool *pool, term t, const model *m, term constant)
{
    Z3_ast equal = equation((translation){o->z3, pool, true, m, NULL}, t, constant);
    return Z3_get_bool_value(o->z3, equal) == Z3_L_TRUE;
}
