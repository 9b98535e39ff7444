/* Many writes at symbolic offsets to one array: what is read, and what that costs. */
#include "common/failing_malloc.h"
#include "expr/lookup.h"
#include "memory/world.h"

enum { ELEMENTS = 16, MARGIN = 8, OBJECT_BYTES = 8 * ELEMENTS + 2 * MARGIN };
enum { INPUTS = 4, INPUT_BYTES = 200, MOST_READS = 2 * INPUT_BYTES };

/* A program runs on terms, and beside that on plain bytes for a few inputs. */
typedef struct {
    world *w;
    object_id id;
    unsigned bytes; /* of an element */
    uint8_t inputs[INPUTS][INPUT_BYTES], plain[INPUTS][OBJECT_BYTES];
    size_t read_count;
    term reads[MOST_READS];
    uint64_t expected[MOST_READS][INPUTS];
} program;

typedef struct {
    term symbolic;
    uint64_t plain[INPUTS];
} number;

static number constant_number(program *p, unsigned bytes, uint64_t value)
{
    number n = {.symbolic = term_const(&p->w->pool, 8 * bytes, value)};
    for (size_t i = 0; i < INPUTS; i++)
        n.plain[i] = value;
    return n;
}

/* `shift` plus `scale` times the low bits of an input byte. */
static number offset_from(program *p, uint32_t variable, unsigned scale, unsigned shift)
{
    term_pool *pool = &p->w->pool;
    term index = term_and(pool, symbol(p->w, variable, 1), word(p->w, ELEMENTS - 1));
    number n = {.symbolic =
                    term_add(pool, term_mul(pool, index, word(p->w, scale)), word(p->w, shift))};
    for (size_t i = 0; i < INPUTS; i++)
        n.plain[i] = (uint64_t)p->inputs[i][variable] % ELEMENTS * scale + shift;
    return n;
}

static number read_number(program *p, number offset, unsigned bytes)
{
    number n = {.symbolic = load(p->w, p->id, offset.symbolic, bytes).value};
    for (size_t i = 0; i < INPUTS; i++) {
        for (unsigned k = 0; k < bytes; k++)
            n.plain[i] |= (uint64_t)p->plain[i][offset.plain[i] + k] << 8 * k;
        p->expected[p->read_count][i] = n.plain[i];
    }
    p->reads[p->read_count++] = n.symbolic;
    return n;
}

static void write_number(program *p, number offset, number value, unsigned bytes)
{
    store_value(p->w, p->id, offset.symbolic, value.symbolic);
    for (size_t i = 0; i < INPUTS; i++)
        for (unsigned k = 0; k < bytes; k++)
            p->plain[i][offset.plain[i] + k] = (uint8_t)(value.plain[i] >> 8 * k);
}

/* In 64 bits, as a processor may. */
static number combined(program *p, term_op op, number a, number b)
{
    term_pool *pool = &p->w->pool;
    term wide =
        term_binary(pool, op, term_zext(pool, a.symbolic, 64), term_zext(pool, b.symbolic, 64));
    number n = {.symbolic = term_extract(pool, wide, 0, 8 * p->bytes)};
    for (size_t i = 0; i < INPUTS; i++)
        n.plain[i] = op == OP_ADD ? a.plain[i] + b.plain[i] : a.plain[i] * b.plain[i];
    return n;
}

static void take_random_step(program *p, uint32_t variable)
{
    world *w = p->w;
    number element = offset_from(p, variable, p->bytes, MARGIN);
    number other = offset_from(p, (uint32_t)below(w, INPUT_BYTES), p->bytes, MARGIN);
    number fixed = constant_number(p, 8, MARGIN + p->bytes * below(w, ELEMENTS));
    number small = constant_number(p, p->bytes, 1 + below(w, 200));
    number askew = offset_from(p, variable, below(w, 2) ? 1 : p->bytes, MARGIN - 1);
    uint64_t choice = below(w, 100);
    if (choice == 0)
        write_number(p, below(w, 2) ? fixed : askew, small, p->bytes);
    else if (choice < 5)
        write_number(p, constant_number(p, 8, 0), small, p->bytes);
    else if (choice < 10)
        read_number(p, below(w, 2) ? element : askew, 1U << below(w, 4));
    else if (choice < 20)
        write_number(p, element, combined(p, OP_MUL, read_number(p, other, p->bytes), small),
                     p->bytes);
    else if (choice < 30)
        write_number(p, element, combined(p, OP_ADD, read_number(p, other, p->bytes), small),
                     p->bytes);
    else if (choice < 40)
        small = read_number(p, fixed, p->bytes);
    if (choice >= 30)
        write_number(p, element, combined(p, OP_ADD, read_number(p, element, p->bytes), small),
                     p->bytes);
}

static void run_program(program *p, world *w, unsigned bytes, uint32_t steps)
{
    *p = (program){.w = w, .bytes = bytes};
    for (size_t i = 0; i < INPUTS; i++)
        for (size_t k = 0; k < INPUT_BYTES; k++)
            p->inputs[i][k] = (uint8_t)below(w, 256);
    p->id = add_object(w, "array", OBJECT_BYTES, BACKING_ZEROS);
    for (uint64_t i = below(w, 3); p->id && i > 0; i--)
        write_number(p, constant_number(p, 8, below(w, OBJECT_BYTES)), constant_number(p, 1, 7), 1);
    for (uint32_t step = 0; step < steps && !w->heap.exhausted; step++)
        take_random_step(p, step);
}

static void check_reads(program *p, size_t input, size_t every_nth_expanded)
{
    world *w = p->w;
    for (uint32_t k = 0; k < INPUT_BYTES; k++)
        assign(w, k, 1, p->inputs[input][k]);
    for (size_t i = 0; i < p->read_count; i++) {
        uint64_t expected = p->expected[i][input];
        term_facts facts = term_at(&w->pool, p->reads[i])->facts;
        assert_int_equal(value_of(w, p->reads[i]), expected);
        assert_in_range(expected, facts.range.least, facts.range.most);
        assert_int_equal((expected & facts.zeros) | (~expected & facts.ones), 0);
        if (i % every_nth_expanded)
            continue;
        term same = term_const(&w->pool, term_width(&w->pool, p->reads[i]), expected);
        term holds = term_eq(&w->pool, p->reads[i], same);
        assert_false(term_at(&w->pool, holds)->deferred);
        assert_int_equal(value_of(w, holds), 1);
        assert_int_equal(value_of(w, term_expand(&w->pool, p->reads[i])), expected);
    }
}

static void collect(program *p, uint32_t round)
{
    term_begin_marking(&p->w->pool);
    memory_mark(&p->w->memory, &p->w->pool, round);
    for (size_t i = 0; i < p->read_count; i++)
        term_mark(&p->w->pool, p->reads[i]);
    assert_true(term_sweep(&p->w->pool));
}

static void reads_are_those_of_a_plain_array(void **state)
{
    static program p;
    size_t deferred = 0;
    for (unsigned seed = 1; seed <= 24; seed++) {
        world_end(*state);
        world_start(*state, seed);
        run_program(&p, *state, 1U << seed % 4, 120);
        for (size_t input = 0; input < INPUTS; input++) {
            check_reads(&p, input, 7);
            if (input == 1)
                collect(&p, 1);
        }
        for (size_t i = 0; i < p.read_count; i++)
            deferred += term_at(&p.w->pool, p.reads[i])->deferred;
    }
    assert_true(deferred > 500);
}

static void count_bytes(world *w, object_id counts, uint32_t first, uint32_t count)
{
    term_pool *pool = &w->pool;
    for (uint32_t i = first; i < first + count; i++) {
        term offset = term_mul(pool, symbol(w, i, 1), word(w, 4));
        term old = term_zext(pool, load(w, counts, offset, 4).value, 64);
        store_value(w, counts, offset, term_extract(pool, term_add(pool, old, word(w, 1)), 0, 32));
    }
}

static void counting_takes_few_terms_and_one_counter_is_a_sum(void **state)
{
    enum { COUNT = 900 };
    world *w = *state;
    object_id counts = add_object(w, "counts", 1024, BACKING_ZEROS);
    count_bytes(w, counts, 0, COUNT);
    assert_in_range(w->pool.limit, COUNT, 20 * COUNT);
    term counter = load(w, counts, word(w, UINT64_C(4) * 'a'), 4).value;
    assert_int_equal(term_ule(&w->pool, counter, term_const(&w->pool, 32, COUNT)), TERM_TRUE);
    assert_in_range(term_size(w, term_expand(&w->pool, counter)), COUNT, 10 * COUNT);
}

static void unwritten_elements_are_not_deferred(void **state)
{
    world *w = *state;
    object_id id = add_object(w, "array", 256, BACKING_ON_DEMAND);
    for (uint32_t i = 0; i < 40; i++)
        store_value(w, id, symbol(w, i, 1), term_const(&w->pool, 8, i));
    const term_node *read = term_at(&w->pool, load(w, id, word(w, 3), 1).value);
    assert_true(read->uninitialized && !read->deferred);
}

static void a_pointer_below_the_writes_keeps_its_tag(void **state)
{
    world *w = *state;
    object_id id = add_object(w, "array", 2048, BACKING_ZEROS);
    tagged pointer = pointer_into(w, 1, word(w, 0));
    store(w, id, word(w, 8), pointer);
    for (uint32_t i = 0; i < 40; i++)
        store_value(w, id, term_mul(&w->pool, symbol(w, i, 1), word(w, 8)), word(w, i));
    tagged read = load(w, id, word(w, 8), 8);
    assert_int_equal(value_of(w, read.tag), value_of(w, pointer.tag));
    assign(w, 35, 1, 1);
    assert_int_equal(value_of(w, read.tag), 0);
    assert_int_equal(value_of(w, read.value), 35);
}

static void any_allocation_may_fail(void **state)
{
    world *w = *state;
    bool failed = true;
    for (long allowed = 0; failed; allowed++) {
        world_end(w);
        world_start(w, 1);
        object_id counts = add_object(w, "counts", 1024, BACKING_ZEROS);
        count_bytes(w, counts, 0, 30);
        fail_allocation_after(allowed, true);
        count_bytes(w, counts, 30, 6);
        term counter = term_expand(&w->pool, load(w, counts, word(w, 0), 4).value);
        failed = stop_failing_allocations();
        assert_int_equal(failed, w->heap.exhausted);
        if (!failed)
            assert_int_equal(value_of(w, counter), 36);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(reads_are_those_of_a_plain_array),
        WORLD_TEST(counting_takes_few_terms_and_one_counter_is_a_sum),
        WORLD_TEST(unwritten_elements_are_not_deferred),
        WORLD_TEST(a_pointer_below_the_writes_keeps_its_tag),
        WORLD_TEST(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
