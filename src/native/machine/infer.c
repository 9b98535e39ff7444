/* Works out, from its feasible values, which variable a symbolic address is meant to stay in. */
#include "native/machine/binding.h"
#include "native/machine/resolve.h"
#include "native/machine/snapshot.h"
#include "native/machine/space.h"
#include "path/decide.h"

enum { LIKELY_FOLD = 16, EDGE_BYTES = 16, MOST_PLACES = 64 };

term lies_within(thread *t, term address, interval range)
{
    term_pool *pool = t->machine.pool;
    if (interval_empty(range))
        return TERM_FALSE;
    if (interval_holds(range, term_range(pool, address)))
        return TERM_TRUE;
    term into = term_sub(pool, address, word_term(t, range.least));
    return term_ule(pool, into, word_term(t, range.most - range.least));
}

bool may_hold(thread *t, term guard, term condition)
{
    term both = term_and(t->machine.pool, guard, condition);
    stop_if_dead(t);
    return machine_may(&t->machine, value_of(t->machine.pool, both));
}

/* A candidate: a variable, or else all of a stretch. */
typedef struct {
    sighting sighting;
    variable bounds;
    interval addresses;
    bool is_memory;
} place;

static place place_of_sighting(thread *t, sighting s, uint64_t address)
{
    place p = {s, bounds_of_sighting(t, &s), NO_OFFSET, true};
    if (p.bounds.size && is_firm(&p.bounds)) {
        p.addresses = interval_of_bytes(p.bounds.start, p.bounds.size);
        return p;
    }
    stretch around = stretch_at(t, address);
    p.bounds = (variable){.start = address, .grip = GRIP_UNBOUNDED};
    p.addresses = around.addresses;
    p.is_memory = around.object;
    return p;
}

static place place_at(thread *t, uint64_t address)
{
    return place_of_sighting(t, look_at(t, address), address);
}

static bool may_be_in(thread *t, pointer_case c, const place *p)
{
    return p->is_memory && may_hold(t, c.guard, lies_within(t, c.address, p->addresses));
}

static bool may_leave(thread *t, pointer_case c, const place *p)
{
    return may_hold(t, c.guard, term_not(t->machine.pool, lies_within(t, c.address, p->addresses)));
}

/* The anchor lies in the variable, or was folded to just below it. */
static bool find_by_anchor(thread *t, pointer_case c, uint64_t anchor, place *out)
{
    place candidates[2] = {place_at(t, anchor)};
    const sighting *here = &candidates[0].sighting;
    sighting above = look_above(t, anchor, FOLDING_REACH);
    size_t count = 1;
    if (above.aggregate) {
        candidates[count++] = place_of_sighting(t, above, above.variable.start);
        bool at_array = here->aggregate && here->variable.start == anchor;
        if (!here->aggregate || (!at_array && above.variable.start - anchor <= LIKELY_FOLD)) {
            place folded = candidates[1];
            candidates[1] = candidates[0];
            candidates[0] = folded;
        }
    }
    for (size_t i = 0; i < count; i++) {
        *out = candidates[i];
        bool is_scalar = out->sighting.variable.name && !out->sighting.aggregate;
        /* Where nothing has a name, an example may yet lead to a variable. */
        bool is_vague = !out->sighting.variable.name &&
                        (out->sighting.padding || (in_stack(anchor) && !is_firm(&out->bounds)));
        if (!is_vague && may_be_in(t, c, out) && !(is_scalar && count > 1 && i == 0))
            return true;
    }
    /* No input gets it right, but it lands beside the array whose address was taken. */
    *out = place_at(t, anchor);
    if (!out->sighting.aggregate || out->bounds.start != anchor)
        return false;
    uint64_t end = out->addresses.most + 1;
    return look_at(t, end).padding &&
           may_hold(t, c.guard, lies_within(t, c.address, interval_of_bytes(end, 1)));
}

static bool may_touch_edge(thread *t, pointer_case c, const place *p)
{
    interval around = {p->addresses.least - EDGE_BYTES, p->addresses.most + EDGE_BYTES};
    term near = term_and(t->machine.pool, c.guard, lies_within(t, c.address, around));
    return may_leave(t, (pointer_case){near, c.address, c.tag}, p);
}

/* The padding from `edge` on, upwards or downwards, that binding.c gives to the variable. */
static interval padding_beside(thread *t, uint64_t edge, bool upwards)
{
    uint64_t count = 0;
    while (count < PADDING_REACH && look_at(t, upwards ? edge + count : edge - 1 - count).padding)
        count++;
    return count ? interval_of_bytes(upwards ? edge : edge - count, count) : NO_OFFSET;
}

static bool settle_on(thread *t, pointer_case c, const place *p, bool may_overrun, intention *out)
{
    *out = (intention){p->bounds, {NO_OFFSET, NO_OFFSET}, true};
    if (!among_objects(p->bounds.start))
        note_partial_bounds(t, p->bounds.start);
    const variable *origin = variable_of_tag(t->engine, c.tag);
    if (may_overrun && p->sighting.aggregate && origin && origin->grip == GRIP_ORIGIN &&
        origin->start == p->bounds.start) {
        out->evident[0] = padding_beside(t, p->addresses.most + 1, true);
        if (in_stack(p->bounds.start))
            out->evident[1] = padding_beside(t, p->addresses.least, false);
    }
    return true;
}

/* Records a fault if the address may be null or far from everything, and returns whether it may. */
static bool check_wildness(thread *t, pointer_case c, const access_request *request, const place *p)
{
    term_pool *pool = t->machine.pool;
    term null = lies_within(t, term_add(pool, c.address, word_term(t, NULL_REACH)),
                            (interval){0, 2 * NULL_REACH - 1});
    check_stray(t, term_and(pool, c.guard, null), c.address, request);
    const uint64_t probes[] = {UINT64_C(1) << 63, p->addresses.most + 1, p->addresses.least - 1,
                               p->addresses.least + (UINT64_C(1) << 30),
                               p->addresses.least - (UINT64_C(1) << 30)};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        stretch hole = stretch_at(t, probes[i]);
        term inside =
            lies_within(t, c.address, i ? hole.addresses : (interval){probes[0], UINT64_MAX});
        if (!hole.object && may_hold(t, c.guard, inside)) {
            check_stray(t, term_and(pool, c.guard, inside), c.address, request);
            return true;
        }
    }
    return false;
}

static void restrict_to(thread *t, pointer_case c, const place *p)
{
    term_pool *pool = t->machine.pool;
    term fits = term_or(pool, term_not(pool, c.guard), lies_within(t, c.address, p->addresses));
    path_restrict(prepare_question(t), fits,
                  "an address may lie in very many places, and one of them was tried");
    stop_if_dead(t);
}

bool infer_intention(thread *t, pointer_case c, const access_request *request, intention *out)
{
    machine *m = &t->machine;
    interval range = machine_range(m, value_of(m->pool, c.address));
    place p = place_at(t, range.least);
    bool in_red_zone = in_stack(range.least) && !is_firm(&p.bounds);
    if (p.is_memory && !in_red_zone && interval_holds(p.addresses, range) && !p.sighting.padding &&
        (p.sighting.variable.name ||
         !look_above(t, range.least, lesser(range.most - range.least, FOLDING_REACH)).aggregate))
        return settle_on(t, c, &p, false, out);

    uint64_t anchor = anchor_of(t, c);
    bool anchored = anchor && find_by_anchor(t, c, anchor, &p);
    for (unsigned round = 0;; round++, anchored = false) {
        if (!anchored) {
            /* The path's example is of use only if it meets the guard. */
            p = place_at(t, path_example(prepare_question(t), c.address));
            if (!may_hold(t, c.guard, lies_within(t, c.address, p.addresses))) {
                if (!machine_branch(m, value_of(m->pool, c.guard)))
                    return false;
                continue;
            }
        }
        term inside = lies_within(t, c.address, p.addresses);
        if (!p.is_memory) {
            check_stray(t, term_and(m->pool, c.guard, inside), c.address, request);
            if (round < MOST_PLACES)
                continue;
            machine_give_up(m, "an address may lie in very many places");
        }
        if (!may_leave(t, c, &p))
            return settle_on(t, c, &p, false, out);
        bool has_bounds = is_firm(&p.bounds) || among_objects(p.bounds.start);
        if (has_bounds && (anchored || (is_firm(&p.bounds) && anchor && may_touch_edge(t, c, &p))))
            return settle_on(t, c, &p, true, out);
        if (check_wildness(t, c, request, &p) || round >= MOST_PLACES) {
            restrict_to(t, c, &p);
            return settle_on(t, c, &p, false, out);
        }
        if (is_firm(&p.bounds) && p.sighting.aggregate && p.bounds.size > EDGE_BYTES &&
            may_hold(
                t, c.guard,
                lies_within(t, c.address, (interval){p.addresses.least + 1, p.addresses.most})) &&
            may_touch_edge(t, c, &p))
            return settle_on(t, c, &p, true, out);
        term here = term_or(m->pool, term_not(m->pool, c.guard), inside);
        if (machine_branch(m, value_of(m->pool, here)))
            return settle_on(t, c, &p, false, out);
    }
}
