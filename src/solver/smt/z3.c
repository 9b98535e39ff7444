/* Implements smt.h. Z3's defaults exit on an error, take over SIGINT and leave a timer thread
 * behind, so none of them is used. */
#include "solver/smt/smt.h"

#include <string.h>
#include <z3.h>

#include "solver/base/background.h"
#include "support/fork_guard.h"

enum {
    CONTEXT_BYTES = 20 << 20,
    BYTES_PER_GATE = 1000,
    SPARE_BYTES = 1 << 20,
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
    budget *budget;
    Z3_context context;
    Z3_solver solver;
    unsigned effort; /* the solver's "rlimit" */
    Z3_lbool result;
    bool failed, left_running;
    bool ran_out;                 /* of memory, after which even freeing its objects may crash */
    column translated, variables; /* positions, plus one, in `translations` and in `held` */
    VECTOR(translation) translations;
    VECTOR(Z3_ast) held, assumptions;
    uint64_t gates;
    unsigned names;
} smt;

static size_t smt_bytes(const void *started)
{
    const smt *z = started;
    return z ? CONTEXT_BYTES + z->gates * BYTES_PER_GATE : 0;
}

static bool succeeded(smt *z)
{
    Z3_error_code error = Z3_get_error_code(z->context);
    if (error == Z3_MEMOUT_FAIL ||
        (error == Z3_EXCEPTION && strstr(Z3_get_error_msg(z->context, error), "memory")))
        z->heap->exhausted = z->ran_out = true;
    z->failed |= error != Z3_OK || z->heap->exhausted;
    return !z->failed;
}

static Z3_ast hold(smt *z, Z3_ast ast)
{
    if (!succeeded(z) || !ast || !vector_push(z->heap, &z->held, ast)) {
        z->failed = true;
        return NULL;
    }
    Z3_inc_ref(z->context, ast);
    return ast;
}

/* Z3 does not take a null operand, so nothing is made after a failure. The arguments must not
 * themselves use MAKE. */
#define MAKE(z, maker, ...) ((z)->failed ? NULL : hold((z), maker((z)->context, __VA_ARGS__)))

/* Of 0 bits for a Boolean. */
static Z3_ast fresh_name(smt *z, unsigned bits)
{
    Z3_sort sort = bits ? Z3_mk_bv_sort(z->context, bits) : Z3_mk_bool_sort(z->context);
    if (!succeeded(z))
        return NULL;
    return MAKE(z, Z3_mk_const, Z3_mk_int_symbol(z->context, (int)z->names++), sort);
}

static Z3_ast numeral(smt *z, unsigned bits, uint64_t value)
{
    Z3_sort sort = Z3_mk_bv_sort(z->context, bits);
    return succeeded(z) ? MAKE(z, Z3_mk_unsigned_int64, value, sort) : NULL;
}

static void assert_always(smt *z, Z3_ast fact)
{
    if (z->failed)
        return;
    Z3_solver_assert(z->context, z->solver, fact);
    succeeded(z);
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
    return MAKE(z, Z3_mk_ite, ast, one, zero);
}

static Z3_ast make_constant(smt *z, const term_pool *pool, term t)
{
    uint64_t words[TERM_MAX_WORDS];
    term_words(pool, t, words);
    Z3_ast low = NULL;
    for (unsigned at = 0, width = term_width(pool, t); at < width; at += 64) {
        Z3_ast word = numeral(z, width - at < 64 ? width - at : 64, words[at / 64]);
        low = at ? MAKE(z, Z3_mk_concat, word, low) : word;
    }
    return low;
}

static Z3_ast make_variable(smt *z, uint32_t number)
{
    uint32_t position = column_get(&z->variables, number);
    if (position)
        return z->held.items[position - 1];
    Z3_ast variable = fresh_name(z, 8);
    if (variable)
        column_set(z->heap, &z->variables, number, (uint32_t)z->held.count);
    return variable;
}

/* For the operators that Z3 has on Booleans; NULL for the rest. */
static Z3_ast make_boolean(smt *z, const term_node *node, const Z3_ast *operands)
{
    if (node->op == OP_NOT)
        return MAKE(z, Z3_mk_not, operands[0]);
    if (node->op == OP_AND)
        return MAKE(z, Z3_mk_and, 2, operands);
    if (node->op == OP_OR)
        return MAKE(z, Z3_mk_or, 2, operands);
    return node->op == OP_XOR ? MAKE(z, Z3_mk_xor, operands[0], operands[1]) : NULL;
}

static Z3_ast make_binary(smt *z, Z3_ast (*maker)(Z3_context, Z3_ast, Z3_ast), Z3_ast a, Z3_ast b)
{
    return MAKE(z, maker, a, b);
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
        return MAKE(z, Z3_mk_bvnot, a);
    case OP_AND:
        return make_binary(z, Z3_mk_bvand, a, b);
    case OP_OR:
        return make_binary(z, Z3_mk_bvor, a, b);
    case OP_XOR:
        return make_binary(z, Z3_mk_bvxor, a, b);
    case OP_ADD:
        return make_binary(z, Z3_mk_bvadd, a, b);
    case OP_SUB:
        return make_binary(z, Z3_mk_bvsub, a, b);
    case OP_MUL:
        return make_binary(z, Z3_mk_bvmul, a, b);
    case OP_UDIV:
        return make_binary(z, Z3_mk_bvudiv, a, b);
    case OP_UREM:
        return make_binary(z, Z3_mk_bvurem, a, b);
    case OP_SDIV:
        return make_binary(z, Z3_mk_bvsdiv, a, b);
    case OP_SREM:
        return make_binary(z, Z3_mk_bvsrem, a, b);
    case OP_SHL:
        return make_binary(z, Z3_mk_bvshl, a, b);
    case OP_LSHR:
        return make_binary(z, Z3_mk_bvlshr, a, b);
    case OP_ASHR:
        return make_binary(z, Z3_mk_bvashr, a, b);
    case OP_EQ:
        return make_binary(z, Z3_mk_eq, a, b);
    case OP_ULT:
        return make_binary(z, Z3_mk_bvult, a, b);
    case OP_SLT:
        return make_binary(z, Z3_mk_bvslt, a, b);
    case OP_CONCAT:
        return make_binary(z, Z3_mk_concat, a, b);
    case OP_EXTRACT:
        return MAKE(z, Z3_mk_extract, (unsigned)node->value + node->width - 1,
                    (unsigned)node->value, a);
    case OP_SEXT:
        return MAKE(z, Z3_mk_sign_ext, node->width - term_width(pool, node->operands[0]), a);
    case OP_ITE: /* make_node() takes it, since its operands may stay Boolean */
    case OP_NONE:
    case OP_TUPLE:
        break;
    }
    z->failed = true;
    return NULL;
}

static Z3_ast make_node(smt *z, const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    Z3_ast operands[3] = {0};
    for (unsigned i = 0; i < node->arity; i++)
        operands[i] = translation_of(z, node->operands[i])->ast;
    if (node->op == OP_ITE)
        return MAKE(z, Z3_mk_ite, operands[0], operands[1], operands[2]);
    Z3_ast ast = node->width == 1 ? make_boolean(z, node, operands) : NULL;
    if (ast)
        return ast;
    ast = make_operation(z, pool, t);
    if (node->width > 1 || op_form(node->op) == FORM_PREDICATE)
        return ast;
    Z3_ast one = numeral(z, 1, 1);
    return MAKE(z, Z3_mk_eq, ast, one);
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
        assert_always(z, MAKE(z, Z3_mk_eq, name, made.ast));
        made = (translation){.ast = name};
    }
    z->gates += estimate_gates(pool, node);
    z->failed |= !vector_push(z->heap, &z->translations, made) ||
                 !column_set(z->heap, &z->translated, t, (uint32_t)z->translations.count);
}

static void assume(smt *z, literal l)
{
    translation *atom = translation_of(z, literal_atom(l));
    Z3_ast *guard = &atom->guards[literal_wants(l)];
    if (!*guard) {
        Z3_ast fact = literal_wants(l) ? atom->ast : MAKE(z, Z3_mk_not, atom->ast);
        *guard = fresh_name(z, 0);
        assert_always(z, MAKE(z, Z3_mk_implies, *guard, fact));
    }
    z->failed |= !vector_push(z->heap, &z->assumptions, *guard);
}

/* An effort of 0 is no limit. */
static bool configure(smt *z, unsigned effort)
{
    Z3_context context = z->context;
    Z3_params params = Z3_mk_params(context);
    if (!succeeded(z))
        return false;
    Z3_params_inc_ref(context, params);
    Z3_params_set_bool(context, params, Z3_mk_string_symbol(context, "ctrl_c"), false);
    Z3_params_set_uint(context, params, Z3_mk_string_symbol(context, "rlimit"), effort);
    if (succeeded(z))
        Z3_solver_set_params(context, z->solver, params);
    succeeded(z);
    Z3_params_dec_ref(context, params);
    z->effort = effort;
    return !z->failed;
}

static bool start_solver(smt *z)
{
    z->solver = Z3_mk_solver_for_logic(z->context, Z3_mk_string_symbol(z->context, "QF_BV"));
    if (!succeeded(z))
        return false;
    Z3_solver_inc_ref(z->context, z->solver);
    return configure(z, UNWATCHED_EFFORT);
}

static smt *start_context(budget *b)
{
    heap *h = b->heap;
    smt *z = heap_zeroed(h, 1, sizeof *z);
    Z3_config config = z ? Z3_mk_config() : NULL;
    if (config) {
        z->heap = h;
        z->budget = b;
        z->context = Z3_mk_context_rc(config);
        Z3_del_config(config);
    }
    if (!z || !z->context) {
        h->exhausted = true;
        heap_free(h, z);
        return NULL;
    }
    Z3_set_error_handler(z->context, NULL);
    return z;
}

static void check(void *user)
{
    smt *z = user;
    z->result = Z3_solver_check_assumptions(z->context, z->solver, (unsigned)z->assumptions.count,
                                            z->assumptions.items);
}

static void interrupt(void *user)
{
    const smt *z = user;
    Z3_solver_interrupt(z->context, z->solver);
}

/* While it turns terms into gates, Z3 doubles a table that is most of its memory. */
static size_t sudden_bytes(const smt *z)
{
    uint64_t share = budget_room(z->budget) / 9 * 4;
    return smt_bytes(z) < share ? smt_bytes(z) : (size_t)share;
}

static Z3_lbool run(smt *z, unsigned effort, bool watched)
{
    if (z->effort != effort && !configure(z, effort))
        return Z3_L_UNDEF;
    background_outcome outcome = BACKGROUND_DONE;
    if (watched)
        outcome = background_run(z->budget,
                                 (background_task){check, interrupt, NULL, z, sudden_bytes(z)});
    else
        check(z);
    z->left_running = outcome == BACKGROUND_ABANDONED;
    z->failed |= outcome != BACKGROUND_DONE;
    if (z->failed || !succeeded(z))
        return Z3_L_UNDEF;
    if (z->result == Z3_L_UNDEF) {
        const char *reason = Z3_solver_get_reason_unknown(z->context, z->solver);
        if (reason && (strstr(reason, "memory") || strstr(reason, "bad_alloc")))
            z->heap->exhausted = z->ran_out = true;
    }
    return z->result;
}

static bool read_model(smt *z, problem *p)
{
    Z3_model found = Z3_solver_get_model(z->context, z->solver);
    if (!succeeded(z))
        return false;
    Z3_model_inc_ref(z->context, found);
    for (size_t i = 0; i < p->slice.variables.count && succeeded(z); i++) {
        uint32_t variable = p->slice.variables.items[i];
        Z3_app name = Z3_to_app(z->context, make_variable(z, variable));
        Z3_ast value =
            Z3_model_get_const_interp(z->context, found, Z3_get_app_decl(z->context, name));
        unsigned byte = 0;
        if (value)
            Z3_get_numeral_uint(z->context, value, &byte);
        problem_assign(p, variable, (uint8_t)byte);
    }
    if (succeeded(z) || !z->ran_out)
        Z3_model_dec_ref(z->context, found);
    return !z->failed;
}

static bool load(smt *z, problem *p, const numbers *conjuncts)
{
    if (!z->solver && !start_solver(z))
        return false;
    for (size_t i = 0; i < p->cone.order.count; i++) {
        if (!column_get(&z->translated, p->cone.order.items[i]))
            translate(z, p->pool, p->cone.order.items[i]);
        if (z->failed || (i % POLL_PERIOD == 0 && budget_ends_turn(&p->budget, 0)))
            return false;
    }
    z->assumptions.count = 0;
    for (size_t i = 0; i < conjuncts->count; i++)
        assume(z, conjuncts->items[i]);
    assume(z, p->goal);
    return !z->failed;
}

static Z3_lbool load_and_run(smt *z, problem *p, const numbers *conjuncts, uint64_t effort)
{
    uint64_t gates_before = z->gates;
    z->failed |= !load(z, p, conjuncts);
    Z3_lbool result = Z3_L_UNDEF;
    if (!z->failed && z->gates < LARGE_GATES && z->gates - gates_before <= UNWATCHED_GATES)
        result = run(z, UNWATCHED_EFFORT, false);
    if (result == Z3_L_UNDEF && !z->failed && !budget_poll(&p->budget))
        result = run(z, effort > UINT32_MAX ? 0 : (unsigned)effort, true);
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
    return budget_give_up(&p->budget, z->failed || effort > UINT32_MAX ? STOP_FAILED : STOP_EFFORT);
}

static void release_terms(const smt *z)
{
    if (z->solver)
        Z3_solver_dec_ref(z->context, z->solver);
    for (size_t i = z->held.count; i > 0; i--)
        Z3_dec_ref(z->context, z->held.items[i - 1]);
}

static void free_context(void *user)
{
    const smt *z = user;
    if (z->ran_out)
        return;
    release_terms(z);
    Z3_del_context(z->context);
}

static void free_tables(smt *z)
{
    column_free(z->heap, &z->translated);
    column_free(z->heap, &z->variables);
    vector_free(z->heap, &z->translations);
    vector_free(z->heap, &z->held);
    vector_free(z->heap, &z->assumptions);
}

static void free_rest(void *user)
{
    smt *z = user;
    free_tables(z);
    heap_free(z->heap, z);
}

static bool is_large(const smt *z) { return z->gates >= LARGE_GATES || z->left_running; }

static void dispose(smt *z)
{
    if (is_large(z)) {
        background_dispose(z->budget, (background_task){free_context, NULL, free_rest, z, 0});
    } else {
        free_context(z);
        free_rest(z);
    }
}

/* Z3 does not survive every failed allocation, so it is not entered with little memory left. */
static bool has_headroom(const smt *z, const problem *p)
{
    uint64_t gates = p->cone.gates < LARGE_GATES ? p->cone.gates : LARGE_GATES;
    return heap_has_room(p->pool->heap,
                         (z ? 0 : CONTEXT_BYTES) + SPARE_BYTES + gates * BYTES_PER_GATE);
}

static void smt_stop(void **started)
{
    smt *z = *started;
    *started = NULL;
    if (z && fork_guard_enter_z3()) {
        dispose(z);
        fork_guard_leave_z3();
    } else if (z) {
        free_rest(z);
    }
}

/* A context is slow to make, so a small one is kept. */
static void smt_forget(void **started)
{
    smt *z = *started;
    if (z && !is_large(z) && !z->ran_out && fork_guard_enter_z3()) {
        release_terms(z);
        fork_guard_leave_z3();
        free_tables(z);
        *z = (smt){.heap = z->heap, .budget = z->budget, .context = z->context};
    } else {
        smt_stop(started);
    }
}

static answer smt_check(void **started, problem *p, uint64_t effort)
{
    const numbers *conjuncts = problem_assumptions(p);
    if (!conjuncts || !problem_cone(p, conjuncts, SIZE_MAX))
        return budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    if (p->cone.gates > budget_room(&p->budget) / BYTES_PER_GATE)
        return budget_give_up(&p->budget, STOP_MEMORY_LIMIT);
    if (p->brief && p->cone.gates > BRIEF_GATES)
        return budget_give_up(&p->budget, STOP_EFFORT);
    smt *z = *started;
    if (z && (z->failed || z->gates > STALE_FACTOR * p->cone.gates + STALE_GATES)) {
        smt_forget(started);
        z = *started;
    }
    if (!z && budget_ends_turn(&p->budget, CONTEXT_BYTES))
        return ANSWER_UNDECIDED;
    if (!has_headroom(z, p))
        return budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    if (!fork_guard_enter_z3())
        return budget_give_up(&p->budget, STOP_FORKED);
    if (!z)
        *started = z = start_context(&p->budget);
    answer result =
        z ? decide(z, p, conjuncts, effort) : budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    /* A solver that was stopped at an arbitrary point is not trusted again. */
    if (z && result == ANSWER_UNDECIDED)
        z->failed = true;
    if (z && (z->left_running || p->budget.stopped == STOP_MEMORY_LIMIT)) {
        dispose(z);
        *started = NULL;
    }
    fork_guard_leave_z3();
    return result;
}

const back_end smt_back_end = {.check = smt_check,
                               .forget = smt_forget,
                               .stop = smt_stop,
                               .bytes = smt_bytes,
                               .work_per_conflict = 20,
                               .quick_work = 30000,
                               .brief_work = 500000};
