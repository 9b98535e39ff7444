#include "solver/exhaust/program.h"

#include "solver/exhaust/float_steps.h"

enum { MOST_STEPS = 1 << 18, TOP = 31 };

static inline uint32_t step_apply(step_kind kind, uint32_t a, uint32_t b, uint32_t c)
{
    switch (kind) {
    case STEP_ADD:
        return a + b;
    case STEP_MULTIPLY:
        return a * b;
    case STEP_MULTIPLY_HIGH:
        return (uint32_t)((uint64_t)a * b >> 32);
    case STEP_AND:
        return a & b;
    case STEP_OR:
        return a | b;
    case STEP_XOR:
        return a ^ b;
    case STEP_EQUAL:
        return a == b ? UINT32_MAX : 0;
    case STEP_MAXIMUM:
        return a > b ? a : b;
    case STEP_SUBTRACT:
        return a - b;
    case STEP_DIVIDE:
        return b ? a / b : 0;
    case STEP_AND_NOT:
        return ~a & b;
    case STEP_GREATER:
        return (a ^ 1U << TOP) > (b ^ 1U << TOP) ? UINT32_MAX : 0;
    case STEP_SHIFT_LEFT:
        return b < 32 ? a << b : 0;
    case STEP_SHIFT_RIGHT:
        return b < 32 ? a >> b : 0;
    case STEP_SHIFT_SIGNED:
        return (uint32_t)(sign_extend(a, 32) >> (b < 32 ? b : TOP));
    case STEP_SELECT:
        return (a & c) | (b & ~c);
    case STEP_CONSTANT:
    case STEP_COLUMN:
    case STEP_SETTING:
    case FLOAT_STEPS:
        break;
    }
    return a;
}

step step_at(const program *p, slot s)
{
    const uint32_t *words = interned(&p->steps, s);
    return (step){words[0], words[1], words[2], words[3]};
}

static bool is_mask(const program *p, slot s) { return column_get(&p->is_mask, s); }
static bool is_constant(const program *p, slot s) { return step_at(p, s).kind == STEP_CONSTANT; }

static slot add_step(program *p, step s, uint32_t ones, bool gives_mask)
{
    size_t count = interner_count(&p->steps);
    const uint32_t words[] = {s.kind, s.a, s.b, s.c};
    p->failed |= count >= MOST_STEPS || p->heap->exhausted;
    slot number = p->failed ? SLOT_ZERO : intern(p->heap, &p->steps, words, COUNT_OF(words));
    if (number == count) {
        column_set(p->heap, &p->possible_ones, number, ones);
        column_set(p->heap, &p->is_mask, number, gives_mask);
    }
    p->failed |= p->heap->exhausted;
    return number;
}

slot emit_exactly(program *p, step s, bool gives_mask)
{
    return add_step(p, s, UINT32_MAX, gives_mask);
}

slot emit_constant(program *p, uint32_t value)
{
    return add_step(p, (step){STEP_CONSTANT, value, 0, 0}, value, !value || value == UINT32_MAX);
}

slot emit_input(program *p, step_kind kind, uint32_t index, uint32_t possible)
{
    return possible ? add_step(p, (step){kind, index, 0, 0}, possible, false) : SLOT_ZERO;
}

void program_start(program *p, heap *h)
{
    *p = (program){.heap = h};
    emit_constant(p, 0);
    emit_constant(p, UINT32_MAX);
}

void program_free(program *p)
{
    interner_free(p->heap, &p->steps);
    column_free(p->heap, &p->possible_ones);
    column_free(p->heap, &p->is_mask);
    vector_free(p->heap, &p->code);
}

slot restrict_ones(program *p, slot s, uint32_t ones)
{
    ones &= possible_ones(p, s);
    column_set(p->heap, &p->possible_ones, s, ones);
    return ones ? s : SLOT_ZERO;
}

static uint32_t ones_up_to(uint64_t most) { return (uint32_t)low_mask(bit_length(most)); }

static uint32_t ones_of_result(const program *p, step_kind kind, slot a, slot b)
{
    uint64_t x = possible_ones(p, a), y = possible_ones(p, b);
    bool is_shift = kind >= STEP_SHIFT_LEFT && kind <= STEP_SHIFT_SIGNED;
    if ((is_shift && is_constant(p, b)) || kind == STEP_AND || kind == STEP_OR)
        return step_apply(kind, (uint32_t)x, (uint32_t)y, 0);
    if (kind == STEP_XOR || kind == STEP_MAXIMUM || kind == STEP_AND_NOT)
        return (uint32_t)(kind == STEP_AND_NOT ? y : x | y);
    if (kind == STEP_ADD || kind == STEP_SHIFT_RIGHT)
        return ones_up_to(kind == STEP_ADD ? x + y : x);
    if (kind == STEP_MULTIPLY || kind == STEP_MULTIPLY_HIGH)
        return ones_up_to(kind == STEP_MULTIPLY ? x * y : x * y >> 32);
    return UINT32_MAX;
}

/* Whether the value is `kind` of `*operand` and that constant. */
static bool is_made_by(const program *p, slot s, step_kind kind, uint32_t constant, slot *operand)
{
    step made = step_at(p, s);
    *operand = made.a;
    return made.kind == kind && is_constant(p, made.b) && step_at(p, made.b).a == constant;
}

static bool is_complement(const program *p, slot s, slot *of)
{
    return is_made_by(p, s, STEP_XOR, UINT32_MAX, of);
}

/* A term of one bit is a mask shifted down. These rules let it stay a mask. */
static bool is_bit_of_mask(const program *p, slot s, slot *mask)
{
    return is_made_by(p, s, STEP_SHIFT_RIGHT, TOP, mask) && is_mask(p, *mask);
}

#define NO_SLOT UINT32_MAX

static slot simplify_on_masks(program *p, step_kind kind, slot a, slot b)
{
    slot x = SLOT_ZERO, y = SLOT_ZERO;
    bool is_logic = kind == STEP_AND || kind == STEP_OR || kind == STEP_XOR;
    uint32_t constant = is_constant(p, b) ? step_at(p, b).a : 0;
    if (is_bit_of_mask(p, b, &y) && kind == STEP_SUBTRACT)
        return emit_binary(p, STEP_ADD, a, y);
    if (is_bit_of_mask(p, a, &x)) {
        if (is_logic && is_bit_of_mask(p, b, &y))
            return emit_with(p, STEP_SHIFT_RIGHT, emit_binary(p, kind, x, y), TOP);
        if (kind == STEP_XOR && constant == 1)
            return emit_with(p, STEP_SHIFT_RIGHT, emit_not(p, x), TOP);
        if (kind == STEP_SHIFT_LEFT && constant)
            return emit_with(p, STEP_AND, x, step_apply(kind, 1, constant, 0));
    }
    if (kind == STEP_AND && constant == 1 && step_at(p, a).kind == STEP_SHIFT_RIGHT &&
        is_constant(p, step_at(p, a).b) && is_mask(p, step_at(p, a).a))
        return emit_with(p, STEP_SHIFT_RIGHT, step_at(p, a).a, TOP);
    if (kind == STEP_SHIFT_SIGNED && is_mask(p, a))
        return a;
    if (kind == STEP_AND && (is_complement(p, a, &x) || is_complement(p, b, &x)))
        return emit_binary(p, STEP_AND_NOT, x, is_complement(p, a, &y) ? b : a);
    return kind == STEP_XOR && b == SLOT_ONES && is_complement(p, a, &x) ? x : NO_SLOT;
}

static slot simplify(program *p, step_kind kind, slot a, slot b)
{
    bool keeps_with_zero = kind == STEP_ADD || kind == STEP_SUBTRACT || kind == STEP_OR ||
                           kind == STEP_XOR || kind == STEP_MAXIMUM || kind >= STEP_SHIFT_LEFT;
    if (is_constant(p, b)) {
        uint32_t constant = step_at(p, b).a;
        if (is_constant(p, a))
            return emit_constant(p, step_apply(kind, step_at(p, a).a, constant, 0));
        if ((keeps_with_zero && !constant) || (kind == STEP_MULTIPLY && constant == 1) ||
            (kind == STEP_AND && !(possible_ones(p, a) & ~constant)))
            return a;
    }
    if (a == b && (kind == STEP_EQUAL || kind == STEP_GREATER || kind == STEP_XOR))
        return kind == STEP_EQUAL ? SLOT_ONES : SLOT_ZERO;
    return ones_of_result(p, kind, a, b) ? simplify_on_masks(p, kind, a, b) : SLOT_ZERO;
}

slot emit_binary(program *p, step_kind kind, slot a, slot b)
{
    if (p->failed)
        return SLOT_ZERO;
    if (kind <= STEP_MAXIMUM && !is_constant(p, b) && (is_constant(p, a) || b < a))
        return emit_binary(p, kind, b, a);
    slot simpler = simplify(p, kind, a, b);
    if (simpler != NO_SLOT)
        return simpler;
    bool is_logic = kind == STEP_AND || kind == STEP_OR || kind == STEP_XOR || kind == STEP_AND_NOT;
    bool gives_mask = kind == STEP_EQUAL || kind == STEP_GREATER ||
                      (is_logic && is_mask(p, a) && is_mask(p, b)) ||
                      (kind == STEP_SHIFT_SIGNED && is_constant(p, b) && step_at(p, b).a >= TOP);
    return add_step(p, (step){kind, a, b, 0}, ones_of_result(p, kind, a, b), gives_mask);
}

slot emit_with(program *p, step_kind kind, slot a, uint32_t constant)
{
    return emit_binary(p, kind, a, emit_constant(p, constant));
}

slot emit_select(program *p, slot mask, slot then, slot otherwise)
{
    slot opposite = SLOT_ZERO;
    if (p->failed || mask == SLOT_ZERO || mask == SLOT_ONES || then == otherwise)
        return mask == SLOT_ZERO ? otherwise : then;
    if (then == SLOT_ZERO)
        return emit_binary(p, STEP_AND, emit_not(p, mask), otherwise);
    if (otherwise == SLOT_ZERO)
        return emit_binary(p, STEP_AND, mask, then);
    if (is_complement(p, mask, &opposite))
        return emit_select(p, opposite, otherwise, then);
    return add_step(p, (step){STEP_SELECT, then, otherwise, mask},
                    possible_ones(p, then) | possible_ones(p, otherwise),
                    is_mask(p, then) && is_mask(p, otherwise));
}

slot emit_below(program *p, slot a, slot b)
{
    if (b == SLOT_ZERO)
        return SLOT_ZERO;
    if (!((possible_ones(p, a) | possible_ones(p, b)) >> TOP))
        return emit_binary(p, STEP_GREATER, b, a);
    return emit_not(p, emit_binary(p, STEP_EQUAL, emit_binary(p, STEP_MAXIMUM, a, b), a));
}

/* Marks the steps that `last` needs, itself among them, and counts those that compute. */
static unsigned mark_needed(const program *p, slot last, column *needed)
{
    unsigned count = 0;
    column_set(p->heap, needed, last, true);
    for (slot s = last + 1; s-- > 0 && !p->failed;) {
        step made = step_at(p, s);
        count += column_get(needed, s) && step_arity(made);
        for (unsigned i = 0; column_get(needed, s) && i < step_arity(made); i++)
            column_set(p->heap, needed, step_operand(made, i), true);
    }
    return count;
}

static unsigned count_needed(const program *p, slot last)
{
    column needed = {0};
    unsigned count = mark_needed(p, last, &needed);
    column_free(p->heap, &needed);
    return count;
}

static bool is_wide_equality(const program *p, step s)
{
    enum { LEAST_BITS = 12 };
    return s.kind == STEP_EQUAL &&
           __builtin_popcount(possible_ones(p, s.a) | possible_ones(p, s.b)) >= LEAST_BITS;
}

/* The cheapest equality among the result's conjuncts, if testing it first saves enough; else the
 * result. Where two 64-bit hashes must be equal, their low halves hardly ever are. */
static slot choose_filter(const program *p, slot result)
{
    enum { MOST_CONJUNCTS = 16, LEAST_SAVED_STEPS = 8 };
    slot conjuncts[MOST_CONJUNCTS] = {result}, filter = result;
    unsigned count = 1, most_saved = LEAST_SAVED_STEPS - 1, total = count_needed(p, result);
    for (unsigned i = 0; i < count; i++) {
        step made = step_at(p, conjuncts[i]);
        if (made.kind == STEP_AND && count + 2 <= MOST_CONJUNCTS) {
            conjuncts[count++] = made.a;
            conjuncts[count++] = made.b;
        }
        unsigned saved = is_wide_equality(p, made) ? total - count_needed(p, conjuncts[i]) : 0;
        if (saved > most_saved) {
            most_saved = saved;
            filter = conjuncts[i];
        }
    }
    return filter;
}

/* Adds the steps that `last` needs and that have no place yet. A place is kept plus one. */
static void lay_out(program *p, slot last, column *places)
{
    column needed = {0};
    mark_needed(p, last, &needed);
    for (slot s = 0; s <= last && !p->failed; s++) {
        step made = step_at(p, s);
        if (!column_get(&needed, s) || column_get(places, s))
            continue;
        if (step_arity(made))
            made = (step){made.kind, column_get(places, made.a) - 1, column_get(places, made.b) - 1,
                          step_arity(made) == 3 ? column_get(places, made.c) - 1 : made.c};
        vector_push(p->heap, &p->code, made);
        column_set(p->heap, places, s, (uint32_t)p->code.count);
    }
    column_free(p->heap, &needed);
}

bool program_finish(program *p, slot result, unsigned columns)
{
    column places = {0};
    p->columns = columns;
    lay_out(p, p->failed ? result : choose_filter(p, result), &places);
    p->filter = (slot)p->code.count - 1;
    lay_out(p, result, &places);
    column_free(p->heap, &places);
    return !p->failed && !p->heap->exhausted;
}

static lane_vector broadcast(uint32_t value)
{
    lane_vector all;
    for (int i = 0; i < VECTOR_LANES; i++)
        all.lanes[i] = value;
    return all;
}

/* With a constant kind, each loop compiles to that operation alone. */
#define OWN_LOOP(kind)                                                                             \
    case kind:                                                                                     \
        for (int i = 0; i < VECTOR_LANES; i++)                                                     \
            out.lanes[i] = step_apply(kind, values[s.a].lanes[i], values[s.b].lanes[i],            \
                                      values[s.c].lanes[i]);                                       \
        break

static lane_vector run_step(step s, const lane_vector *values, const uint32_t *settings,
                            const lane_vector *row)
{
    lane_vector out = {{0}};
    switch ((step_kind)s.kind) {
    case STEP_CONSTANT:
        return broadcast(s.a);
    case STEP_COLUMN:
        return row[s.a];
    case FLOAT_STEPS:
        return float_step_apply(s, &values[s.a], &values[s.b]);
    case STEP_SETTING:
        return broadcast(settings[s.a]);
        OWN_LOOP(STEP_ADD);
        OWN_LOOP(STEP_MULTIPLY);
        OWN_LOOP(STEP_MULTIPLY_HIGH);
        OWN_LOOP(STEP_AND);
        OWN_LOOP(STEP_OR);
        OWN_LOOP(STEP_XOR);
        OWN_LOOP(STEP_EQUAL);
        OWN_LOOP(STEP_MAXIMUM);
        OWN_LOOP(STEP_SUBTRACT);
        OWN_LOOP(STEP_DIVIDE);
        OWN_LOOP(STEP_AND_NOT);
        OWN_LOOP(STEP_GREATER);
        OWN_LOOP(STEP_SHIFT_LEFT);
        OWN_LOOP(STEP_SHIFT_RIGHT);
        OWN_LOOP(STEP_SHIFT_SIGNED);
        OWN_LOOP(STEP_SELECT);
    }
    return out;
}

size_t program_interpret(const program *p, lane_vector *values, const uint32_t *settings,
                         const lane_vector *table, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < p->code.count; i++)
            values[i] = run_step(p->code.items[i], values, settings, table + row * p->columns);
        for (int lane = 0; lane < VECTOR_LANES; lane++)
            if (values[p->code.count - 1].lanes[lane])
                return row;
    }
    return rows;
}
