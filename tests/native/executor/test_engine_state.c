/* Perturbs each field of a path's engine state in turn, and requires every operation on the state
 * to notice. A field that is missing from the table below fails the first case. */
#include "common/unit.h"
#include "expr/model.h"
#include "native/executor/engine_state.h"
#include "packed_sizes.h"

/* A join may drop a DROPPED_VALUE. What is DERIVED is only another form of the frames. */
typedef enum { PLAIN, VALUES, DROPPED_VALUE, TAGS, FRAMES, DERIVED } field_kind;

typedef struct {
    const char *name;
    size_t offset, size;
    size_t count, stride; /* of the elements, in an array */
    field_kind kind;
    unsigned width; /* of a value */
} field;

#define MEMBER(member) (((engine_state *)NULL)->member)
/* NOLINTBEGIN(bugprone-macro-parentheses): they are parts of a member's name */
#define EACH(array, member, kind, width)                                                           \
    {                                                                                              \
#array #member, offsetof(engine_state, array[0] member), sizeof MEMBER(array[0] member),   \
            COUNT_OF(MEMBER(array)), sizeof MEMBER(array[0]), kind, width                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define ONE(member, kind, width)                                                                   \
    {                                                                                              \
#member, offsetof(engine_state, member), sizeof MEMBER(member), 1, 0, kind, width          \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
static const field fields[] = {
    EACH(cpu.registers, , VALUES, 64),
    EACH(cpu.vectors, [0], VALUES, 64),
    EACH(cpu.vectors, [1], VALUES, 64),
    EACH(cpu.vectors, [2], VALUES, 64),
    EACH(cpu.vectors, [3], VALUES, 64),
    ONE(cpu.pc, PLAIN, 0),
    ONE(cpu.flags.origin, PLAIN, 0),
    ONE(cpu.flags.overridden, PLAIN, 0),
    ONE(cpu.flags.width, PLAIN, 0),
    ONE(cpu.flags.left, VALUES, 32),
    ONE(cpu.flags.right, VALUES, 32),
    ONE(cpu.flags.result, VALUES, 32),
    EACH(cpu.flags.overrides, , VALUES, 1),
    ONE(cpu.backwards, PLAIN, 0),
    ONE(cpu.mxcsr, PLAIN, 0),
    ONE(cpu.mxcsr_flags, VALUES, EXCEPTION_COUNT),
    EACH(cpu.x87.registers, .significand, VALUES, 64),
    EACH(cpu.x87.registers, .exponent, VALUES, 16),
    ONE(cpu.x87.top, PLAIN, 0),
    ONE(cpu.x87.occupied, PLAIN, 0),
    ONE(cpu.x87.control, PLAIN, 0),
    ONE(cpu.x87.status, VALUES, 16),
    ONE(calls.frames, FRAMES, 0),
    ONE(calls.shared, DERIVED, 0),
    ONE(calls.unchanged, DERIVED, 0),
    ONE(calls.generation, PLAIN, 0),
    ONE(host, PLAIN, 0),
    ONE(written_map, PLAIN, 0),
    ONE(statics, PLAIN, 0),
    ONE(stack, PLAIN, 0),
    ONE(ran_replacement, PLAIN, 0),
    EACH(walks, .key, PLAIN, 0),
    EACH(walks, .tag, TAGS, 0),
    EACH(seams, .address, PLAIN, 0),
    EACH(seams, .frame, PLAIN, 0),
    ONE(growth.rounded_size, DROPPED_VALUE, 64),
    ONE(growth.instruction, PLAIN, 0),
    ONE(growth.top_before, PLAIN, 0),
    ONE(growth.tagging_left, PLAIN, 0),
    ONE(starts, TAGS, 0),
    ONE(result_bits, PLAIN, 0),
    ONE(lowest_marked, PLAIN, 0),
    ONE(probed_frame, PLAIN, 0),
    ONE(stack_unused, PLAIN, 0),
    ONE(stack_layered.least, PLAIN, 0),
    ONE(stack_layered.most, PLAIN, 0),
    ONE(watch.stack_from, PLAIN, 0),
    ONE(watch.last_object, PLAIN, 0),
    ONE(watch.has_reads, PLAIN, 0),
};
/* NOLINTEND(bugprone-macro-parentheses) */

#define OF_FRAME(member)                                                                           \
    {                                                                                              \
        offsetof(frame, member), sizeof((frame *)NULL)->member                                     \
    }

static const struct {
    size_t offset, size;
} frame_fields[] = {
    OF_FRAME(cfa),     OF_FRAME(return_address), OF_FRAME(identity),       OF_FRAME(left_from),
    OF_FRAME(entered), OF_FRAME(sanitized),      OF_FRAME(realigned_base), OF_FRAME(newest_block),
    OF_FRAME(escaped), OF_FRAME(replaced),
};

static heap allocator;
static term_pool pool;
static engine_state running;

static int open_pool(void **state)
{
    (void)state;
    return term_pool_init(&pool, &allocator) ? 0 : -1;
}

static int close_pool(void **state)
{
    (void)state;
    engine_state_release(&allocator, &running);
    term_pool_free(&pool);
    return 0;
}

static void start_running(void)
{
    assert_true(engine_state_reset(&allocator, &running));
    assert_true(push_frame(&allocator, &running.calls, STACK_TOP - 512, 0x401000));
    running.cpu.flags = (lazy_flags){.origin = FLAGS_OF_SUM, .width = 32};
    running.stack_layered = (interval){STACK_BOTTOM + 64, STACK_BOTTOM + 128};
}

/* A term that nothing else holds, and whose value is 1 for the empty model. */
static term new_term(unsigned width)
{
    static uint32_t variables;
    term bit = term_not(&pool, term_extract(&pool, term_variable(&pool, variables++, false), 0, 1));
    return term_zext(&pool, bit, width);
}

static size_t variants_of(const field *f)
{
    if (f->kind == DERIVED)
        return 0;
    return f->kind == FRAMES   ? COUNT_OF(frame_fields) + 1
           : f->kind == VALUES ? 2 + (f->width == 64)
                               : 1;
}

/* Gives the term that it put in, if any. */
static term perturb(const field *f, size_t element, size_t variant)
{
    uint8_t *at = (uint8_t *)&running + f->offset + element * f->stride;
    value *v = (value *)at;
    switch (f->kind) {
    case PLAIN:
        *at ^= f->offset == offsetof(engine_state, cpu.flags.width) ? 32 ^ 64 : 1;
        return TERM_NONE;
    case VALUES:
        if (variant == 2)
            return v->tag = new_term(TAG_BITS);
        *v = variant ? value_of(&pool, new_term(f->width)) : constant(v->bits ^ 1);
        return v->symbolic;
    case DROPPED_VALUE:
        *v = value_of(&pool, new_term(f->width));
        return v->symbolic;
    case DERIVED:
        break;
    case TAGS:
        return *(term *)at = new_term(TAG_BITS);
    case FRAMES:
        if (variant == COUNT_OF(frame_fields))
            pop_frame(&running.calls);
        else
            ((uint8_t *)change_top_frame(&running.calls))[frame_fields[variant].offset] ^= 1;
        return TERM_NONE;
    }
    return TERM_NONE;
}

typedef struct {
    const field *field;
    size_t offset;
    engine_state plain, perturbed; /* both saved */
    term added;
} pair;

static void for_each_pair(void (*check)(const pair *p))
{
    for (const field *f = fields; f < fields + COUNT_OF(fields); f++) {
        for (size_t i = 0; i < f->count * variants_of(f); i++) {
            pair p = {.field = f, .offset = f->offset + i % f->count * f->stride};
            start_running();
            engine_state_save(&allocator, &running, &p.plain);
            p.added = perturb(f, i % f->count, i / f->count);
            engine_state_save(&allocator, &running, &p.perturbed);
            check(&p);
            engine_state_release(&allocator, &p.plain);
            engine_state_release(&allocator, &p.perturbed);
        }
    }
}

static void require(bool holds, const pair *p, const char *otherwise)
{
    if (!holds)
        fail_msg("%s: %s", p->field->name, otherwise);
}

static void the_table_has_every_field(void **state)
{
    (void)state;
    size_t listed = 0;
    for (const field *f = fields; f < fields + COUNT_OF(fields); f++)
        listed += f->size * f->count;
    assert_int_equal(listed, packed_size_of_state);
    listed = 0;
    for (size_t i = 0; i < COUNT_OF(frame_fields); i++)
        listed += frame_fields[i].size;
    assert_int_equal(listed, packed_size_of_frame);
}

static void check_comparison(const pair *p)
{
    require(engine_state_compare(&p->perturbed, &p->perturbed) != STATES_JOINABLE, p,
            "differs from itself");
    require(engine_state_compare(&p->plain, &p->perturbed) != STATES_EQUAL, p, "is not compared");
    require(engine_state_compare(&p->plain, &p->perturbed) ==
                engine_state_compare(&p->perturbed, &p->plain),
            p, "compares differently in the other order");
}

static void check_restoring(const pair *p)
{
    const engine_state *both[] = {&p->plain, &p->perturbed};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        engine_state again;
        assert_true(engine_state_restore(&allocator, &running, both[i]));
        running.calls.unchanged = 0; /* so that the frames are copied again, and not shared */
        engine_state_save(&allocator, &running, &again);
        require(engine_state_compare(&again, both[i]) == STATES_EQUAL, p, "is not restored");
        engine_state_release(&allocator, &again);
    }
}

static void check_marking(const pair *p)
{
    if (!p->added)
        return;
    term_node before = *term_at(&pool, p->added);
    engine_state_mark(&p->perturbed, &pool);
    assert_true(term_sweep(&pool));
    /* A term that was swept has its number used again. */
    for (unsigned i = 0; i < 64; i++)
        require(term_const(&pool, 64, UINT64_C(0xabc000) + i) != p->added, p, "is not marked");
    require(term_at(&pool, p->added)->op == before.op, p, "is not marked");
}

static engine_state joined(const engine_state *into, const engine_state *other, value condition)
{
    engine_state result = *into;
    engine_state_join(&pool, &result, other, condition);
    return result;
}

static bool same(engine_state a, engine_state b)
{
    return engine_state_compare(&a, &b) == STATES_EQUAL;
}

static uint64_t evaluate(value v)
{
    return is_constant(v) ? v.bits : term_evaluate(&pool, v.symbolic, NULL);
}

/* A field that a join forgets keeps the value that the first of the two states had. */
static void check_joining(const pair *p)
{
    const engine_state *a = &p->plain, *b = &p->perturbed;
    if (engine_state_compare(a, b) == STATES_APART)
        return;
    value holds = value_of(&pool, new_term(1));
    engine_state only_a = joined(a, a, holds), only_b = joined(b, b, holds);
    bool keeps_first = same(joined(a, b, holds), only_a) && same(joined(b, a, holds), only_b);
    require(!keeps_first || same(only_a, only_b), p, "is not joined");
    if (p->field->kind != VALUES)
        return;
    engine_state as_b[] = {joined(a, b, holds), joined(b, a, value_not(&pool, 1, holds))};
    for (size_t i = 0; i < COUNT_OF(as_b); i++)
        require(evaluate(*(value *)((uint8_t *)&as_b[i] + p->offset)) ==
                    evaluate(*(value *)((uint8_t *)&only_b + p->offset)),
                p, "is joined wrongly");
}

#define FOR_EACH_PAIR(name, check)                                                                 \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        for_each_pair(check);                                                                      \
    }

FOR_EACH_PAIR(every_field_is_compared, check_comparison)
FOR_EACH_PAIR(every_field_is_saved_and_restored, check_restoring)
FOR_EACH_PAIR(every_term_is_marked, check_marking)
FOR_EACH_PAIR(every_field_is_joined_or_keeps_states_apart, check_joining)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_has_every_field),
        cmocka_unit_test(every_field_is_compared),
        cmocka_unit_test(every_field_is_saved_and_restored),
        cmocka_unit_test(every_term_is_marked),
        cmocka_unit_test(every_field_is_joined_or_keeps_states_apart),
    };
    return cmocka_run_group_tests(tests, open_pool, close_pool);
}
