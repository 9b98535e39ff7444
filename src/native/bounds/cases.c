/* Takes a pointer that was loaded or chosen apart into the pointers that it may be. */
#include "native/bounds/guarded.h"
#include "native/bounds/rules.h"
#include "native/executor/space.h"
#include "path/merge.h"

enum { MOST_CASES = 1024, MOST_CASE_DEPTH = 300, MOST_ADDENDS = 8 };

typedef struct {
    executor *executor;
    case_visitor *visit_case;
    void *user;
    unsigned cases;
} splitter;

/* Compilers fold offsets into an address, so it may lie a little outside its memory. */
static bool is_address(executor *ex, uint64_t number)
{
    return number >= LOWEST_MODULE && (among_objects(number) || number < HOST_END) &&
           (stretch_at(ex, number).object || stretch_at(ex, number + HOST_PAGE_BYTES).object);
}

/* There, an origin may be no more than the base of the frame's variables. */
static bool is_in_sanitized_frame(const executor *ex, uint64_t address)
{
    const call_stack *calls = &ex->state.calls;
    return in_stack(address) && calls->frames.items[frame_holding(calls, address)].sanitized;
}

uint64_t anchor_of(executor *ex, pointer_case c)
{
    const term_pool *pool = ex->machine.pool;
    uint64_t origin = origin_of_tag(ex->engine, c.tag);
    term rest = c.address;
    for (unsigned i = 0; i < MOST_ADDENDS; i++) {
        const term_node *node = term_at(pool, rest);
        term addend = node->op == OP_ADD   ? node->operands[1]
                      : node->op == OP_SUB ? node->operands[0]
                                           : rest;
        if (term_is_const(pool, addend) && is_address(ex, term_value(pool, addend))) {
            /* The origin is better, where the simplifier has moved an index's constant out. */
            uint64_t found = term_value(pool, addend);
            bool is_near = origin && found - origin + MEGABYTE < 2 * MEGABYTE;
            return is_near && !is_in_sanitized_frame(ex, origin) ? origin : found;
        }
        if (node->op != OP_ADD && node->op != OP_SUB)
            break;
        rest = node->operands[0];
    }
    if (origin)
        return origin;
    /* The sum of an aligned address and a small index has become their concatenation. */
    const term_node *node = term_at(pool, c.address);
    bool joined = node->op == OP_CONCAT && term_is_const(pool, node->operands[0]) &&
                  term_at(pool, node->operands[1])->op != OP_ITE;
    return joined && is_address(ex, node->facts.range.least) ? node->facts.range.least : 0;
}

static bool needs_splitting(executor *ex, pointer_case c)
{
    const term_pool *pool = ex->machine.pool;
    if (c.tag && !term_is_const(pool, c.tag))
        return true;
    const variable *v = variable_of_tag(ex->engine, c.tag);
    variable guarded;
    if (guarded_variable_of(ex, origin_of_tag(ex->engine, c.tag), &guarded))
        return false;
    return !(v && is_firm(v)) && !region_of_tag(ex, c.tag) && !anchor_of(ex, c);
}

static void split(splitter *s, pointer_case c, unsigned depth)
{
    executor *ex = s->executor;
    term_pool *pool = ex->machine.pool;
    stop_if_dead(ex);
    if (c.guard == TERM_FALSE)
        return;
    bool constant_tag = !c.tag || term_is_const(pool, c.tag);
    tagged sides[2];
    term condition = TERM_NONE;
    if (depth < MOST_CASE_DEPTH && s->cases < MOST_CASES && needs_splitting(ex, c))
        condition =
            pointer_split(pool, (tagged){c.address, constant_tag ? TERM_NONE : c.tag}, sides);
    if (!condition) {
        if (!constant_tag) {
            term relevant = term_ite(pool, c.guard, c.tag, term_const(pool, TAG_BITS, 0));
            c.tag = term_const(pool, TAG_BITS,
                               machine_enumerate(&ex->machine, value_of(pool, relevant)));
        }
        /* Unmerged, each of these pointers would be bound by its first use, and keep that bound. */
        variable guarded;
        uint64_t origin = depth ? origin_of_tag(ex->engine, c.tag) : 0;
        if (origin && !in_checked_code(ex) && !guarded_variable_of(ex, origin, &guarded) &&
            path_regrets_merging(executor_path(ex)))
            executor_stop(ex);
        s->visit_case(ex, c, s->user);
        return;
    }
    s->cases++;
    for (int truth = 1; truth >= 0; truth--) {
        term guard = term_and(pool, c.guard, truth ? condition : term_not(pool, condition));
        split(s, (pointer_case){guard, sides[truth].value, sides[truth].tag}, depth + 1);
    }
}

void visit_cases(executor *ex, term guard, value pointer, case_visitor *visit_case, void *user)
{
    splitter s = {ex, visit_case, user, 0};
    split(&s, (pointer_case){guard, value_term(ex->machine.pool, pointer, 64), pointer.tag}, 0);
}
