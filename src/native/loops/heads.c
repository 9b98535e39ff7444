/* Finds the loops that are worth cutting, and takes a path through their heads.
 *
 * A head is cut once paths have come back to it often enough with a fork in between. So a loop over
 * constants just runs and, under induction, so does one as short as the remainder of an unrolled
 * loop. */
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/loops/states.h"
#include "native/loops/steering.h"
#include "native/loops/template.h"

enum { ROUNDS_FOR_PRUNING = 4, ROUNDS_FOR_INDUCTION = 36, WEIGHT_OF_A_COST = 9 };
enum { MOST_HEADS_AT_A_SITE = 128 };
enum { MOST_IDLE_ROUNDS = 1 << 20 };

/* The loops that a path is in, the innermost first. */
typedef struct {
    chain link;
    uint32_t site, state;
    uint32_t depth; /* the path's, when it was last there */
    uint32_t entry; /* in `rounds` */
    uint32_t invariants_passed;
    uint64_t hard_queries;
} visit;

#define NO_ENTRY UINT32_MAX

void loops_resume(executor *ex)
{
    abstract_position *position = &executor_path(ex)->abstract;
    if (position->step == BETWEEN_HEADS)
        position->step = LEAVING;
}

void loops_note_pause(executor *ex)
{
    abstract_position *position = &executor_path(ex)->abstract;
    if (position->step == BETWEEN_HEADS)
        position->step = MAY_BE_AT_A_HEAD;
}

bool loops_may_cut_here(const executor *ex)
{
    const abstraction *a = executor_path(ex)->abstract.of;
    return a && a->kind == ABSTRACT_BY_INDUCTION && !ex->activation->outer;
}

void loops_cut_after_model(executor *ex)
{
    abstract_position *position = &executor_path(ex)->abstract;
    position->step = AT_AN_INVARIANT;
    position->invariants_passed++;
    position->of->has_loops = position->of->has_invariants = true;
}

bool loops_pause_before(executor *ex, const instruction *next)
{
    flow_graph *flow = &proof_of(ex)->flow;
    abstract_position *position = &executor_path(ex)->abstract;
    uint8_t step = position->step;
    /* An instruction shares its address with its notes, and a path can resume only at the first. */
    if (next != ex->block->instructions && next[-1].address == next->address)
        return false;
    if (step == SPLITTING)
        return true;
    if (step != AT_AN_INVARIANT)
        position->step = BETWEEN_HEADS;
    if (step == LEAVING)
        return false;
    if (next == ex->block->instructions)
        position->block = flow_note_block(flow, ex, position->block);
    if (!position->block)
        return false;
    const flow_node *node = &flow->nodes.items[position->block];
    return step == AT_AN_INVARIANT || (node->is_head && next->address == node->start);
}

static uint32_t site_here(executor *ex)
{
    loop_proof *proof = proof_of(ex);
    uint32_t *number = &proof->flow.nodes.items[executor_path(ex)->abstract.block].site;
    if (!*number && vector_push(proof_heap(proof), &proof->sites, (loop_site){0}))
        *number = (uint32_t)proof->sites.count;
    stop_if_dead(ex);
    return *number - 1;
}

static const visit *find_visit(const path *p, uint32_t index)
{
    const chain *at = p->abstract.visits;
    while (at && ((const visit *)at)->site != index)
        at = at->earlier;
    return (const visit *)at;
}

/* Coming back to a loop ends those that were entered since. */
static void replace_visit(path *p, const visit *last, visit now)
{
    heap *h = &p->shared->heap;
    for (const chain *at = p->abstract.visits; last && at != &last->link; at = at->earlier)
        ((loop_proof *)p->abstract.of)->sites.items[((const visit *)at)->site].is_inner = true;
    chain *visits = chain_share(last ? last->link.earlier : p->abstract.visits);
    chain_push(h, &visits, &now, sizeof now);
    chain_release(h, p->abstract.visits);
    p->abstract.visits = visits;
}

static bool is_worth_cutting(loop_proof *proof, loop_site *here, const visit *now, bool has_forked)
{
    if (proof->abstraction.kind == ABSTRACT_BY_PRUNING)
        return has_forked && proof->rounds.items[now->entry] >= ROUNDS_FOR_PRUNING;
    return has_forked ? proof->rounds.items[now->entry] >= ROUNDS_FOR_INDUCTION
                      : ++here->idle_rounds >= MOST_IDLE_ROUNDS;
}

static void count_round(executor *ex, uint32_t index, const visit *last)
{
    loop_proof *proof = proof_of(ex);
    path *p = executor_path(ex);
    loop_site *here = &proof->sites.items[index];
    visit now = {.site = index, .depth = p->depth, .entry = last ? last->entry : NO_ENTRY};
    now.hard_queries = solver_hard_queries(p->shared->solver);
    now.invariants_passed = p->abstract.invariants_passed;
    /* A loop that has an invariant of the user's is cut there. */
    if (last && last->invariants_passed != now.invariants_passed) {
        replace_visit(p, last, now);
        return;
    }
    /* A round that has one way through it may be costly all the same. */
    bool has_forked = last && (last->depth != p->depth || last->hard_queries != now.hard_queries);
    if (has_forked && now.entry == NO_ENTRY) {
        now.entry = (uint32_t)proof->rounds.count;
        if (!vector_push(proof_heap(proof), &proof->rounds, 0))
            executor_stop(ex);
    }
    if (has_forked) {
        unsigned costs = (p->depth > last->depth + 1) + (now.hard_queries > last->hard_queries);
        proof->rounds.items[now.entry] += costs ? costs * WEIGHT_OF_A_COST : 1;
    }
    if (is_worth_cutting(proof, here, &now, has_forked)) {
        here->is_cut = proof->abstraction.has_loops = true;
        proof_start_over(proof, p);
    } else if (has_forked || !last || &last->link != p->abstract.visits) {
        replace_visit(p, last, now);
    }
}

/* It starts with what steers at the site's first head. */
static loop_head *add_head(executor *ex, uint32_t index)
{
    loop_proof *proof = proof_of(ex);
    heap *h = proof_heap(proof);
    loop_site *here = &proof->sites.items[index];
    loop_head *head = heap_zeroed(h, 1, sizeof *head);
    if (!head || !vector_push(h, &proof->heads, head)) {
        heap_free(h, head);
        executor_stop(ex);
    }
    head->index = (uint32_t)proof->heads.count - 1;
    head->site = index;
    (void)vector_push(h, &here->heads, head->index);
    stop_if_dead(ex);
    const loop_head *first = proof->heads.items[here->heads.items[0]];
    for (size_t i = 0; head != first && i < first->steering.count; i++)
        steering_add(proof, head, first->steering.items[i].at);
    return head;
}

/* NULL if no template can include the path, which then goes on as it is. */
static loop_head *find_head(executor *ex, uint32_t index)
{
    loop_proof *proof = proof_of(ex);
    const loop_site *here = &proof->sites.items[index];
    end_stack_below(ex, live_stack_start(ex));
    for (size_t i = 0; i < MOST_HEADS_AT_A_SITE; i++) {
        loop_head *head =
            i < here->heads.count ? proof->heads.items[here->heads.items[i]] : add_head(ex, index);
        bool is_new = !head->has_template;
        if (template_include(ex, head))
            return head;
        if (is_new)
            template_clear(proof, head);
    }
    proof_give_up(proof, executor_path(ex));
    return NULL;
}

/* A use of the bytes that a widened read has added is a fault, which no template would show. And
 * the facts about a long run (machine/runs.h) count the bytes that this very path has read. */
static bool may_cut(const path *p) { return !p->now.overreads && !p->now.filler && !p->is_doomed; }

static loop_head *begin_arrival(executor *ex)
{
    loop_proof *proof = proof_of(ex);
    path *p = executor_path(ex);
    uint32_t index = site_here(ex);
    if (p->abstract.step == AT_AN_INVARIANT)
        return may_cut(p) ? find_head(ex, index) : NULL;
    if (p->now.invariant != OUTSIDE_INVARIANT)
        return NULL;
    const visit *last = find_visit(p, index);
    if (!proof->sites.items[index].is_cut) {
        count_round(ex, index, last);
        return NULL;
    }
    /* Induction lets an inner loop's first round run, which often shows why the outer one moves. */
    if (!last && proof->abstraction.kind == ABSTRACT_BY_INDUCTION &&
        proof->sites.items[index].is_inner) {
        replace_visit(p, NULL, (visit){.site = index});
        return NULL;
    }
    return may_cut(p) ? find_head(ex, index) : NULL;
}

void loops_arrive(executor *ex)
{
    path *p = executor_path(ex);
    abstract_position *position = &p->abstract;
    loop_head *head =
        position->step == SPLITTING ? proof_of(ex)->heads.items[position->head] : begin_arrival(ex);
    stop_if_dead(ex);
    if (head) {
        if (position->step != SPLITTING)
            position->variable = 0;
        position->step = SPLITTING;
        position->head = head->index;
        count_steps(ex);
        split_steering(ex, head);
        const visit *last = find_visit(p, head->site);
        uint32_t state = state_enter(ex, head, last ? last->state : 0);
        replace_visit(p, last, (visit){.site = head->site, .state = state});
    }
    position->step = LEAVING;
}
