#include "native/loops/states.h"

#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/loops/constraints.h"
#include "native/loops/invariants.h"
#include "native/loops/steering.h"
#include "native/loops/template.h"
#include "path/decide.h"
#include "path/inputs.h"

enum { MOST_SPLIT_VALUES = 1024 };

/* A byte of input that was read ahead is better kept as the term that it is. */
static bool is_one_byte_of_input(const term_pool *pool, term t)
{
    const term_node *node = term_at(pool, t);
    while (node->op == OP_SEXT || (node->op == OP_CONCAT && term_is_const(pool, node->operands[0])))
        node = term_at(pool, node->operands[node->op == OP_CONCAT]);
    return node->op == OP_VARIABLE;
}

/* A cursor that a length has moved, say. Its paths can then meet those that came another way. */
static bool has_few_values(const term_pool *pool, value v)
{
    interval range = term_range(pool, v.symbolic);
    return !is_one_byte_of_input(pool, v.symbolic) &&
           (v.tag || term_at(pool, v.symbolic)->variable != VARIABLES_MANY ||
            range.most - range.least < MOST_SPLIT_VALUES);
}

static uint64_t enumerate_here(executor *ex, term t)
{
    prepare_question_at(ex, ex->state.cpu.pc);
    uint64_t chosen = path_enumerate(executor_path(ex), t);
    stop_if_dead(ex);
    return chosen;
}

void split_steering(executor *ex, const loop_head *head)
{
    term_pool *pool = ex->machine.pool;
    abstract_position *position = &executor_path(ex)->abstract;
    for (; position->variable < head->steering.count; position->variable++) {
        location at = head->steering.items[position->variable].at;
        value v = location_read(ex, at);
        if (v.tag && !term_is_const(pool, v.tag))
            v.tag = tag_or_none(pool, term_const(pool, TAG_BITS, enumerate_here(ex, v.tag)));
        if (proof_of(ex)->abstraction.kind == ABSTRACT_BY_PRUNING && v.symbolic &&
            has_few_values(pool, v)) {
            proof_of(ex)->abstraction.has_split_values = true;
            v = (value){enumerate_here(ex, v.symbolic), TERM_NONE, v.tag};
        }
        if (!ex->asked)
            continue;
        location_write(ex, at, v);
        end_questions(ex);
    }
}

static bool stays_exact(const loop_proof *proof, steering_value *s, value v)
{
    if (same_value(v, UNWRITTEN))
        return true;
    for (size_t i = 0; is_constant(v) && i < s->seen_count; i++)
        if (s->seen[i] == v.bits)
            return true;
    if (!is_constant(v) || proof->precision != TELLING_VALUES_APART ||
        s->seen_count == MOST_EXACT_VALUES)
        return false;
    s->seen[s->seen_count++] = v.bits;
    return true;
}

/* Reads the steering values, and the part of each that tells states apart. */
static void read_steering(executor *ex, loop_head *head, value *values, value *key)
{
    loop_proof *proof = proof_of(ex);
    path *p = executor_path(ex);
    size_t count = head->steering.count;
    for (size_t i = 0; i < count; i++)
        values[i] = key[i] = location_read(ex, head->steering.items[i].at);
    for (size_t i = 0; i < count; i++) {
        note_steering_value(proof, values[i].symbolic);
        require_not_ignored(proof, p, values[i].symbolic);
    }
    stop_if_dead(ex);
    for (size_t i = 0; proof->abstraction.kind == ABSTRACT_BY_INDUCTION && i < count; i++) {
        steering_value *s = &head->steering.items[i];
        if (!s->is_general && !stays_exact(proof, s, values[i])) {
            if (make_general(proof, head, s))
                proof_start_over(proof, p);
            else
                proof_give_up(proof, p);
        }
        if (s->is_general && same_value(values[i], UNWRITTEN))
            values[i] = value_of(path_pool(p), path_uninitialized(p, 8 * s->at.bytes));
        if (s->is_general)
            key[i] = (value){.tag = values[i].tag};
    }
    stop_if_dead(ex);
}

static uint64_t hash_of_key(const loop_head *head, const value *key)
{
    uint64_t hash = head->index;
    for (size_t i = 0; i < head->steering.count; i++)
        hash =
            hash_join(hash_join(hash, key[i].symbolic ? key[i].symbolic : key[i].bits), key[i].tag);
    return hash;
}

static bool has_key(const loop_proof *proof, const general_state *s, const loop_head *head,
                    const value *key)
{
    if (s->head != head->index)
        return false;
    for (size_t i = 0; i < head->steering.count; i++)
        if (!same_value(proof->values.items[s->first_value + i], key[i]))
            return false;
    return true;
}

static uint32_t store_values(executor *ex, const loop_head *head, const value *values)
{
    loop_proof *proof = proof_of(ex);
    uint32_t first = (uint32_t)proof->values.count;
    for (size_t i = 0; i < head->steering.count; i++)
        if (!vector_push(proof_heap(proof), &proof->values, values[i]))
            executor_stop(ex);
    return first;
}

/* A new state has the revision 0. */
static uint32_t find_state(executor *ex, const loop_head *head, const value *key)
{
    loop_proof *proof = proof_of(ex);
    heap *h = proof_heap(proof);
    uint64_t *first = map_insert(h, &proof->state_indexes, hash_of_key(head, key));
    if (!first || (!proof->states.count && !vector_push(h, &proof->states, (general_state){0})))
        executor_stop(ex);
    for (uint32_t i = (uint32_t)*first; i; i = proof->states.items[i].next)
        if (has_key(proof, &proof->states.items[i], head, key))
            return i;
    general_state made = {.head = head->index, .next = (uint32_t)*first};
    made.first_value = store_values(ex, head, key);
    if (!vector_push(h, &proof->states, made))
        executor_stop(ex);
    proof->abstraction.states++;
    return (uint32_t)(*first = proof->states.count - 1);
}

static void note_transition(executor *ex, const loop_head *head, uint32_t to, const value *values)
{
    loop_proof *proof = proof_of(ex);
    path *p = executor_path(ex);
    transition made = {.from = p->abstract.state, .revision = p->abstract.revision, .to = to};
    if (!made.from)
        return;
    if (proof->abstraction.kind == ABSTRACT_BY_INDUCTION) {
        made.first_value = store_values(ex, head, values);
        made.constraints = p->constraints;
        made.model = p->model;
    }
    if (!vector_push(proof_heap(proof), &proof->transitions, made))
        executor_stop(ex);
    constraints_share(made.constraints);
    model_share(made.model);
}

/* Returns whether the state had to become more general to include the arrival. */
static bool include_arrival(executor *ex, general_state *s, uint32_t previous, const value *values,
                            const value *key)
{
    loop_proof *proof = proof_of(ex);
    path *p = executor_path(ex);
    loop_head *head = proof->heads.items[s->head];
    bool has_changed = !s->revision || s->head_revision != head->revision;
    bool by_induction = proof->abstraction.kind == ABSTRACT_BY_INDUCTION;
    if (by_induction)
        guess_from_arrival(proof, p, head, values);
    if (!s->revision)
        constraints_choose(proof, p, s, previous ? &proof->states.items[previous] : NULL, key);
    else
        has_changed |= constraints_weaken(proof, p, s, key);
    if (by_induction && !s->revision)
        invariants_start(proof, p, s, values);
    if (by_induction)
        has_changed |= invariants_widen(proof, p, s, values, !previous);
    s->variables = (uint32_t)greater(s->variables, p->now.variables);
    s->head_revision = head->revision;
    s->revision += has_changed;
    return has_changed;
}

static void become(executor *ex, const general_state *s, const value *values)
{
    loop_proof *proof = proof_of(ex);
    path *p = executor_path(ex);
    const loop_head *head = proof->heads.items[s->head];
    template_enter(ex, head);
    /* The next byte that the path makes must be one that the state says nothing about. */
    p->now.variables = (uint32_t)greater(p->now.variables, s->variables);
    for (size_t i = 0; i < head->steering.count; i++) {
        const steering_value *one = &head->steering.items[i];
        value v = values[i];
        if (one->is_general)
            v = (value){0, invariants_variable(proof, s, i), v.tag};
        location_write(ex, one->at, v);
    }
    constraints_release(proof_heap(proof), p->constraints);
    p->constraints = constraints_share(s->constraints);
    if (proof->abstraction.kind == ABSTRACT_BY_INDUCTION)
        invariants_assume(proof, p, s, values);
    machine_forget_memory(&ex->machine);
}

uint32_t state_enter(executor *ex, loop_head *head, uint32_t previous)
{
    loop_proof *proof = proof_of(ex);
    path *p = executor_path(ex);
    value values[MOST_STEERING], key[MOST_STEERING];
    read_steering(ex, head, values, key);
    uint32_t index = find_state(ex, head, key);
    general_state *s = &proof->states.items[index];
    note_transition(ex, head, index, values);
    bool is_new = include_arrival(ex, s, previous, values, key);
    stop_if_dead(ex);
    if (!is_new) {
        proof->abstraction.pruned++;
        p->alive = false;
        executor_stop(ex);
    }
    become(ex, s, values);
    p->abstract.state = index;
    p->abstract.revision = s->revision;
    stop_if_dead(ex);
    return index;
}

static void mark_constraints(const loop_proof *proof, const constraints *list, map *seen)
{
    for (; list; list = list->earlier) {
        uint64_t *visits = map_insert(proof_heap(proof), seen, (uintptr_t)list);
        if (visits && (*visits)++)
            return;
        term_mark(proof_pool(proof), list->condition);
    }
}

void states_mark(const loop_proof *proof)
{
    map seen = {0};
    for (size_t i = 0; i < proof->values.count; i++)
        value_mark(proof_pool(proof), proof->values.items[i]);
    for (size_t i = 0; i < proof->states.count; i++) {
        const general_state *s = &proof->states.items[i];
        mark_constraints(proof, s->constraints, &seen);
        for (size_t j = 0; j < s->invariants.count; j++)
            term_mark(proof_pool(proof), s->invariants.items[j].measure);
    }
    for (size_t i = 0; i < proof->transitions.count; i++)
        mark_constraints(proof, proof->transitions.items[i].constraints, &seen);
    map_free(proof_heap(proof), &seen);
}

void states_clear(loop_proof *proof)
{
    heap *h = proof_heap(proof);
    for (size_t i = 0; i < proof->states.count; i++) {
        constraints_release(h, proof->states.items[i].constraints);
        model_release(proof_pool(proof), proof->states.items[i].model);
        vector_free(h, &proof->states.items[i].invariants);
    }
    for (size_t i = 0; i < proof->transitions.count; i++) {
        constraints_release(h, proof->transitions.items[i].constraints);
        model_release(proof_pool(proof), proof->transitions.items[i].model);
    }
    vector_free(h, &proof->states);
    vector_free(h, &proof->transitions);
    vector_free(h, &proof->values);
    map_free(h, &proof->state_indexes);
}
