#include "native/loops/invariants.h"

#include "native/loops/steering.h"
#include "path/question.h"

enum { MOST_ENTRY_NODES = 32 };

typedef struct {
    loop_proof *proof;
    const loop_head *head;
    const value *values;
    path *path;
    bool is_entry; /* into the loop, and not from a round of it */
} arrival;

static term byte_on_arrival(term byte, void *user)
{
    const arrival *a = user;
    term_pool *pool = proof_pool(a->proof);
    uint64_t number = term_value(pool, byte);
    for (size_t i = 0; i < a->head->steering.count; i++) {
        const steering_value *s = &a->head->steering.items[i];
        if (s->is_general && number - s->first_variable < s->at.bytes)
            return term_extract(pool, value_term(pool, a->values[i], 8 * s->at.bytes),
                                8 * (unsigned)(number - s->first_variable), 8);
    }
    return byte;
}

term with_values(loop_proof *proof, const loop_head *head, const value *values, term t)
{
    return term_substitute(proof_pool(proof), t, byte_on_arrival,
                           &(arrival){.proof = proof, .head = head, .values = values});
}

/* Whether a value on entry can be named in an invariant, since no round changes it. */
static bool stays_as_it_is(loop_proof *proof, const loop_head *head, term t)
{
    variable_list *found = &proof->variables;
    if (term_at(proof_pool(proof), t)->uninitialized ||
        !term_variables(proof_pool(proof), t, MOST_ENTRY_NODES, found))
        return false;
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i] < proof->variables_used &&
            proof->owners[found->items[i]].head == head->index)
            return false;
    return true;
}

static void add_invariant(const arrival *a, general_state *s, term measure, growth grows)
{
    for (size_t i = 0; i < s->invariants.count; i++)
        if (s->invariants.items[i].measure == measure)
            return;
    variable_list *found = &a->proof->variables;
    term_variables(path_pool(a->path), measure, SIZE_MAX, found);
    for (size_t i = 0; i < found->count; i++)
        s->variables = (uint32_t)greater(s->variables, found->items[i] + 1);
    uint64_t now = path_evaluate(a->path, with_values(a->proof, a->head, a->values, measure));
    if (!term_is_const(path_pool(a->path), measure))
        (void)vector_push(proof_heap(a->proof), &s->invariants,
                          (invariant){measure, now, now, grows, 0});
}

static void start_variable(const arrival *a, general_state *s, term x, term entry)
{
    term_pool *pool = path_pool(a->path);
    add_invariant(a, s, x, TO_THRESHOLDS);
    if (!entry || !stays_as_it_is(a->proof, a->head, entry))
        return;
    const term_op orders[] = {OP_ULT, OP_SLT};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        add_invariant(a, s, term_binary(pool, orders[i], x, entry), RIGID);
        add_invariant(a, s, term_binary(pool, orders[i], entry, x), RIGID);
    }
}

static term by_stride(term_pool *pool, term x, uint64_t stride)
{
    return stride ? term_binary(pool, OP_UREM, x, term_const(pool, term_width(pool, x), stride))
                  : x;
}

/* A measure may keep one value on every entry, or only the value that it has on each. */
static void start_measure(const arrival *a, general_state *s, measure_of_state m)
{
    term_pool *pool = path_pool(a->path);
    add_invariant(a, s, by_stride(pool, m.of, m.stride), m.grows);
    term entry =
        m.grows != TO_THRESHOLDS ? with_values(a->proof, a->head, a->values, m.of) : TERM_NONE;
    if (entry && !term_is_const(pool, entry) && stays_as_it_is(a->proof, a->head, entry))
        add_invariant(a, s, by_stride(pool, term_sub(pool, m.of, entry), m.stride), RIGID);
}

void invariants_start(loop_proof *proof, path *p, general_state *s, const value *values)
{
    arrival a = {proof, proof->heads.items[s->head], values, p, true};
    for (size_t i = 0; i < a.head->steering.count; i++)
        if (a.head->steering.items[i].is_general)
            start_variable(&a, s, general_term(proof, &a.head->steering.items[i]),
                           values[i].symbolic);
    for (size_t i = 0; i < a.head->measures.count; i++)
        start_measure(&a, s, a.head->measures.items[i]);
}

/* As two comparisons where it can be, since the solver's quick stages know those. */
static term is_within(term_pool *pool, term x, const invariant *range)
{
    unsigned width = term_width(pool, x);
    term least = term_const(pool, width, range->least), most = term_const(pool, width, range->most);
    if (range->least == range->most)
        return term_eq(pool, x, least);
    if (range->least < range->most)
        return term_and(pool, term_ule(pool, least, x), term_ule(pool, x, most));
    if (term_sle(pool, least, most) == TERM_TRUE)
        return term_and(pool, term_sle(pool, least, x), term_sle(pool, x, most));
    return term_or(pool, term_ule(pool, least, x), term_ule(pool, x, most));
}

static const measure_of_state *learned_of(const loop_head *head, term measure)
{
    for (size_t i = 0; i < head->measures.count; i++)
        if (head->measures.items[i].of == measure && head->measures.items[i].grows == TO_THRESHOLDS)
            return &head->measures.items[i];
    return NULL;
}

/* The spread of the range, once it reaches from the value to the first threshold beyond. */
static uint64_t spread_to_threshold(const loop_head *head, const invariant *range, uint64_t mask,
                                    bool upwards, uint64_t needed)
{
    const uint64_t usual[] = {0, mask, mask / 2, mask / 2 + 1};
    const measure_of_state *learned = learned_of(head, range->measure);
    size_t count = COUNT_OF(usual) + (learned ? learned->threshold_count : 0);
    uint64_t best = mask;
    for (size_t i = 0; i < count; i++) {
        uint64_t end =
            i < COUNT_OF(usual) ? usual[i] : learned->thresholds[i - COUNT_OF(usual)].value;
        uint64_t spread = (upwards ? end - range->least : range->most - end) & mask;
        if (spread >= needed && spread < best)
            best = spread;
    }
    return best;
}

static uint64_t spread_of(const invariant *range, uint64_t mask)
{
    return (range->most - range->least) & mask;
}

static invariant with_spread(invariant range, uint64_t mask, bool upwards, uint64_t spread)
{
    if (upwards)
        range.most = (range.least + spread) & mask;
    else
        range.least = (range.most - spread) & mask;
    return range;
}

/* The least of the spreads that holds this arrival, by doubling and then halving. */
static uint64_t exact_spread(const arrival *a, const invariant *range, term now, bool upwards,
                             interval spreads)
{
    term_pool *pool = proof_pool(a->proof);
    uint64_t mask = low_mask(term_width(pool, now));
    invariant widest = with_spread(*range, mask, upwards, spreads.most);
    for (uint64_t first = spreads.least, tried = first; spreads.least < spreads.most;
         tried =
             spreads.least + lesser(spreads.least - first, (spreads.most - spreads.least) / 2)) {
        invariant narrower = with_spread(*range, mask, upwards, tried);
        term beyond = term_and(pool, is_within(pool, now, &widest),
                               term_not(pool, is_within(pool, now, &narrower)));
        if (path_solve(a->path, beyond, NULL) == ANSWER_IMPOSSIBLE)
            spreads.most = tried;
        else
            spreads.least = tried + 1;
    }
    return spreads.least;
}

/* As in `last = i`, and not `i++`. A range that followed a count would never catch up with it. */
static bool is_assigned(const arrival *a, const invariant *range, term now)
{
    loop_proof *proof = a->proof;
    variable_list *found = &proof->variables;
    if (!term_variables(proof_pool(proof), range->measure, MOST_ENTRY_NODES, found))
        return false;
    const variable_owner *own = &proof->owners[found->items[0] % ABSTRACTION_VARIABLES];
    term_variables(proof_pool(proof), now, SIZE_MAX, found);
    for (size_t i = 0; i < found->count; i++)
        if (found->items[i] - own->first_variable < own->bytes)
            return false;
    return true;
}

/* Grows a range at the end that is nearer to the value. */
static void grow(const arrival *a, invariant *range, term now, uint64_t outside)
{
    enum { MOST_EXACT_GROWTHS = 6, FARTHEST_EXACT = 1 << 24 };
    uint64_t mask = low_mask(term_width(proof_pool(a->proof), now));
    bool upwards = ((outside - range->most) & mask) <= ((range->least - outside) & mask);
    uint64_t needed = (upwards ? outside - range->least : range->most - outside) & mask;
    uint64_t spread = mask;
    if (range->grows == TO_THRESHOLDS)
        spread = spread_to_threshold(a->head, range, mask, upwards, needed);
    else if (range->grows == BALANCE && needed <= mask / 2 &&
             (a->is_entry || spread_of(range, mask) < mask / 4))
        spread = greater(needed, spread_of(range, mask) + mask / 4);
    bool may_be_exact = range->grows == BALANCE
                            ? a->is_entry
                            : range->grows == TO_THRESHOLDS && spread - needed > FARTHEST_EXACT &&
                                  (a->is_entry || is_assigned(a, range, now));
    if (may_be_exact && range->exact_growths++ < MOST_EXACT_GROWTHS) {
        interval tried = {needed, needed + lesser(FARTHEST_EXACT, spread - needed)};
        uint64_t exact = exact_spread(a, range, now, upwards, tried);
        spread = exact < tried.most ? exact : spread;
    }
    *range = with_spread(*range, mask, upwards, spread);
}

/* Makes every range hold of one input. `now` has their measures, as the arrival has them. */
static void grow_all(const arrival *a, general_state *s, term *now, const model *m)
{
    term_pool *pool = proof_pool(a->proof);
    for (size_t i = 0; i < s->invariants.count; i++) {
        invariant *range = &s->invariants.items[i];
        uint64_t mask = low_mask(term_width(pool, now[i])), x = term_evaluate(pool, now[i], m);
        if (((x - range->least) & mask) > spread_of(range, mask))
            grow(a, range, now[i], x);
    }
}

static bool says_nothing(const term_pool *pool, const invariant *range)
{
    uint64_t mask = low_mask(term_width(pool, range->measure));
    return spread_of(range, mask) == mask;
}

bool invariants_widen(loop_proof *proof, path *p, general_state *s, const value *values,
                      bool is_entry)
{
    term_pool *pool = path_pool(p);
    arrival a = {proof, proof->heads.items[s->head], values, p, is_entry};
    term *now = heap_alloc(proof_heap(proof), (s->invariants.count + 1) * sizeof *now);
    if (!now)
        return false;
    for (size_t i = 0; i < s->invariants.count; i++)
        now[i] = with_values(proof, a.head, values, s->invariants.items[i].measure);
    bool has_grown = false;
    for (size_t i = 0; i < s->invariants.count && path_alive(p);) {
        const invariant *range = &s->invariants.items[i];
        model *found = NULL;
        answer escapes =
            says_nothing(pool, range)
                ? ANSWER_IMPOSSIBLE
                : path_solve(p, term_not(pool, is_within(pool, now[i], range)), &found);
        if (escapes == ANSWER_POSSIBLE)
            grow_all(&a, s, now, found);
        else if (escapes == ANSWER_UNDECIDED)
            path_note_undecided(p);
        model_release(pool, found);
        has_grown |= escapes == ANSWER_POSSIBLE;
        i += escapes == ANSWER_IMPOSSIBLE;
    }
    heap_free(proof_heap(proof), now);
    size_t kept = 0;
    for (size_t i = 0; i < s->invariants.count; i++)
        if (!says_nothing(pool, &s->invariants.items[i]))
            s->invariants.items[kept++] = s->invariants.items[i];
    s->invariants.count = kept;
    return has_grown;
}

term invariants_variable(const loop_proof *proof, const general_state *s, size_t index)
{
    const steering_value *all = proof->heads.items[s->head]->steering.items;
    for (size_t earlier = 0; earlier < index; earlier++) {
        term equal =
            all[earlier].is_general ? are_equal(proof, &all[earlier], &all[index]) : TERM_NONE;
        for (size_t i = 0; equal && i < s->invariants.count; i++)
            if (s->invariants.items[i].measure == equal && s->invariants.items[i].least == 1 &&
                s->invariants.items[i].most == 1)
                return term_extract(
                    proof_pool(proof),
                    term_zext(proof_pool(proof), general_term(proof, &all[earlier]), 64), 0,
                    8 * all[index].at.bytes);
    }
    return general_term(proof, &all[index]);
}

void invariants_assume(loop_proof *proof, path *p, const general_state *s, const value *values)
{
    term_pool *pool = path_pool(p);
    const loop_head *head = proof->heads.items[s->head];
    uint64_t numbers[MOST_STEERING];
    for (size_t i = 0; i < head->steering.count; i++)
        numbers[i] = is_constant(values[i]) ? values[i].bits : path_evaluate(p, values[i].symbolic);
    for (size_t i = 0; i < head->steering.count; i++) {
        const steering_value *one = &head->steering.items[i];
        for (unsigned byte = 0; one->is_general && byte < one->at.bytes; byte++)
            model_set(pool, &p->model, one->first_variable + byte,
                      (uint8_t)(numbers[i] >> 8 * byte));
    }
    for (size_t i = 0; i < s->invariants.count; i++) {
        const invariant *range = &s->invariants.items[i];
        term holds = is_within(pool, range->measure, range);
        if (holds != TERM_TRUE)
            constraints_add(proof_heap(proof), &p->constraints, holds);
    }
}
