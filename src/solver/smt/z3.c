/* Implements smt.h: turns terms into Z3's bit vectors. */
#include "solver/smt/smt.h"

#include "solver/base/z3_session.h"
#include "support/fork_guard.h"

enum {
    BYTES_PER_GATE = 1000,
    /* Z3 flattens nested operators in quadratic time, so deeper terms are cut by naming them. */
    MOST_DEPTH = 200,
    /* A small query first runs for this many units of work, some milliseconds, on the caller's
     * thread. Z3 counts too little of its bit-blasting for a large one to do so. */
    UNWATCHED_EFFORT = 40000,
    UNWATCHED_GATES = 4000,
    /* Every answer costs time for all that the solver holds, so it starts afresh past this. */
    STALE_FACTOR = 4,
    STALE_GATES = 8000,
    /* From this size on, even freeing it takes too long to do unwatched. */
    LARGE_GATES = 30000,
    POLL_PERIOD = 256
};

typedef struct {
    Z3_ast ast;       /* Boolean if the term is one bit wide */
    Z3_ast guards[2]; /* assumptions that imply the term and its negation */
    unsigned depth;
} translation;

typedef struct {
    heap *heap;
    z3_session *session;
    column translated,
        variables; /* positions, plus one, in `translations` and in the session's `held` */
    VECTOR(translation) translations;
    uint64_t gates;
} smt;

static size_t smt_bytes(const void *started)
{
    const smt *z = started;
    return z ? SESSION_BYTES + z->gates * BYTES_PER_GATE : 0;
}

/* Of 0 bits for a Boolean. */
static Z3_ast fresh_name(smt *z, unsigned bits)
{
    Z3_sort sort =
        bits ? z3.mk_bv_sort(z->session->context, bits) : z3.mk_bool_sort(z->session->context);
    return session_fresh_name(z->session, sort);
}

static Z3_ast numeral(smt *z, unsigned bits, uint64_t value)
{
    Z3_sort sort = z3.mk_bv_sort(z->session->context, bits);
    return session_succeeded(z->session) ? MAKE(z->session, z3.mk_unsigned_int64, value, sort)
                                         : NULL;
}

static translation *translation_of(const smt *z, term t)
{
    return &z->translations.items[column_get(&z->translated, t) - 1];
}

static Z3_ast as_vector(smt *z, const term_pool *pool, term t)
{
    Z3_ast ast = translation_of(z, t)->ast;
    if (term_width(pool, t) > 1)
        return ast;
    Z3_ast one = numeral(z, 1, 1), zero = numeral(z, 1, 0);
    return MAKE(z->session, z3.mk_ite, ast, one, zero);
}

static Z3_ast make_constant(smt *z, const term_pool *pool, term t)
{
    uint64_t words[TERM_MAX_WORDS];
    term_words(pool, t, words);
    Z3_ast low = NULL;
    for (unsigned at = 0, width = term_width(pool, t); at < width; at += 64) {
        Z3_ast word = numeral(z, width - at < 64 ? width - at : 64, words[at / 64]);
        low = at ? MAKE(z->session, z3.mk_concat, word, low) : word;
    }
    return low;
}

static Z3_ast make_variable(smt *z, uint32_t number)
{
    uint32_t position = column_get(&z->variables, number);
    if (position)
        return z->session->held.items[position - 1];
    Z3_ast variable = fresh_name(z, 8);
    if (variable)
        column_set(z->heap, &z->variables, number, (uint32_t)z->session->held.count);
    return variable;
}

/* For the operators that Z3 has on Booleans; NULL for the rest. */
static Z3_ast make_boolean(smt *z, const term_node *node, const Z3_ast *operands)
{
    if (node->op == OP_NOT)
        return MAKE(z->session, z3.mk_not, operands[0]);
    if (node->op == OP_AND)
        return MAKE(z->session, z3.mk_and, 2, operands);
    if (node->op == OP_OR)
        return MAKE(z->session, z3.mk_or, 2, operands);
    return node->op == OP_XOR ? MAKE(z->session, z3.mk_xor, operands[0], operands[1]) : NULL;
}

static Z3_ast make_binary(smt *z, Z3_ast (*maker)(Z3_context, Z3_ast, Z3_ast), Z3_ast a, Z3_ast b)
{
    return MAKE(z->session, maker, a, b);
}

/* From operands that are all bit vectors. A predicate gives a Boolean. */
static Z3_ast make_operation(smt *z, const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    Z3_ast a = node->arity > 0 ? as_vector(z, pool, node->operands[0]) : NULL;
    Z3_ast b = node->arity > 1 ? as_vector(z, pool, node->operands[1]) : NULL;
    switch ((term_op)node->op) {
    case OP_CONST:
        return make_constant(z, pool, t);
    case OP_VARIABLE:
        return make_variable(z, (uint32_t)node->value);
    case OP_NOT:
        return MAKE(z->session, z3.mk_bvnot, a);
    case OP_AND:
        return make_binary(z, z3.mk_bvand, a, b);
    case OP_OR:
        return make_binary(z, z3.mk_bvor, a, b);
    case OP_XOR:
        return make_binary(z, z3.mk_bvxor, a, b);
    case OP_ADD:
        return make_binary(z, z3.mk_bvadd, a, b);
    case OP_SUB:
        return make_binary(z, z3.mk_bvsub, a, b);
    case OP_MUL:
        return make_binary(z, z3.mk_bvmul, a, b);
    case OP_UDIV:
        return make_binary(z, z3.mk_bvudiv, a, b);
    case OP_UREM:
        return make_binary(z, z3.mk_bvurem, a, b);
    case OP_SDIV:
        return make_binary(z, z3.mk_bvsdiv, a, b);
    case OP_SREM:
        return make_binary(z, z3.mk_bvsrem, a, b);
    case OP_SHL:
        return make_binary(z, z3.mk_bvshl, a, b);
    case OP_LSHR:
        return make_binary(z, z3.mk_bvlshr, a, b);
    case OP_ASHR:
        return make_binary(z, z3.mk_bvashr, a, b);
    case OP_EQ:
        return make_binary(z, z3.mk_eq, a, b);
    case OP_ULT:
        return make_binary(z, z3.mk_bvult, a, b);
    case OP_SLT:
        return make_binary(z, z3.mk_bvslt, a, b);
    case OP_CONCAT:
        return make_binary(z, z3.mk_concat, a, b);
    case OP_EXTRACT:
        return MAKE(z->session, z3.mk_extract, (unsigned)node->value + node->width - 1,
                    (unsigned)node->value, a);
    case OP_SEXT:
        return MAKE(z->session, z3.mk_sign_ext, node->width - term_width(pool, node->operands[0]),
                    a);
    case OP_ITE:   /* make_node() takes it, since its operands may stay Boolean */
    case OP_FLOAT: /* encoded.c leaves none */
    case OP_NONE:
    case NEVER_SOLVED:
        break;
    }
    z->session->failed = true;
    return NULL;
}

static Z3_ast make_node(smt *z, const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    Z3_ast operands[3] = {0};
    for (unsigned i = 0; i < node->arity; i++)
        operands[i] = translation_of(z, node->operands[i])->ast;
    if (node->op == OP_ITE)
        return MAKE(z->session, z3.mk_ite, operands[0], operands[1], operands[2]);
    Z3_ast ast = node->width == 1 ? make_boolean(z, node, operands) : NULL;
    if (ast)
        return ast;
    ast = make_operation(z, pool, t);
    if (node->width > 1 || op_form(node->op) == FORM_PREDICATE)
        return ast;
    Z3_ast one = numeral(z, 1, 1);
    return MAKE(z->session, z3.mk_eq, ast, one);
}

static void translate(smt *z, const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    translation made = {.ast = make_node(z, pool, t)};
    for (unsigned i = 0; i < node->arity; i++)
        if (made.depth <= translation_of(z, node->operands[i])->depth)
            made.depth = translation_of(z, node->operands[i])->depth + 1;
    if (made.depth > MOST_DEPTH) {
        Z3_ast name = fresh_name(z, node->width > 1 ? node->width : 0);
        session_assert(z->session, MAKE(z->session, z3.mk_eq, name, made.ast));
        made = (translation){.ast = name};
    }
    z->gates += estimate_gates(pool, node);
    z->session->failed |= !vector_push(z->heap, &z->translations, made) ||
                          !column_set(z->heap, &z->translated, t, (uint32_t)z->translations.count);
}

static void assume(smt *z, literal l)
{
    translation *atom = translation_of(z, literal_atom(l));
    Z3_ast *guard = &atom->guards[literal_wants(l)];
    if (!*guard) {
        Z3_ast fact = literal_wants(l) ? atom->ast : MAKE(z->session, z3.mk_not, atom->ast);
        *guard = fresh_name(z, 0);
        session_assert(z->session, MAKE(z->session, z3.mk_implies, *guard, fact));
    }
    z->session->failed |= !vector_push(z->heap, &z->session->assumptions, *guard);
}

static bool start_solver(z3_session *s)
{
    Z3_symbol logic = z3.mk_string_symbol(s->context, "QF_BV");
    return session_use_solver(s, z3.mk_solver_for_logic(s->context, logic), UNWATCHED_EFFORT);
}

static smt *start_context(budget *b)
{
    smt *z = heap_zeroed(b->heap, 1, sizeof *z);
    z3_session *session = z ? session_new(b) : NULL;
    if (!session) {
        heap_free(b->heap, z);
        return NULL;
    }
    z->heap = b->heap;
    z->session = session;
    return z;
}

/* While it turns terms into gates, Z3 doubles a table that is most of its memory. */
static size_t sudden_bytes(const smt *z)
{
    uint64_t share = budget_room(z->session->budget) / 9 * 4;
    return smt_bytes(z) < share ? smt_bytes(z) : (size_t)share;
}

static bool read_model(smt *z, problem *p)
{
    Z3_model found = z3.solver_get_model(z->session->context, z->session->solver);
    if (!session_succeeded(z->session))
        return false;
    z3.model_inc_ref(z->session->context, found);
    for (size_t i = 0; i < p->slice.variables.count && session_succeeded(z->session); i++) {
        uint32_t variable = p->slice.variables.items[i];
        Z3_app name = z3.to_app(z->session->context, make_variable(z, variable));
        Z3_ast value = z3.model_get_const_interp(z->session->context, found,
                                                 z3.get_app_decl(z->session->context, name));
        unsigned byte = 0;
        if (value)
            z3.get_numeral_uint(z->session->context, value, &byte);
        problem_assign(p, variable, (uint8_t)byte);
    }
    if (session_succeeded(z->session) || !z->session->ran_out)
        z3.model_dec_ref(z->session->context, found);
    return !z->session->failed;
}

static bool load(smt *z, problem *p, const numbers *conjuncts)
{
    if (!z->session->solver && !start_solver(z->session))
        return false;
    for (size_t i = 0; i < p->cone.order.count; i++) {
        if (!column_get(&z->translated, p->cone.order.items[i]))
            translate(z, p->pool, p->cone.order.items[i]);
        if (z->session->failed || (i % POLL_PERIOD == 0 && budget_ends_turn(&p->budget, 0)))
            return false;
    }
    z->session->assumptions.count = 0;
    for (size_t i = 0; i < conjuncts->count; i++)
        assume(z, conjuncts->items[i]);
    assume(z, p->goal);
    return !z->session->failed;
}

static Z3_lbool load_and_run(smt *z, problem *p, const numbers *conjuncts, uint64_t effort)
{
    uint64_t gates_before = z->gates;
    z->session->failed |= !load(z, p, conjuncts);
    Z3_lbool result = Z3_L_UNDEF;
    if (!z->session->failed && z->gates < LARGE_GATES && z->gates - gates_before <= UNWATCHED_GATES)
        result = session_check_here(z->session, UNWATCHED_EFFORT);
    if (result == Z3_L_UNDEF && !z->session->failed && !budget_poll(&p->budget))
        result = session_check_watched(z->session, effort > UINT32_MAX ? 0 : (unsigned)effort,
                                       sudden_bytes(z));
    return result;
}

static answer decide(smt *z, problem *p, const numbers *conjuncts, uint64_t effort)
{
    Z3_lbool result = load_and_run(z, p, conjuncts, effort);
    if (result == Z3_L_FALSE)
        return ANSWER_IMPOSSIBLE;
    if (result == Z3_L_TRUE && read_model(z, p))
        return ANSWER_POSSIBLE;
    if (p->budget.stopped == STOP_MEMORY_LIMIT)
        return ANSWER_UNDECIDED;
    return budget_give_up(&p->budget,
                          z->session->failed || effort > UINT32_MAX ? STOP_FAILED : STOP_EFFORT);
}

static void free_tables(smt *z)
{
    column_free(z->heap, &z->translated);
    column_free(z->heap, &z->variables);
    vector_free(z->heap, &z->translations);
}

static void free_rest(smt *z)
{
    free_tables(z);
    heap_free(z->heap, z);
}

static bool is_large(const smt *z) { return z->gates >= LARGE_GATES || z->session->left_running; }

static void dispose(smt *z)
{
    session_dispose(z->session, is_large(z));
    free_rest(z);
}

/* Z3 does not survive every failed allocation, so it is not entered with little memory left. */
static bool has_headroom(const smt *z, const problem *p)
{
    uint64_t gates = p->cone.gates < LARGE_GATES ? p->cone.gates : LARGE_GATES;
    return heap_has_room(p->pool->heap,
                         (z ? 0 : SESSION_BYTES) + SESSION_SPARE_BYTES + gates * BYTES_PER_GATE);
}

static void smt_stop(void **started)
{
    smt *z = *started;
    *started = NULL;
    if (z && fork_guard_enter_z3()) {
        dispose(z);
        fork_guard_leave_z3();
    } else if (z) {
        session_drop(z->session);
        free_rest(z);
    }
}

/* A context is slow to make, so a small one is kept. */
static void smt_forget(void **started)
{
    smt *z = *started;
    if (z && !is_large(z) && !z->session->ran_out && fork_guard_enter_z3()) {
        session_clear(z->session);
        fork_guard_leave_z3();
        free_tables(z);
        z->gates = 0;
    } else {
        smt_stop(started);
    }
}

static answer check_once(void **started, problem *p, uint64_t effort)
{
    const numbers *conjuncts = problem_assumptions(p);
    if (!conjuncts || !problem_cone(p, conjuncts, SIZE_MAX))
        return budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    if (p->cone.gates > budget_room(&p->budget) / BYTES_PER_GATE)
        return budget_give_up(&p->budget, STOP_MEMORY_LIMIT);
    if (p->brief && p->cone.gates > BRIEF_GATES)
        return budget_give_up(&p->budget, STOP_EFFORT);
    smt *z = *started;
    if (z && (z->session->failed || z->gates > STALE_FACTOR * p->cone.gates + STALE_GATES)) {
        smt_forget(started);
        z = *started;
    }
    if (!z && budget_ends_turn(&p->budget, SESSION_BYTES))
        return ANSWER_UNDECIDED;
    if (!has_headroom(z, p))
        return budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    if (!z3_load(p->pool->heap))
        return budget_give_up(&p->budget,
                              p->pool->heap->exhausted ? STOP_OUT_OF_MEMORY : STOP_NOT_LOADED);
    if (!fork_guard_enter_z3())
        return budget_give_up(&p->budget, STOP_FORKED);
    if (!z)
        *started = z = start_context(&p->budget);
    answer result =
        z ? decide(z, p, conjuncts, effort) : budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    /* A solver that was stopped at an arbitrary point is not trusted again. */
    if (z && result == ANSWER_UNDECIDED)
        z->session->failed = true;
    if (z && (z->session->left_running || p->budget.stopped == STOP_MEMORY_LIMIT)) {
        dispose(z);
        *started = NULL;
    }
    fork_guard_leave_z3();
    return result;
}

/* Z3 4.8.12 now and then gives a false model once it has solved an earlier query, and the right
 * answer if it starts afresh. */
static answer smt_check(void **started, problem *p, uint64_t effort)
{
    const smt *z = *started;
    bool was_used = z && z->gates > 0;
    answer result = check_once(started, p, effort);
    if (result != ANSWER_POSSIBLE || !was_used || problem_verify(p))
        return result;
    smt_forget(started);
    problem_restart(p);
    return check_once(started, p, effort);
}

const back_end smt_back_end = {.check = smt_check,
                               .forget = smt_forget,
                               .stop = smt_stop,
                               .bytes = smt_bytes,
                               .unit_cost = 1000,
                               .is_complete = true,
                               .quick_work = 30000,
                               .brief_work = 500000};
