#include "native/bounds/neighbours.h"

#include "native/bounds/rules.h"
#include "native/executor/space.h"

enum { LONGEST_LOOP = 200, MOST_ADDENDS = 8 };
enum { WIDEST_ALIGNMENT = MOST_VECTOR_WORDS * WORD_BYTES };

static bool is_in_loop(executor *ex)
{
    instruction i = {.flow = FLOW_ONWARD};
    uint64_t at = ex->current->address;
    for (unsigned seen = 0; seen < LONGEST_LOOP && i.flow != FLOW_RETURN; seen++, at += i.length) {
        decode_host_instruction(ex->engine, at, &i);
        if ((i.flow == FLOW_BRANCH || i.flow == FLOW_JUMP) && i.immediate <= ex->current->address)
            return true;
    }
    return false;
}

/* The constant must lead to more than padding, and be added to the variable's very start, or span
 * much of a variable. An unrolled loop also has such constants, but its overrun starts at the edge,
 * and outside any loop.
 *
 *     a[i] += b[i];               mov 32(%rax), %edx         with %rax in a, and b after a
 *                                 add %edx, (%rax)
 */
uint64_t leap_to_neighbour(executor *ex, const memory_operand *operand, value base, bool accessed)
{
    const variable *known = operand->displacement ? variable_of_tag(ex->engine, base.tag) : NULL;
    if (!known || known->binding != BINDING_FIRST_USE || !in_stack(known->bytes.least) ||
        known->depth + 1 != ex->state.calls.frames.count || !variable_is_live(ex, known))
        return 0;
    interval own = known->bytes;
    uint64_t from = is_constant(base) ? base.bits : own.least;
    uint64_t to = from + (uint64_t)operand->displacement;
    if (from - own.least > interval_size(own) || interval_has(own, to) ||
        !image_locals(ex->engine->image, ex->current->address).optimized)
        return 0;
    occupant found = occupant_at(ex, to);
    if (found.padding || interval_empty(found.variable.bytes))
        return 0;
    uint64_t spanned = interval_size(to > from ? own : found.variable.bytes);
    bool is_far = lesser(to - from, from - to) > greater(spanned / 2, WORD_BYTES);
    if (from == own.least && (is_far || (is_constant(base) && operand->index == NO_REGISTER)))
        return to;
    bool is_at_edge = accessed && interval_has(interval_widened(own, WORD_BYTES), to);
    return is_far && (!is_at_edge || is_in_loop(ex)) ? to : 0;
}

static occupant occupant_below(executor *ex, uint64_t address)
{
    occupant found = occupant_at(ex, address - 1);
    for (uint64_t back = 2; back <= WIDEST_ALIGNMENT && !found.variable.name; back++)
        found = occupant_at(ex, address - back);
    return found;
}

/* The condition that `addend` is not 0, if it is then always `distance`, in either direction. */
static term adds_nothing_or(executor *ex, term guard, term addend, uint64_t distance)
{
    term_pool *pool = ex->machine.pool;
    term adds = term_ne(pool, addend, word_term(ex, 0));
    term differs = term_and(pool, term_ne(pool, addend, word_term(ex, distance)),
                            term_ne(pool, addend, word_term(ex, -distance)));
    return !term_is_const(pool, addend) && !may_hold(ex, guard, term_and(pool, adds, differs)) &&
                   may_hold(ex, guard, adds)
               ? adds
               : TERM_NONE;
}

static term find_distance(executor *ex, term guard, term sum, uint64_t distance, unsigned depth)
{
    term_node node = *term_at(ex->machine.pool, sum);
    if ((node.op != OP_ADD && node.op != OP_SUB) || depth == MOST_ADDENDS)
        return adds_nothing_or(ex, guard, sum, distance);
    term found = find_distance(ex, guard, node.operands[0], distance, depth + 1);
    return found ? found : find_distance(ex, guard, node.operands[1], distance, depth + 1);
}

/* Code with no branch chooses between two arrays by adding their distance, or nothing.
 *
 *     p = c ? b : a; p[i]         and $32, %rdx              with b 32 bytes after a
 *                                 add %rsp, %rdx
 */
term choice_of_neighbour(executor *ex, pointer_case c)
{
    uint64_t anchor = anchor_of(ex, c);
    occupant own = occupant_at(ex, in_stack(anchor) ? anchor : 0);
    interval bytes = own.variable.bytes;
    if (!own.aggregate || own.unoptimized || own.guarded ||
        !may_hold(ex, c.guard, term_not(ex->machine.pool, lies_within(ex, c.address, bytes))))
        return TERM_NONE;
    const occupant neighbours[] = {
        occupant_above(ex, bytes.least, interval_size(bytes) + WIDEST_ALIGNMENT),
        occupant_below(ex, bytes.least)};
    term found = TERM_NONE;
    for (size_t i = 0; !found && i < COUNT_OF(neighbours); i++)
        if (neighbours[i].aggregate)
            found = find_distance(ex, c.guard, c.address,
                                  neighbours[i].variable.bytes.least - bytes.least, 0);
    return found;
}
