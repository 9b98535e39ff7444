#include "solver/problem/encoded.h"

#include <assert.h>

#include "expr/float_encode.h"
#include "expr/float_term.h"
#include "solver/base/background.h"

enum { MOST_BACK_ENDS = 2, MOST_REFINEMENTS = 48, MOST_COMPARED_CALLS = 64 };

/* The pool is never swept, but dropped between queries once it is this large. */
enum { STALE_TERMS = 1 << 19 };

/* In a float's encoding, at most; and what each takes. */
enum { TERMS_PER_FLOAT = 4096, BYTES_PER_TERM = 160 };

struct encoded_query {
    heap *heap;
    term_pool pool; /* `store` is NULL until it is needed */
    problem problem;
    float_filter *keeps_float;
    struct {
        const back_end *is;
        void *state;
    } back_ends[MOST_BACK_ENDS];

    VECTOR(encoded_float) images;
    column positions;     /* by term of the original: in `images`, plus one */
    bool has_path_images; /* some hold only on the path of the last query */

    /* The variables that stand for results are numbered above all of the original's. */
    column results; /* by a call with encoded arguments */
    uint32_t first_result_byte, next_result_byte;

    /* About the query at hand. */
    uint64_t serial;
    numbers calls; /* terms of the original */
    constraints *under;
    model *known;
    term goal;
    unsigned refinements;
};

static void end_query(encoded_query *e)
{
    problem_end(&e->problem);
    constraints_release(e->heap, e->under);
    model_release(&e->pool, e->known);
    e->under = NULL;
    e->known = NULL;
    e->serial = e->calls.count = e->refinements = 0;
}

void encoded_forget(encoded_query *e)
{
    if (!e || !e->pool.store)
        return;
    for (unsigned i = 0; i < MOST_BACK_ENDS && e->back_ends[i].is; i++)
        e->back_ends[i].is->stop(&e->back_ends[i].state);
    end_query(e);
    problem_free(&e->problem);
    vector_free(e->heap, &e->images);
    vector_free(e->heap, &e->calls);
    column_free(e->heap, &e->positions);
    column_free(e->heap, &e->results);
    e->first_result_byte = e->next_result_byte = 0;
    term_pool_free(&e->pool);
}

void encoded_free(encoded_query *e)
{
    if (!e)
        return;
    encoded_forget(e);
    background_finish(&e->problem.budget);
    heap_free(e->heap, e);
}

size_t encoded_outside_bytes(const encoded_query *e)
{
    size_t bytes = 0;
    for (unsigned i = 0; e && i < MOST_BACK_ENDS && e->back_ends[i].is; i++)
        bytes += e->back_ends[i].is->bytes(e->back_ends[i].state);
    return bytes;
}

uint64_t encoded_page_faults(const encoded_query *e)
{
    return e ? background_page_faults(&e->problem.budget) : 0;
}

/* ---- The copy ---- */

static encoded_float image_of(const encoded_query *e, term t)
{
    return e->images.items[column_get(&e->positions, t) - 1];
}

static bool is_call(const term_node *node)
{
    return node->op == OP_FLOAT && float_is_function(float_operation_of(node));
}

static term result_of_call(encoded_query *e, const term_node *node, term a, term b)
{
    term call = term_float(&e->pool, float_operation_of(node), a, b, TERM_NONE);
    if (!call || term_is_const(&e->pool, call))
        return call;
    term result = column_get(&e->results, call);
    for (unsigned bit = term_width(&e->pool, result); bit < node->width; bit += 8) {
        term byte = term_variable(&e->pool, e->next_result_byte++, false);
        result = bit ? term_concat(&e->pool, byte, result) : byte;
    }
    column_set(e->heap, &e->results, call, result);
    return result;
}

/* A function of one NaN gives a quiet NaN. So sin(a * b) and sin(b * a) share all else. */
static encoded_float encode_call(encoded_query *e, const term_node *node, const encoded_float in[3])
{
    term_pool *pool = &e->pool;
    term result = result_of_call(e, node, in[0].bits, in[1].bits);
    if (node->arity > 1 || float_operation_of(node).gives_flags || !in[0].is_nan)
        return (encoded_float){.bits = result};
    uint64_t infinity = float_infinity(node->width);
    term nan = term_or(pool, result, term_const(pool, node->width, infinity | infinity >> 1));
    encoded_float x = {.bits = result_of_call(e, node, in[0].number, TERM_NONE)};
    x = float_with_parts(pool, x);
    x.bits = term_ite(pool, in[0].is_nan, nan, x.number);
    x.is_nan = term_or(pool, in[0].is_nan, x.is_nan);
    return x;
}

/* The float of which a node only flips or clears the sign, or TERM_NONE. */
static term before_change_of_sign(const term_pool *pool, const term_node *node)
{
    const term_node *second = term_at(pool, node->operands[1]);
    if (node->width > 64)
        return TERM_NONE;
    if (node->op == OP_XOR && second->op == OP_CONST && second->value == sign_bit(node->width))
        return node->operands[0];
    bool clears = node->op == OP_CONCAT && node->operands[0] == TERM_FALSE &&
                  second->op == OP_EXTRACT && second->value == 0 &&
                  term_width(pool, second->operands[0]) == node->width;
    return clears ? second->operands[0] : TERM_NONE;
}

/* Keeps a float's parts apart through a choice, as through an operation. */
static encoded_float choose(term_pool *pool, term condition, encoded_float a, encoded_float b)
{
    encoded_float chosen = {.bits = term_ite(pool, condition, a.bits, b.bits)};
    if (a.is_nan || b.is_nan) {
        a = float_with_parts(pool, a);
        b = float_with_parts(pool, b);
        chosen.is_nan = term_ite(pool, condition, a.is_nan, b.is_nan);
        chosen.number = term_ite(pool, condition, a.number, b.number);
    }
    return chosen;
}

static encoded_float encode_node(encoded_query *e, const term_pool *from, term t)
{
    term_pool *pool = &e->pool;
    const term_node *node = term_at(from, t);
    if (node->op == OP_VARIABLE)
        return (encoded_float){.bits = term_variable(pool, node->variable, node->uninitialized)};
    if (node->op == OP_CONST) {
        uint64_t words[TERM_MAX_WORDS];
        term_words(from, t, words);
        return (encoded_float){.bits = term_const_words(pool, node->width, words)};
    }
    encoded_float in[3] = {{0}};
    for (unsigned i = 0; i < node->arity; i++)
        in[i] = image_of(e, node->operands[i]);
    if (node->op == OP_ITE)
        return choose(pool, in[0].bits, in[1], in[2]);
    if (is_call(node))
        return encode_call(e, node, in);
    if (node->op == OP_FLOAT && !(e->keeps_float && e->keeps_float(from, node)))
        return float_encode(pool, float_operation_of(node), in);
    term whole = before_change_of_sign(from, node);
    encoded_float x = whole ? image_of(e, whole) : (encoded_float){0};
    x.bits = term_rebuild(pool, node, (const term[]){in[0].bits, in[1].bits, in[2].bits});
    if (x.is_nan && node->op == OP_XOR)
        x.number = term_xor(pool, x.number, in[1].bits);
    else if (x.is_nan)
        x.number = term_zext(pool, term_extract(pool, x.number, 0, node->width - 1), node->width);
    return x;
}

/* The arm of a choice that the path has decided, or TERM_NONE. On a path with a < b, that makes
 * (a < b ? a : b) * c the same term as a * c, and spares a proof that two multipliers agree. */
static term decided_arm(const problem *p, const term_node *node)
{
    if (node->op != OP_ITE || !node->floats)
        return TERM_NONE;
    for (unsigned holds = 0; holds < 2; holds++)
        if (view_holds(&p->view, literal_of(p->pool, node->operands[0], holds)))
            return node->operands[holds ? 1 : 2];
    return TERM_NONE;
}

static void drop_unsuited_images(encoded_query *e, const problem *p)
{
    bool depends_on_path = false;
    for (size_t i = 0; i < p->cone.order.count && !depends_on_path; i++)
        depends_on_path = decided_arm(p, term_at(p->pool, p->cone.order.items[i]));
    if (depends_on_path || e->has_path_images) {
        column_free(e->heap, &e->positions);
        e->images.count = 0;
    }
    e->has_path_images = depends_on_path;
}

static bool encode_cone(encoded_query *e, problem *p)
{
    drop_unsuited_images(e, p);
    for (size_t i = 0; i < p->cone.order.count; i++) {
        term t = p->cone.order.items[i];
        const term_node *node = term_at(p->pool, t);
        if (is_call(node))
            vector_push(e->heap, &e->calls, t);
        if (column_get(&e->positions, t))
            continue;
        if (node->op == OP_FLOAT
                ? !budget_has_room(&p->budget, (size_t)TERMS_PER_FLOAT * BYTES_PER_TERM)
                : budget_tick(&p->budget))
            return false;
        term arm = decided_arm(p, node);
        encoded_float image = arm ? image_of(e, arm) : encode_node(e, p->pool, t);
        if (e->heap->exhausted || !vector_push(e->heap, &e->images, image) ||
            !column_set(e->heap, &e->positions, t, (uint32_t)e->images.count))
            return false;
    }
    return true;
}

static term image_of_literal(encoded_query *e, literal l)
{
    term atom = image_of(e, literal_atom(l)).bits;
    return literal_wants(l) ? atom : term_not(&e->pool, atom);
}

static void state_fact(encoded_query *e, term fact)
{
    if (fact && !term_is_const(&e->pool, fact))
        constraints_add(e->heap, &e->under, fact);
}

/* ---- Calls ---- */

/* That the call gives `result` if its arguments are these. */
static void state_result(encoded_query *e, const problem *p, term call, const term arguments[2],
                         term result)
{
    term_pool *pool = &e->pool;
    const term_node *node = term_at(p->pool, call);
    term fact = term_eq(pool, image_of(e, call).bits, result);
    for (unsigned i = 0; i < node->arity && i < 2; i++)
        fact =
            term_or(pool, fact, term_ne(pool, image_of(e, node->operands[i]).bits, arguments[i]));
    state_fact(e, fact);
}

static void state_congruences(encoded_query *e, const problem *p)
{
    for (size_t i = 0; i < e->calls.count && i < MOST_COMPARED_CALLS; i++) {
        const term_node *node = term_at(p->pool, e->calls.items[i]);
        const term arguments[2] = {image_of(e, node->operands[0]).bits,
                                   image_of(e, node->operands[node->arity - 1]).bits};
        for (size_t k = 0; k < i; k++)
            if (term_at(p->pool, e->calls.items[k])->value == node->value)
                state_result(e, p, e->calls.items[k], arguments,
                             image_of(e, e->calls.items[i]).bits);
    }
}

static term value_under_candidate(encoded_query *e, const problem *p, term t)
{
    return term_const(&e->pool, term_width(p->pool, t), term_evaluate(p->pool, t, p->candidate));
}

static void state_true_results(encoded_query *e, const problem *p)
{
    for (size_t i = 0; i < e->calls.count; i++) {
        const term_node *node = term_at(p->pool, e->calls.items[i]);
        term arguments[2] = {TERM_NONE};
        for (unsigned k = 0; k < node->arity && k < 2; k++)
            arguments[k] = value_under_candidate(e, p, node->operands[k]);
        state_result(e, p, e->calls.items[i], arguments,
                     value_under_candidate(e, p, e->calls.items[i]));
    }
}

/* The path's model, with what the calls give under it. That may miss a NaN's payload, which at
 * worst makes a model false. */
static void copy_known(encoded_query *e, const problem *p)
{
    for (size_t i = 0; i < p->cone.order.count; i++) {
        const term_node *node = term_at(p->pool, p->cone.order.items[i]);
        if (node->op == OP_VARIABLE)
            model_set(&e->pool, &e->known, node->variable, model_get(p->known, node->variable));
    }
    for (size_t i = 0; i < e->calls.count; i++) {
        uint64_t bits = term_evaluate(p->pool, e->calls.items[i], p->known);
        encoded_float image = image_of(e, e->calls.items[i]);
        term result = image.is_nan ? image.number : image.bits;
        if (term_is_const(&e->pool, result))
            continue;
        uint32_t first = term_at(&e->pool, term_extract(&e->pool, result, 0, 8))->variable;
        for (unsigned k = 0; 8 * k < term_width(&e->pool, result) && !e->heap->exhausted; k++)
            model_set(&e->pool, &e->known, first + k, (uint8_t)(bits >> 8 * k));
    }
}

/* ---- Asking ---- */

static bool make_room_for(encoded_query *e, const problem *p)
{
    uint32_t limit = 0;
    for (size_t i = 0; i < p->cone.order.count; i++) {
        const term_node *node = term_at(p->pool, p->cone.order.items[i]);
        if (node->op == OP_VARIABLE && node->variable >= limit)
            limit = node->variable + 1;
    }
    bool has_results = e->next_result_byte != e->first_result_byte;
    if (e->pool.limit > STALE_TERMS || (has_results && limit > e->first_result_byte))
        encoded_forget(e);
    if (limit > e->first_result_byte)
        e->first_result_byte = e->next_result_byte = limit + limit / 2 + 64;
    return e->pool.store || term_pool_init(&e->pool, e->heap);
}

static bool pose(encoded_query *e, problem *p)
{
    problem_end(&e->problem);
    query q = {e->under, e->known, e->goal, .hopeful = p->hopeful, .brief = p->brief};
    return !e->heap->exhausted && problem_begin(&e->problem, &q);
}

static bool begin_query(encoded_query *e, problem *p)
{
    const numbers *conjuncts = problem_assumptions(p);
    end_query(e);
    if (!conjuncts || !problem_cone(p, conjuncts, SIZE_MAX))
        return false;
    if (p->brief && p->cone.gates > BRIEF_GATES) {
        budget_give_up(&p->budget, STOP_EFFORT);
        return false;
    }
    if (!make_room_for(e, p) || !encode_cone(e, p))
        return false;
    for (size_t i = 0; i < conjuncts->count; i++)
        state_fact(e, image_of_literal(e, conjuncts->items[i]));
    state_congruences(e, p);
    e->goal = image_of_literal(e, p->goal);
    copy_known(e, p);
    e->serial = p->serial;
    return pose(e, p);
}

static void **state_of(encoded_query *e, const back_end *b)
{
    unsigned i = 0;
    while (e->back_ends[i].is && e->back_ends[i].is != b)
        i++;
    assert(i < MOST_BACK_ENDS);
    e->back_ends[i].is = b;
    return &e->back_ends[i].state;
}

/* The two problems spend one budget. */
static answer ask(encoded_query *e, const back_end *b, problem *p, uint64_t effort)
{
    problem *inner = &e->problem;
    if (term_is_const(&e->pool, e->goal))
        return e->goal == TERM_TRUE ? ANSWER_POSSIBLE : ANSWER_IMPOSSIBLE;
    problem_restart(inner);
    inner->budget.timeout_at = p->budget.timeout_at;
    inner->budget.stopped = STOP_NONE;
    inner->budget.polls = 0;
    answer result = b->check(state_of(e, b), inner, effort);
    p->budget.polls += inner->budget.polls;
    if (result == ANSWER_UNDECIDED)
        return budget_give_up(&p->budget, inner->budget.stopped);
    for (size_t i = 0; result == ANSWER_POSSIBLE && i < inner->changed.count; i++) {
        uint32_t variable = inner->changed.items[i];
        if (variable < e->first_result_byte)
            problem_assign(p, variable, model_get(inner->candidate, variable));
    }
    return result;
}

static encoded_query *start(const back_end *b, const problem *p)
{
    encoded_query *e = heap_zeroed(p->pool->heap, 1, sizeof *e);
    if (!e)
        return NULL;
    e->heap = e->pool.heap = p->pool->heap;
    e->keeps_float = b->keeps_float;
    e->problem.pool = e->problem.view.pool = &e->pool;
    e->problem.budget =
        (budget){.heap = e->heap, .options = p->budget.options, .limits = p->budget.limits};
    knowledge_attach(&e->problem.knowledge, &e->problem.view);
    return e;
}

answer encoded_check(encoded_query **state, const back_end *b, problem *p, uint64_t effort)
{
    encoded_query *e = *state ? *state : (*state = start(b, p));
    if (!b->is_complete && problem_floats(p) & HAS_FUNCTION)
        return budget_give_up(&p->budget, STOP_UNSUITED);
    bool is_posed = e && (e->serial == p->serial || begin_query(e, p));
    for (; is_posed && e->refinements < MOST_REFINEMENTS; is_posed = pose(e, p)) {
        answer result = ask(e, b, p, effort);
        if (result != ANSWER_POSSIBLE || !e->calls.count || problem_verify(p))
            return result;
        state_true_results(e, p);
        e->refinements++;
        problem_restart(p);
        if (budget_poll(&p->budget))
            return ANSWER_UNDECIDED;
    }
    if (p->pool->heap->exhausted)
        return budget_give_up(&p->budget, STOP_OUT_OF_MEMORY);
    return is_posed ? budget_give_up(&p->budget, STOP_FUNCTION) : ANSWER_UNDECIDED;
}
