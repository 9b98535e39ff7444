/* The bounds of an access at a symbolic address. Where its tag does not give them, they are worked
 * out from the addresses that are feasible. */
#include "native/bounds/guarded.h"
#include "native/bounds/neighbours.h"
#include "native/bounds/rules.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "path/decide.h"

enum { LIKELY_FOLD = 16, EDGE_BYTES = 16, MOST_CANDIDATES = 64 };

typedef struct {
    executor *executor;
    pointer_case pointer;
    const access_request *request;
} symbolic_access;

typedef bool symbolic_rule(const symbolic_access *access, access_bounds *out);

/* A variable, or else all of a stretch. */
typedef struct {
    occupant occupant;
    variable variable; /* not firm for a stretch */
    uint64_t address;  /* any in it */
    interval addresses;
    bool is_memory;
} candidate;

static candidate candidate_of(executor *ex, occupant found, uint64_t address)
{
    variable v = bounds_of_occupant(ex, &found);
    if (!interval_empty(v.bytes) && is_firm(&v))
        return (candidate){found, v, v.bytes.least, v.bytes, true};
    stretch around = stretch_at(ex, address);
    return (candidate){found, NO_VARIABLE, address, around.addresses, around.object};
}

static candidate candidate_at(executor *ex, uint64_t address)
{
    return candidate_of(ex, occupant_at(ex, address), address);
}

static bool may_lie_in(const symbolic_access *a, interval addresses)
{
    return may_hold(a->executor, a->pointer.guard,
                    lies_within(a->executor, a->pointer.address, addresses));
}

/* Whether an input that meets `guard` puts the address outside them. */
static bool may_leave_bytes(const symbolic_access *a, term guard, interval bytes)
{
    term inside = lies_within(a->executor, a->pointer.address, bytes);
    return may_hold(a->executor, guard, term_not(a->executor->machine.pool, inside));
}

static bool may_touch_edge(const symbolic_access *a, const candidate *c)
{
    term near =
        lies_within(a->executor, a->pointer.address, interval_widened(c->addresses, EDGE_BYTES));
    return may_leave_bytes(a, term_and(a->executor->machine.pool, a->pointer.guard, near),
                           c->addresses);
}

/* The padding from `edge` on, upwards or downwards, that first_use.c gives to the variable. */
static interval padding_beside(executor *ex, uint64_t edge, bool upwards)
{
    uint64_t count = 0;
    while (count < PADDING_REACH &&
           occupant_at(ex, upwards ? edge + count : edge - 1 - count).padding)
        count++;
    return interval_of_bytes(upwards ? edge : edge - count, count);
}

/* Whether it is an access of a checked build's, which the hook before it has checked. */
static bool is_vouched_for(const symbolic_access *a)
{
    return a->request->direct && in_checked_code(a->executor);
}

/* As next_to_guarded_variable() in first_use.c. */
static bool is_folded_from(const symbolic_access *a, const candidate *c)
{
    uint64_t origin = origin_of_tag(a->executor->engine, a->pointer.tag);
    return c->occupant.guarded && origin && c->address - origin <= PADDING_REACH;
}

static bool settle_on(const symbolic_access *a, const candidate *c, bool may_overrun,
                      access_bounds *out)
{
    executor *ex = a->executor;
    *out = (access_bounds){.kind = is_firm(&c->variable) ? BOUNDED_BY_VARIABLE : BOUNDED_BY_STRETCH,
                           .variable = c->variable,
                           .address = c->address,
                           .inferred = true,
                           .evident = {NO_OFFSET, NO_OFFSET}};
    if (!among_objects(c->address) && !is_vouched_for(a) && !is_folded_from(a, c))
        note_partial_bounds(ex, c->address);
    if (may_overrun && c->occupant.aggregate &&
        origin_of_tag(ex->engine, a->pointer.tag) == c->address) {
        out->evident[0] = padding_beside(ex, interval_end(c->addresses), true);
        if (in_stack(c->address))
            out->evident[1] = padding_beside(ex, c->addresses.least, false);
    }
    return true;
}

/* A pointer to a heap block or an input has had its tag from the start. */
static bool tag_of_region(const symbolic_access *a, access_bounds *out)
{
    *out = (access_bounds){.kind = BOUNDED_BY_REGION,
                           .region = region_of_tag(a->executor, a->pointer.tag)};
    return out->region;
}

/* As origin_in_guarded_variable() in first_use.c. If the address can lie in that variable, or just
 * outside it, the origin is no accident of folding. */
static bool origin_in_guarded_variable(const symbolic_access *a, access_bounds *out)
{
    executor *ex = a->executor;
    const variable *known = variable_of_tag(ex->engine, a->pointer.tag);
    *out = (access_bounds){.kind = BOUNDED_BY_VARIABLE};
    return known && known->binding == BINDING_ORIGIN && variable_is_live(ex, known) &&
           guarded_variable_of(ex, known->origin, &out->variable) &&
           may_lie_in(a, interval_widened(out->variable.bytes, EDGE_BYTES - 1));
}

/* One side of a conditional move may be out of the question on this path. It needs no bounds, and
 * must add no assumption about them. */
static bool impossible_case(const symbolic_access *a, access_bounds *out)
{
    *out = (access_bounds){.kind = NO_INPUT_LEFT};
    return a->pointer.guard != TERM_TRUE && !may_hold(a->executor, TERM_TRUE, a->pointer.guard);
}

/* An exact tag stands wherever the address lies. Any other may have strayed, and stands if the
 * address can lie in its variable, or if it would stand for the path's example as a constant.
 *
 *     p = a; *p = 0; p[i] = 1;    movb $0, (%rax)            binds %rax to a
 *                                 movb $1, (%rax,%rdi)
 */
static bool tag_of_variable(const symbolic_access *a, access_bounds *out)
{
    executor *ex = a->executor;
    const variable *known = variable_of_tag(ex->engine, a->pointer.tag);
    if (!known)
        return false;
    *out = (access_bounds){.kind = BOUNDED_BY_VARIABLE, .variable = *known};
    const variable *v = &out->variable;
    out->variable.alternative = open_alternative(ex, a->pointer.tag, v);
    if (may_be_an_end(ex, a->pointer.tag, v) && !may_leave_bytes(a, a->pointer.guard, v->bytes))
        engine_state_add_start(&ex->state, a->pointer.tag);
    if (!variable_is_live(ex, v))
        return may_lie_in(a, v->binding == BINDING_UNBOUNDED ? v->bytes : surroundings_of(v));
    if (!is_firm(v))
        return false;
    if (v->binding == BINDING_EXACT && interval_empty(v->alternative))
        return true;
    value address = value_of(ex->machine.pool, a->pointer.address);
    if (interval_holds(v->bytes, machine_range(&ex->machine, address)))
        return true;
    return !slot_has_grown(ex, v) &&
           (may_lie_in(a, v->bytes) ||
            tag_decides(ex, a->pointer.tag,
                        path_example(prepare_question(ex), a->pointer.address)));
}

/* All the addresses plainly lie in one variable, or in one stretch with no array within reach.
 *
 *     int a[4]; a[i & 3]          and $3, %edi
 *                                 mov 16(%rsp,%rdi,4), %eax
 */
static bool range_in_one_candidate(const symbolic_access *a, access_bounds *out)
{
    executor *ex = a->executor;
    interval range = machine_range(&ex->machine, value_of(ex->machine.pool, a->pointer.address));
    candidate c = candidate_at(ex, range.least);
    bool in_red_zone = in_stack(range.least) && !is_firm(&c.variable);
    if (!c.is_memory || in_red_zone || !interval_holds(c.addresses, range) || c.occupant.padding)
        return false;
    uint64_t reach = lesser(range.most - range.least, FOLDING_REACH);
    return (c.occupant.variable.name || !occupant_above(ex, range.least, reach).aggregate) &&
           settle_on(a, &c, false, out);
}

/* The anchor is the constant that the index is added to. It lies in the variable, or was folded to
 * just below it.
 *
 *     counts[c - '0']++           incl -192(%rsp,%rax,4)     with counts at (%rsp)
 */
static bool find_by_anchor(const symbolic_access *a, uint64_t anchor, candidate *out)
{
    executor *ex = a->executor;
    candidate candidates[2] = {candidate_at(ex, anchor)};
    const occupant *here = &candidates[0].occupant;
    occupant above = occupant_above(ex, anchor, FOLDING_REACH);
    size_t count = 1;
    if (above.aggregate) {
        uint64_t start = above.variable.bytes.least;
        candidates[count++] = candidate_of(ex, above, start);
        bool at_array = here->aggregate && here->variable.bytes.least == anchor;
        if (!here->aggregate || (!at_array && start - anchor <= LIKELY_FOLD)) {
            candidate folded = candidates[1];
            candidates[1] = candidates[0];
            candidates[0] = folded;
        }
    }
    for (size_t i = 0; i < count; i++) {
        *out = candidates[i];
        const occupant *found = &out->occupant;
        bool is_scalar = found->variable.name && !found->aggregate;
        /* Where nothing has a name, an example may yet lead to a variable. */
        bool is_vague = !found->variable.name &&
                        (found->padding || (in_stack(anchor) && !is_firm(&out->variable)));
        if (!is_vague && out->is_memory && may_lie_in(a, out->addresses) &&
            !(is_scalar && count > 1 && i == 0))
            return true;
    }
    /* No input gets it right, but it lands beside the array whose address was taken. */
    *out = candidate_at(ex, anchor);
    if (!out->occupant.aggregate || out->address != anchor)
        return false;
    uint64_t end = interval_end(out->addresses);
    return occupant_at(ex, end).padding && may_lie_in(a, interval_of_bytes(end, 1));
}

/* Records a fault if the address may be null or far from everything, and returns whether it may. */
static bool check_wildness(const symbolic_access *a, const candidate *c)
{
    executor *ex = a->executor;
    term_pool *pool = ex->machine.pool;
    term guard = a->pointer.guard, address = a->pointer.address;
    term null = lies_within(ex, term_add(pool, address, word_term(ex, NULL_REACH)),
                            (interval){0, 2 * NULL_REACH - 1});
    check_stray(ex, term_and(pool, guard, null), address, a->request);
    const uint64_t probes[] = {UINT64_C(1) << 63, c->addresses.most + 1, c->addresses.least - 1,
                               c->addresses.least + (UINT64_C(1) << 30),
                               c->addresses.least - (UINT64_C(1) << 30)};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        stretch hole = stretch_at(ex, probes[i]);
        term inside =
            lies_within(ex, address, i ? hole.addresses : (interval){probes[0], UINT64_MAX});
        if (!hole.object && may_hold(ex, guard, inside)) {
            check_stray(ex, term_and(pool, guard, inside), address, a->request);
            return true;
        }
    }
    return false;
}

/* The condition that the access, if it happens, starts in the candidate. */
static term fits(const symbolic_access *a, const candidate *c)
{
    term_pool *pool = a->executor->machine.pool;
    return term_or(pool, term_not(pool, a->pointer.guard),
                   lies_within(a->executor, a->pointer.address, c->addresses));
}

/* An index that runs from inside a large array over its edge is an overrun, and no choice between
 * two variables. */
static bool crosses_edge_of_array(const symbolic_access *a, const candidate *c)
{
    return is_firm(&c->variable) && c->occupant.aggregate &&
           interval_size(c->addresses) > EDGE_BYTES &&
           may_lie_in(a, (interval){c->addresses.least + 1, c->addresses.most}) &&
           may_touch_edge(a, c);
}

/* Addresses that cross an edge overrun what lies on one side of it. If just one element is on the
 * candidate's side, and several are on the other, it is the other side that they were meant for.
 * That matters where the other has no name, since the report would have an innocent input.
 *
 *     "abc"[i]                    with i up to 4, and a table after the literal
 *     vla[i - 1]                  movl $1, -4(%rbx,%rcx,4)   with another such array below
 */
static candidate side_that_is_meant(const symbolic_access *a, candidate c, uint64_t anchor)
{
    uint64_t start = c.addresses.least, end = interval_end(c.addresses);
    uint64_t element = is_constant(a->request->size) ? a->request->size.bits : 1;
    if (!is_firm(&c.variable) || c.occupant.guarded || end - start <= element)
        return c;
    /* With the anchor beyond the candidate, even a row at its end is no sign that it was meant. */
    uint64_t last = anchor > end ? (end - start) / 2 : element;
    candidate other = c;
    if (anchor < start && !may_lie_in(a, interval_before(start + element, end)) &&
        may_lie_in(a, interval_before(anchor, start - element)))
        other = candidate_at(a->executor, start - element - 1);
    else if (anchor >= end - last && !may_lie_in(a, interval_before(start, end - last)) &&
             may_lie_in(a, interval_of_bytes(end + element, EDGE_BYTES)))
        other = candidate_at(a->executor, end);
    return other.is_memory && may_lie_in(a, other.addresses) ? other : c;
}

/* With one element on each side of an edge and an anchor at neither start, nothing tells which side
 * was meant, and so which input is at fault.
 *
 *     a[3 + b] or next[b - 1]     mov 28(%rsp,%rdx,4), %eax  with a at 16(%rsp)
 */
static bool only_straddles_edge(const symbolic_access *a, const candidate *c, uint64_t anchor)
{
    uint64_t start = c->addresses.least;
    uint64_t element = is_constant(a->request->size) ? a->request->size.bits : 1;
    if (anchor != start - element || c->occupant.guarded || interval_size(c->addresses) <= element)
        return false;
    occupant below = occupant_at(a->executor, anchor);
    bool may_be_array = below.variable.name ? below.aggregate : !below.padding;
    return may_be_array && below.variable.bytes.least != anchor &&
           !may_leave_bytes(a, a->pointer.guard, (interval){anchor, start});
}

/* Tries the anchor's variable, and then those that the path's examples land in. An address that
 * may lie in several, with no sign of which was meant, forks over them.
 *
 *     p = table[i]; *p            mov table(,%rdi,8), %rax
 *                                 movzbl (%rax), %eax
 */
static bool anchor_or_examples(const symbolic_access *a, access_bounds *out)
{
    executor *ex = a->executor;
    machine *m = &ex->machine;
    term guard = a->pointer.guard, address = a->pointer.address;
    candidate c;
    uint64_t anchor = anchor_of(ex, a->pointer);
    bool anchored = anchor && find_by_anchor(a, anchor, &c);
    for (unsigned round = 0;; round++, anchored = false) {
        if (!anchored) {
            /* The path's example is of use only if it meets the guard. */
            uint64_t example = path_example(prepare_question(ex), address);
            c = candidate_at(ex, example);
            if (!may_lie_in(a, c.addresses)) {
                /* It is in the red zone or the rounding of a variable that no input stays in. */
                if (may_lie_in(a, interval_of_bytes(example, 1)))
                    return settle_on(a, &c, true, out);
                if (!machine_branch(m, value_of(m->pool, guard)))
                    return false;
                continue;
            }
        }
        if (!c.is_memory) {
            term inside = lies_within(ex, address, c.addresses);
            check_stray(ex, term_and(m->pool, guard, inside), address, a->request);
            if (round < MOST_CANDIDATES)
                continue;
            machine_give_up(m, "an address may lie in very many places");
        }
        if (anchor && may_leave_bytes(a, guard, c.addresses))
            c = side_that_is_meant(a, c, anchor);
        if (!may_leave_bytes(a, guard, c.addresses))
            return settle_on(a, &c, false, out);
        if (only_straddles_edge(a, &c, anchor)) {
            if (machine_branch(m, value_of(m->pool, fits(a, &c))))
                return settle_on(a, &c, false, out);
            continue;
        }
        bool firm = is_firm(&c.variable);
        if ((anchored && (firm || among_objects(c.address))) ||
            (firm && anchor && may_touch_edge(a, &c)))
            return settle_on(a, &c, true, out);
        if (check_wildness(a, &c) || round >= MOST_CANDIDATES) {
            path_restrict(prepare_question(ex), fits(a, &c),
                          "an address may lie in very many places, and one of them was tried");
            stop_if_dead(ex);
            return settle_on(a, &c, false, out);
        }
        if (crosses_edge_of_array(a, &c))
            return settle_on(a, &c, true, out);
        if (machine_branch(m, value_of(m->pool, fits(a, &c))))
            return settle_on(a, &c, false, out);
    }
}

/* See neighbours.h. The inputs that choose the neighbour get a path of their own, on which the tag
 * is the wrong one. */
static bool chosen_neighbour(const symbolic_access *a, access_bounds *out)
{
    machine *m = &a->executor->machine;
    const variable *known = variable_of_tag(a->executor->engine, a->pointer.tag);
    if (known && (known->binding == BINDING_EXACT || !variable_is_live(a->executor, known)))
        return false;
    term chosen = choice_of_neighbour(a->executor, a->pointer);
    return chosen && machine_branch(m, value_of(m->pool, chosen)) && anchor_or_examples(a, out);
}

/* Such an access is right, so all that it needs is a small range to read or write in. */
static bool vouched_for(const symbolic_access *a, access_bounds *out)
{
    executor *ex = a->executor;
    machine *m = &ex->machine;
    if (!is_vouched_for(a))
        return false;
    const variable *known = variable_of_tag(ex->engine, a->pointer.tag);
    uint64_t address = known ? variable_extent(known).least : 0;
    for (unsigned round = 0; round < MOST_CANDIDATES; round++) {
        candidate c = candidate_at(ex, address);
        if (c.is_memory && may_lie_in(a, c.addresses) &&
            (round || !may_leave_bytes(a, a->pointer.guard, c.addresses)) &&
            machine_branch(m, value_of(m->pool, fits(a, &c)))) {
            settle_on(a, &c, false, out);
            out->variable.is_marked = false; /* it may have been moved past the end of its block */
            return true;
        }
        if (round && !machine_branch(m, value_of(m->pool, a->pointer.guard))) {
            out->kind = NO_INPUT_LEFT;
            return true;
        }
        address = path_example(prepare_question(ex), a->pointer.address);
    }
    return false;
}

static symbolic_rule *const rules[] = {
    tag_of_region,    vouched_for,     origin_in_guarded_variable, impossible_case,
    chosen_neighbour, tag_of_variable, range_in_one_candidate,     anchor_or_examples,
};

access_bounds bounds_of_symbolic_access(executor *ex, pointer_case c, const access_request *request)
{
    symbolic_access access = {ex, c, request};
    access_bounds bounds;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i](&access, &bounds))
            return bounds;
    return (access_bounds){.kind = NO_INPUT_LEFT};
}
