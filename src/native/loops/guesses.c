/* Guesses which terms are worth a range, from the code's own comparisons and steps. */
#include "expr/operation.h"
#include "native/loops/invariants.h"
#include "path/question.h"

enum { MOST_MEASURES = 96, MOST_NODES = 48, MOST_DEPTH = 8, FARTHEST_THRESHOLD = 2 };

/* Whether a product or a quotient of variables is near the top. Its range would be slow to check.
 */
static bool is_nonlinear(const term_pool *pool, term t, unsigned depth)
{
    const term_node *node = term_at(pool, t);
    bool found =
        node->op >= OP_MUL && node->op <= OP_SREM && !term_is_const(pool, node->operands[1]);
    for (unsigned i = 0; !found && depth < MOST_DEPTH / 2 && i < node->arity; i++)
        found = is_nonlinear(pool, node->operands[i], depth + 1);
    return found;
}

static measure_of_state *find_measure(loop_proof *proof, loop_head *head, measure_of_state wanted)
{
    for (size_t i = 0; i < head->measures.count; i++) {
        measure_of_state *m = &head->measures.items[i];
        if (m->of == wanted.of && m->grows == wanted.grows && m->stride == wanted.stride)
            return m;
    }
    if (head->measures.count == MOST_MEASURES || term_is_const(proof_pool(proof), wanted.of) ||
        is_nonlinear(proof_pool(proof), wanted.of, 0) ||
        !vector_push(proof_heap(proof), &head->measures, wanted))
        return NULL;
    proof->has_learned = true;
    return &vector_last(&head->measures);
}

static void add_threshold(loop_proof *proof, measure_of_state *m, threshold added)
{
    added.value &= low_mask(term_width(proof_pool(proof), m->of));
    for (size_t i = 0; i < m->threshold_count; i++)
        if (m->thresholds[i].value == added.value)
            return;
    if (m->threshold_count < MOST_THRESHOLDS) {
        m->thresholds[m->threshold_count++] = added;
        proof->has_learned = true;
    }
}

/* Compilers count in registers that are wider than the variable. `(uint16_t)((uint32_t)x - 1)`
 * becomes `x - 1`, in which the variable and its step can be seen. */
static term narrowed(term_pool *pool, term t, unsigned width, unsigned depth)
{
    term_node node = *term_at(pool, t);
    if (depth < MOST_DEPTH && node.op == OP_EXTRACT && node.value == 0)
        return narrowed(pool, node.operands[0], width, depth + 1);
    if (depth < MOST_DEPTH && (node.op == OP_ADD || node.op == OP_SUB || node.op == OP_MUL))
        return term_binary(pool, (term_op)node.op,
                           narrowed(pool, node.operands[0], width, depth + 1),
                           narrowed(pool, node.operands[1], width, depth + 1));
    term low = term_extract(pool, t, 0, width);
    return low != t && depth < MOST_DEPTH && term_at(pool, low)->op != OP_EXTRACT
               ? narrowed(pool, low, width, depth + 1)
               : low;
}

static term plainer(term_pool *pool, term t) { return narrowed(pool, t, term_width(pool, t), 0); }

static term without_constant(term_pool *pool, term t, uint64_t *constant)
{
    t = plainer(pool, t);
    *constant = term_evaluate(pool, t, NULL);
    return term_sub(pool, t, term_const(pool, term_width(pool, t), *constant));
}

/* Whether it is about a byte that this round has read, or is too large to tell. */
static bool has_passing_bytes(loop_proof *proof, term t)
{
    variable_list *found = &proof->variables;
    bool has = term_at(proof_pool(proof), t)->uninitialized ||
               !term_variables(proof_pool(proof), t, MOST_NODES, found);
    for (size_t i = 0; !has && i < found->count; i++)
        has = found->items[i] >= proof->first_passing;
    return has;
}

/* The heads whose variables occur in a small term. A large one is a read at a symbolic offset, or
 * the like, which says something of memory and not of the variables. */
static size_t heads_in(loop_proof *proof, term t, loop_head *heads[], size_t room)
{
    variable_list *found = &proof->variables;
    if (has_passing_bytes(proof, t))
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++) {
        if (found->items[i] >= proof->variables_used)
            continue;
        loop_head *owner = proof->heads.items[proof->owners[found->items[i]].head];
        size_t at = 0;
        while (at < count && heads[at] != owner)
            at++;
        if (at == count && count < room)
            heads[count++] = owner;
    }
    return count;
}

/* A range of a one-bit term says that it is always true, or always false. */
static void guess_orders(loop_proof *proof, loop_head *head, term_op op, term a, term b)
{
    term_pool *pool = proof_pool(proof);
    find_measure(proof, head, (measure_of_state){.of = term_binary(pool, op, a, b)});
    find_measure(proof, head, (measure_of_state){.of = term_binary(pool, op, b, a)});
}

static size_t own_variables(loop_proof *proof, const loop_head *head, term t)
{
    size_t count = 0;
    term_variables(proof_pool(proof), t, MOST_NODES, &proof->variables);
    for (size_t i = 0; i < proof->variables.count; i++) {
        uint32_t number = proof->variables.items[i];
        count += number < proof->variables_used && proof->owners[number].head == head->index;
    }
    return count;
}

/* `base + i <= size` follows from `i < count` if `base + count <= size + 1`. So where the sum or
 * the difference of two comparisons has lost a variable, it gets a range too. */
static void guess_by_elimination(loop_proof *proof, loop_head *head, term latest, uint64_t meets)
{
    enum { NEAR = 2 };
    term_pool *pool = proof_pool(proof);
    size_t variables = own_variables(proof, head, latest);
    for (size_t i = 0, count = head->measures.count; i < 2 * count; i++) {
        measure_of_state other = head->measures.items[i / 2];
        if (!other.is_compared || term_width(pool, other.of) != term_width(pool, latest))
            continue;
        term_op op = i % 2 ? OP_ADD : OP_SUB;
        term rest = term_binary(pool, op, latest, other.of);
        size_t left = own_variables(proof, head, rest);
        if (!left || left >= greater(variables, own_variables(proof, head, other.of)))
            continue;
        uint64_t offset, theirs = other.thresholds[1].value;
        measure_of_state *m = find_measure(
            proof, head, (measure_of_state){.of = without_constant(pool, rest, &offset)});
        uint64_t centre = (op == OP_ADD ? meets + theirs : meets - theirs) - offset;
        for (int beside = -NEAR; m && beside <= NEAR; beside++)
            add_threshold(proof, m, (threshold){centre + (uint64_t)beside, 1});
    }
}

static void guess_from_comparison(loop_proof *proof, loop_head *head, term_node compared)
{
    term_pool *pool = proof_pool(proof);
    term left = compared.operands[0], right = compared.operands[1];
    uint64_t offset, unused;
    term difference =
        term_is_const(pool, left) ? term_sub(pool, right, left) : term_sub(pool, left, right);
    measure_of_state *m = find_measure(
        proof, head, (measure_of_state){.of = without_constant(pool, difference, &offset)});
    for (int beside = -1; m && beside <= 1; beside++)
        add_threshold(proof, m, (threshold){(uint64_t)beside - offset, 0});
    if (m && !m->is_compared && m->threshold_count == 3) {
        m->is_compared = true;
        ptrdiff_t index = m - head->measures.items;
        guess_by_elimination(proof, head, m->of, -offset);
        m = &head->measures.items[index]; /* adding measures may have moved them */
    }
    if (term_is_const(pool, left) || term_is_const(pool, right)) {
        /* `p - start < size` has a second end, where `p` is `start`. */
        uint64_t size = term_value(pool, term_is_const(pool, left) ? left : right);
        if (m && compared.op == OP_ULT)
            add_threshold(proof, m, (threshold){-size - offset, 0});
        return;
    }
    /* The test at the end of a round is of i + 1, where the invariant is of i. */
    term bare_left = without_constant(pool, left, &unused);
    term bare_right = without_constant(pool, right, &unused);
    term_op op = compared.op == OP_SLT ? OP_SLT : OP_ULT;
    guess_orders(proof, head, op, left, right);
    guess_orders(proof, head, op, bare_left, right);
    guess_orders(proof, head, op, left, bare_right);
}

static bool is_about_one_variable(loop_proof *proof, term t)
{
    variable_list *found = &proof->variables;
    if (!term_variables(proof_pool(proof), t, MOST_NODES, found))
        return false;
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i] >= proof->variables_used ||
            proof->owners[found->items[i]].first_variable !=
                proof->owners[found->items[0]].first_variable)
            return false;
    return true;
}

static term zero_if_passing(term byte, void *user)
{
    const loop_proof *proof = user;
    const term_node *node = term_at(proof_pool(proof), byte);
    bool is_passing = node->uninitialized || node->value >= proof->first_passing;
    return is_passing ? term_const(proof_pool(proof), 8, 0) : byte;
}

/* `length <= room - used`, for a length that this round has read, bounds `used` too. */
static void guess_without_passing_bytes(loop_proof *proof, term_node compared)
{
    term_pool *pool = proof_pool(proof);
    for (unsigned i = 0; i < 2; i++) {
        if (!term_variables(pool, compared.operands[i], (size_t)MOST_NODES * MOST_DEPTH,
                            &proof->variables))
            return;
        compared.operands[i] = term_substitute(pool, compared.operands[i], zero_if_passing, proof);
    }
    term difference = term_sub(pool, compared.operands[0], compared.operands[1]);
    loop_head *head;
    if (compared.op != OP_EQ && is_about_one_variable(proof, difference) &&
        heads_in(proof, difference, &head, 1))
        guess_from_comparison(proof, head, compared);
}

static void guess_from_part(loop_proof *proof, term condition, bool divides, unsigned depth)
{
    term_pool *pool = proof_pool(proof);
    term_node node = *term_at(pool, condition);
    if (node.width != 1 || node.arity == 0 || depth == MOST_DEPTH)
        return;
    uint64_t *is_seen =
        map_insert(proof_heap(proof), &proof->comparisons_seen, node.hash + divides);
    if (!is_seen || (*is_seen)++)
        return;
    unsigned width = term_width(pool, node.operands[0]);
    if (width == 1) {
        for (unsigned i = 0; i < node.arity; i++)
            guess_from_part(proof, node.operands[i], divides, depth + 1);
    } else if (op_compares(node.op) && width <= 64 && has_passing_bytes(proof, condition)) {
        if (divides)
            guess_without_passing_bytes(proof, node);
    } else if (op_compares(node.op) && width <= 64 &&
               (divides || is_about_one_variable(proof, condition))) {
        loop_head *heads[4];
        for (size_t i = heads_in(proof, condition, heads, COUNT_OF(heads)); i > 0; i--)
            guess_from_comparison(proof, heads[i - 1], node);
    }
}

static uint32_t first_passing(const loop_proof *proof, const path *p)
{
    return p->abstract.state ? proof->states.items[p->abstract.state].variables : UINT32_MAX;
}

void guess_from_condition(loop_proof *proof, const path *p, term condition, bool divides)
{
    proof->first_passing = first_passing(proof, p);
    guess_from_part(proof, condition, divides, 0);
}

/* What one head needs of a value is needed too of the head that the value comes from. */
static void pass_back(loop_proof *proof, const loop_head *head, measure_of_state m,
                      const value *values)
{
    uint64_t offset;
    term earlier = with_values(proof, head, values, m.of);
    loop_head *heads[4];
    size_t count = heads_in(proof, earlier, heads, COUNT_OF(heads));
    earlier = without_constant(proof_pool(proof), earlier, &offset);
    for (size_t i = 0; i < count; i++)
        if (heads[i] == head)
            return;
    for (size_t i = 0; i < count; i++) {
        if (m.grows == BALANCE && !is_about_one_variable(proof, earlier))
            find_measure(proof, heads[i], (measure_of_state){.of = earlier, .grows = BALANCE});
        for (const threshold *t = m.thresholds; t < m.thresholds + m.threshold_count; t++) {
            measure_of_state *theirs =
                t->distance < FARTHEST_THRESHOLD
                    ? find_measure(proof, heads[i], (measure_of_state){.of = earlier})
                    : NULL;
            if (theirs)
                add_threshold(proof, theirs, (threshold){t->value - offset, t->distance + 1});
        }
    }
}

/* By how much a variable has moved since the last round; 0 unless that is a small constant. */
static int64_t step_of(loop_proof *proof, const steering_value *s, value now)
{
    term_pool *pool = proof_pool(proof);
    if (!s->is_general || is_constant(now))
        return 0;
    term moved = term_sub(pool, plainer(pool, now.symbolic), general_term(proof, s));
    int64_t step = (int64_t)sign_extend(term_value(pool, moved), 8 * s->at.bytes);
    return term_is_const(pool, moved) && step > INT16_MIN && step < INT16_MAX ? step : 0;
}

/* Something that a round has moved by a constant. */
typedef struct {
    term of;
    int64_t step;
} mover;

static term scaled(term_pool *pool, term x, int64_t factor)
{
    return term_mul(pool, x, term_const(pool, term_width(pool, x), (uint64_t)factor));
}

static void guess_balance(loop_proof *proof, loop_head *head, mover a, mover b)
{
    term_pool *pool = proof_pool(proof);
    int64_t divisor = common_divisor(a.step, b.step);
    unsigned width = (unsigned)greater(term_width(pool, a.of), term_width(pool, b.of));
    term balance = term_sub(pool, scaled(pool, term_zext(pool, a.of, width), b.step / divisor),
                            scaled(pool, term_zext(pool, b.of, width), a.step / divisor));
    find_measure(proof, head, (measure_of_state){.of = balance, .grows = BALANCE});
}

/* For `i < count` in a loop that also moves `at`, what keeps in balance is `at + count - i`. */
static void guess_against_comparison(loop_proof *proof, const path *p, loop_head *head,
                                     const value *values, mover moving, term compared)
{
    term_pool *pool = proof_pool(proof);
    unsigned width = term_width(pool, compared);
    if (own_variables(proof, head, compared) == 0 || is_about_one_variable(proof, compared) ||
        own_variables(proof, head, term_concat(pool, compared, moving.of)) !=
            own_variables(proof, head, compared) + term_width(pool, moving.of) / 8)
        return;
    uint64_t moved =
        path_evaluate(p, with_values(proof, head, values, compared)) - path_evaluate(p, compared);
    int64_t step = (int64_t)sign_extend(moved & low_mask(width), width);
    if (step == 1 || step == -1)
        guess_balance(proof, head, moving, (mover){scaled(pool, compared, -step), -1});
}

/* Optimised code keeps one variable in a register and in memory at once. */
static void guess_copies(loop_proof *proof, loop_head *head, const value *values)
{
    term_pool *pool = proof_pool(proof);
    const steering_value *all = head->steering.items;
    for (size_t i = 0; i < head->steering.count; i++)
        for (size_t j = 0; all[i].is_general && values[i].symbolic && j < i; j++)
            if (all[j].is_general && values[j].symbolic &&
                term_zext(pool, values[i].symbolic, 64) == term_zext(pool, values[j].symbolic, 64))
                find_measure(
                    proof, head,
                    (measure_of_state){.of = are_equal(proof, &all[j], &all[i]), .grows = RIGID});
}

/* Steps that depend on the input, as in `at += length; left -= length`, are judged by an example.
 */
static void guess_from_example(loop_proof *proof, const path *p, loop_head *head,
                               const value *values)
{
    mover moved[MOST_STEERING];
    size_t count = 0;
    for (size_t i = 0; i < head->steering.count; i++) {
        const steering_value *s = &head->steering.items[i];
        if (!s->is_general || is_constant(values[i]) || step_of(proof, s, values[i]))
            continue;
        term x = general_term(proof, s);
        uint64_t step = path_evaluate(p, values[i].symbolic) - path_evaluate(p, x);
        moved[count] =
            (mover){x, (int64_t)sign_extend(step & low_mask(8 * s->at.bytes), 8 * s->at.bytes)};
        count +=
            moved[count].step && moved[count].step > INT32_MIN && moved[count].step < INT32_MAX;
    }
    for (const mover *m = moved; m < moved + count; m++)
        for (const mover *earlier = moved; earlier < m; earlier++)
            if (m->step == earlier->step || m->step == -earlier->step)
                guess_balance(proof, head, *earlier, *m);
}

void guess_from_arrival(loop_proof *proof, const path *p, loop_head *head, const value *values)
{
    term_pool *pool = proof_pool(proof);
    mover movers[MOST_STEERING];
    size_t count = 0;
    proof->first_passing = first_passing(proof, p);
    guess_copies(proof, head, values);
    if (p->abstract.state && proof->states.items[p->abstract.state].head == head->index)
        guess_from_example(proof, p, head, values);
    for (size_t i = 0; i < head->steering.count; i++) {
        int64_t step = step_of(proof, &head->steering.items[i], values[i]);
        if (step)
            movers[count++] = (mover){general_term(proof, &head->steering.items[i]), step};
    }
    for (const mover *m = movers; m < movers + count; m++) {
        if (m->step > 1 || m->step < -1)
            find_measure(
                proof, head,
                (measure_of_state){.of = scaled(pool, m->of, m->step < 0 ? -1 : 1),
                                   .grows = RIGID,
                                   .stride = (uint64_t)(m->step < 0 ? -m->step : m->step)});
        for (const mover *earlier = movers; earlier < m; earlier++)
            guess_balance(proof, head, *earlier, *m);
        for (size_t i = 0; count > 1 && i < head->measures.count; i++)
            if (head->measures.items[i].is_compared)
                guess_against_comparison(proof, p, head, values, *m, head->measures.items[i].of);
    }
    for (size_t i = 0; i < head->measures.count; i++)
        if (head->measures.items[i].threshold_count || head->measures.items[i].grows == BALANCE)
            pass_back(proof, head, head->measures.items[i], values);
}
