#include "native/loops/loops.h"

#include "native/loops/free_input.h"
#include "native/loops/invariants.h"
#include "native/loops/states.h"
#include "native/loops/steering.h"
#include "native/loops/template.h"
#include "native/loops/termination.h"

static void note_question(abstraction *self, path *p, term about, bool divides)
{
    loop_proof *proof = (loop_proof *)self;
    require_not_ignored(proof, p, about);
    if (proof->variables_used && p->abstract.step == BETWEEN_HEADS &&
        p->now.invariant == OUTSIDE_INVARIANT && path_alive(p))
        guess_from_condition(proof, p, about, divides);
}

static bool is_current(const abstraction *self, const path *p)
{
    const loop_proof *proof = (const loop_proof *)self;
    return !p->abstract.state ||
           proof->states.items[p->abstract.state].revision == p->abstract.revision;
}

static bool has_learned(const abstraction *self) { return ((const loop_proof *)self)->has_learned; }

static void make_all_exact(loop_proof *proof)
{
    for (size_t i = 0; i < proof->heads.count; i++) {
        loop_head *head = proof->heads.items[i];
        for (size_t j = 0; j < head->steering.count; j++)
            head->steering.items[j] = (steering_value){.at = head->steering.items[j].at};
        head->measures.count = 0;
    }
    proof->variables_used = 0;
}

/* With nothing new learned, pruning remembers a round more, and induction gets more precise. */
static bool refine(abstraction *self)
{
    loop_proof *proof = (loop_proof *)self;
    if (!self->has_loops)
        return false;
    if (proof->abstraction.kind == ABSTRACT_BY_PRUNING) {
        bool was_kept = proof->keeps_last_round;
        proof->keeps_last_round = true;
        return !was_kept;
    }
    if (proof->has_learned)
        return true;
    if (proof->precision == TELLING_VALUES_APART)
        return false;
    proof->precision++;
    if (proof->precision == FORGETTING_FREE_INPUT && !proof->has_forgotten_constrained_input)
        proof->precision++;
    if (proof->precision == KEEPING_INPUT && !proof->has_forgotten_input)
        proof->precision++;
    if (proof->precision == TELLING_VALUES_APART)
        make_all_exact(proof);
    return true;
}

static void start_over(abstraction *self)
{
    loop_proof *proof = (loop_proof *)self;
    states_clear(proof);
    for (size_t i = 0; i < proof->heads.count; i++)
        template_clear(proof, proof->heads.items[i]);
    for (size_t i = 0; i < proof->sites.count; i++)
        proof->sites.items[i].idle_rounds = 0;
    vector_free(proof_heap(proof), &proof->ignored);
    vector_free(proof_heap(proof), &proof->rounds);
    map_free(proof_heap(proof), &proof->comparisons_seen);
    flow_find_heads(proof_heap(proof), &proof->flow);
    proof->has_learned = false;
    self->states = self->pruned = 0;
    bool forgets_input =
        self->kind == ABSTRACT_BY_INDUCTION && proof->precision == FORGETTING_INPUT;
    self->shortest_late_input = forgets_input ? SHORTEST_STRETCH : 0;
}

static bool loops_end(abstraction *self) { return all_loops_end((loop_proof *)self); }

static void mark(const abstraction *self, uint32_t round)
{
    const loop_proof *proof = (const loop_proof *)self;
    states_mark(proof);
    for (size_t i = 0; i < proof->heads.count; i++) {
        const loop_head *head = proof->heads.items[i];
        template_mark(proof, head, round);
        for (size_t j = 0; j < head->measures.count; j++)
            term_mark(proof_pool(proof), head->measures.items[j].of);
    }
}

static void free_proof(abstraction *self)
{
    loop_proof *proof = (loop_proof *)self;
    heap *h = proof_heap(proof);
    start_over(self);
    for (size_t i = 0; i < proof->heads.count; i++) {
        loop_head *head = proof->heads.items[i];
        vector_free(h, &head->steering);
        vector_free(h, &head->measures);
        vector_free(h, &head->forgotten);
        map_free(h, &head->left_to_arrays);
        heap_free(h, head);
    }
    for (size_t i = 0; i < proof->sites.count; i++)
        vector_free(h, &proof->sites.items[i].heads);
    vector_free(h, &proof->heads);
    vector_free(h, &proof->sites);
    vector_free(h, &proof->arrays);
    vector_free(h, &proof->differences);
    vector_free(h, &proof->variables);
    flow_graph_free(h, &proof->flow);
    heap_free(h, proof);
}

abstraction *loops_new(workspace *w, abstraction_kind kind)
{
    static const abstraction_methods methods = {.note_question = note_question,
                                                .is_current = is_current,
                                                .has_learned = has_learned,
                                                .refine = refine,
                                                .start_over = start_over,
                                                .loops_end = loops_end,
                                                .mark = mark,
                                                .free = free_proof};
    loop_proof *proof = heap_zeroed(&w->heap, 1, sizeof *proof);
    if (!proof)
        return NULL;
    proof->abstraction.methods = &methods;
    proof->shared = w;
    proof->abstraction.kind = kind;
    return &proof->abstraction;
}
