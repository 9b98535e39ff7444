/* Runs random operations on a memory and, for each of a path's few inputs, on plain arrays. */
#include <stdlib.h>
#include <string.h>

#include "common/failing_malloc.h"
#include "memory/interval.h"
#include "memory/world.h"

/* Each object is simulated in two windows, which are far apart in a huge one. */
enum { INPUTS = 8, OBJECTS = 3, WINDOW = 640, CONTROLS = 4, BRANCHES = 2, MOST_TARGETS = 2 };
enum { MOST_UNKNOWNS = 1 << 14, UNSEEN = -1, GAP = 2 * PAGE_BYTES };
enum { MOST_TERMS = 20000 }; /* ends the few runs that would take most of the time */

typedef struct {
    uint32_t tag;
    uint16_t unknown; /* nonzero for an on-demand byte: its index in `seen` */
    uint8_t value;
} cell;

/* One of the memories that have diverged, with what it must hold for each input. */
typedef struct {
    memory memory;
    cell cells[INPUTS][OBJECTS][2 * WINDOW];
    int16_t seen[INPUTS][MOST_UNKNOWNS];
} branch;

typedef struct {
    world world;
    model *inputs[INPUTS];
    uint64_t origins[OBJECTS][2];
    uint64_t used; /* the part of a window that this run works in */
    backing backings[OBJECTS];
    branch branches[BRANCHES], *current;
    uint32_t unknown_count, round;
    bool log_decides; /* nothing was forgotten and nothing diverged */
    term recent_offset;
} simulation;

typedef struct {
    target items[MOST_TARGETS];
    targets list;
    cell *cells[INPUTS]; /* NULL where it names no object */
} sample_pointer;

static uint64_t evaluate(simulation *s, term t, size_t input)
{
    return t ? term_evaluate(&s->world.pool, t, s->inputs[input]) : 0;
}

static term random_byte(world *w)
{
    return term_variable(&w->pool, (uint32_t)below(w, CONTROLS), false);
}

static term random_condition(world *w)
{
    term byte = random_byte(w);
    return term_ult(&w->pool, byte, term_const(&w->pool, 8, 64 + below(w, 128)));
}

static term random_number(world *w, uint64_t most)
{
    term byte = symbol(w, (uint32_t)below(w, CONTROLS), 1);
    return term_and(&w->pool, byte, word(w, most));
}

static term random_offset(simulation *s)
{
    world *w = &s->world;
    term_pool *pool = &w->pool;
    term start = word(w, below(w, 2) ? below(w, s->used) : below(w, s->used) & ~UINT64_C(7));
    switch (below(w, 9)) {
    case 0:
        return term_add(pool, start, random_number(w, low_mask((unsigned)below(w, 9))));
    case 1: {
        term index = random_number(w, below(w, 16));
        return term_add(pool, start, term_mul(pool, index, word(w, 1 + below(w, 8))));
    }
    case 2: {
        term small = term_extract(pool, random_byte(w), 0, 2 + (unsigned)below(w, 4));
        return term_add(pool, start, term_sext(pool, small, 64));
    }
    case 3: {
        term other = word(w, below(w, s->used));
        return term_ite(pool, random_condition(w), start, other);
    }
    case 4:
        return term_add(pool, s->recent_offset, word(w, below(w, 2) ? 0 : below(w, 9) - 4));
    default:
        return start;
    }
}

static cell *cell_at(simulation *s, size_t input, size_t object, uint64_t offset, uint64_t size)
{
    for (size_t window = 0; window < 2; window++) {
        uint64_t into = offset - s->origins[object][window];
        if (into <= WINDOW && size <= WINDOW - into)
            return &s->current->cells[input][object][window * WINDOW + into];
    }
    return NULL;
}

/* The condition that holds for just the given inputs. The last control byte numbers them. */
static term among(world *w, unsigned inputs)
{
    if (inputs == low_mask(INPUTS))
        return TERM_TRUE;
    term number = symbol(w, CONTROLS, 1);
    return term_extract(&w->pool, term_binary(&w->pool, OP_LSHR, word(w, inputs), number), 0, 1);
}

/* The target takes some of the `*unclaimed` inputs, of those for which the access fits. */
static target random_target(simulation *s, term size, unsigned *unclaimed, cell *cells[INPUTS])
{
    world *w = &s->world;
    size_t object = below(w, OBJECTS);
    term origin = word(w, s->origins[object][0]);
    if (!below(w, 8))
        origin = term_ite(&w->pool, random_condition(w), origin, word(w, s->origins[object][1]));
    s->recent_offset = random_offset(s);
    target t = {.object = (object_id)object + 1, .range = NO_OFFSET};
    t.region = memory_object(&s->current->memory, t.object)->whole;
    t.offset = term_add(&w->pool, origin, s->recent_offset);
    unsigned wanted = below(w, 4) ? *unclaimed : *unclaimed & (unsigned)below(w, 1 << INPUTS);
    unsigned taken = 0;
    for (size_t input = 0; input < INPUTS; input++) {
        uint64_t offset = evaluate(s, t.offset, input);
        cell *found = cell_at(s, input, object, offset, evaluate(s, size, input));
        if (!found || !(wanted >> input & 1))
            continue;
        cells[input] = found;
        taken |= 1U << input;
        t.range = interval_hull(t.range, (interval){offset, offset});
    }
    *unclaimed &= ~taken;
    t.guard = among(w, taken);
    bool listable = s->backings[object] != BACKING_OUTSIDE;
    if (!taken)
        t.range = (interval){0, 0};
    else if (listable && below(w, 2))
        t.range = EVERY_OFFSET;
    return t;
}

static void random_pointer(simulation *s, term size, sample_pointer *p)
{
    *p = (sample_pointer){.list = {p->items, 0, MOST_TARGETS}};
    unsigned unclaimed = low_mask(INPUTS);
    while (unclaimed && p->list.count < MOST_TARGETS)
        p->items[p->list.count++] = random_target(s, size, &unclaimed, p->cells);
}

/* The byte that a test case would hold: the first that was asked for at that offset. */
static int logged_byte(simulation *s, size_t input, uint32_t unknown)
{
    size_t object = (unknown - 1) / (2 * WINDOW), index = (unknown - 1) % (2 * WINDOW);
    uint64_t offset = s->origins[object][index / WINDOW] + index % WINDOW;
    for (size_t i = 0; i < lesser(s->world.request_count, MOST_LOGGED); i++) {
        const fresh_request *r = &s->world.requests[i];
        if (r->object == object + 1 && evaluate(s, r->offset, input) == offset)
            return (int)evaluate(s, r->byte, input);
    }
    return UNSEEN;
}

static void check_value(simulation *s, size_t input, const cell *cells, unsigned bytes, tagged read)
{
    uint64_t words[TERM_MAX_WORDS];
    assert_int_equal(term_width(&s->world.pool, read.value), 8 * bytes);
    term_evaluate_words(&s->world.pool, read.value, s->inputs[input], words);
    uint32_t tag = cells[0].tag;
    for (unsigned i = 0; i < bytes; i++) {
        uint8_t byte = (uint8_t)(words[i / 8] >> i % 8 * 8);
        int16_t *seen = &s->current->seen[input][cells[i].unknown];
        if (cells[i].unknown && *seen == UNSEEN)
            *seen = (int16_t)(s->log_decides ? logged_byte(s, input, cells[i].unknown) : byte);
        assert_int_equal(byte, cells[i].unknown ? *seen : cells[i].value);
        if (cells[i].tag != tag)
            tag = 0;
    }
    assert_int_equal(evaluate(s, read.tag, input), tag);
}

static unsigned random_width(world *w)
{
    static const unsigned widths[] = {1, 1, 1, 2, 3, 4, 4, 8, 8, 8, 16};
    return below(w, 40) ? widths[below(w, COUNT_OF(widths))] : 1 + (unsigned)below(w, 64);
}

static void do_read(simulation *s)
{
    world *w = &s->world;
    unsigned bytes = random_width(w);
    sample_pointer p;
    random_pointer(s, word(w, bytes), &p);
    tagged read = memory_read(&s->current->memory, &w->host, &p.list, bytes);
    size_t requests = w->request_count;
    tagged again = memory_read(&s->current->memory, &w->host, &p.list, bytes);
    if (w->heap.exhausted)
        return;
    assert_int_equal(w->request_count, requests);
    for (size_t input = 0; input < INPUTS; input++) {
        if (!p.cells[input])
            continue;
        check_value(s, input, p.cells[input], bytes, read);
        check_value(s, input, p.cells[input], bytes, again);
    }
}

static tagged random_value(world *w, unsigned bytes)
{
    term_pool *pool = &w->pool;
    uint64_t words[TERM_MAX_WORDS];
    for (size_t i = 0; i < TERM_MAX_WORDS; i++)
        words[i] = below(w, UINT64_MAX);
    tagged made = {term_const_words(pool, 8 * bytes, words), TERM_NONE};
    if (below(w, 2))
        made.value = term_add(pool, made.value, term_zext(pool, random_byte(w), 8 * bytes));
    if (!below(w, 3))
        made.tag = term_const(pool, TAG_BITS, below(w, 3));
    if (made.tag && !below(w, 3))
        made.tag = term_ite(pool, random_condition(w), made.tag, term_const(pool, TAG_BITS, 2));
    return made;
}

static void put_value(simulation *s, size_t input, cell *cells, unsigned bytes, tagged value)
{
    uint64_t words[TERM_MAX_WORDS];
    if (!cells || s->world.heap.exhausted)
        return;
    term_evaluate_words(&s->world.pool, value.value, s->inputs[input], words);
    for (unsigned i = 0; i < bytes; i++)
        cells[i] = (cell){.tag = (uint32_t)evaluate(s, value.tag, input),
                          .value = (uint8_t)(words[i / 8] >> i % 8 * 8)};
}

static void do_write(simulation *s)
{
    world *w = &s->world;
    unsigned bytes = random_width(w);
    sample_pointer p;
    random_pointer(s, word(w, bytes), &p);
    tagged value = random_value(w, bytes);
    memory_write(&s->current->memory, &w->host, &p.list, value);
    for (size_t input = 0; input < INPUTS; input++)
        put_value(s, input, p.cells[input], bytes, value);
}

static length random_length(simulation *s)
{
    world *w = &s->world;
    length n = {word(w, below(w, below(w, 2) ? 10 : s->used)), 0};
    if (below(w, 2))
        n.size = term_add(&w->pool, below(w, 2) ? n.size : word(w, 0),
                          random_number(w, low_mask((unsigned)below(w, 8))));
    for (size_t input = 0; input < INPUTS; input++)
        n.most = greater(n.most, evaluate(s, n.size, input));
    n.most += below(w, 2) * below(w, 300);
    return n;
}

static void do_fill(simulation *s)
{
    world *w = &s->world;
    length n = random_length(s);
    sample_pointer p;
    random_pointer(s, n.size, &p);
    term byte = random_value(w, 1).value;
    memory_fill(&s->current->memory, &w->host, &p.list, byte, n);
    for (size_t input = 0; input < INPUTS; input++)
        for (uint64_t i = 0; p.cells[input] && i < evaluate(s, n.size, input); i++)
            p.cells[input][i] = (cell){.value = (uint8_t)evaluate(s, byte, input)};
}

static void do_copy(simulation *s)
{
    length n = random_length(s);
    sample_pointer to, from;
    random_pointer(s, n.size, &to);
    random_pointer(s, n.size, &from);
    memory_copy(&s->current->memory, &s->world.host, &to.list, &from.list, n);
    for (size_t input = 0; input < INPUTS; input++)
        if (to.cells[input] && from.cells[input])
            memmove(to.cells[input], from.cells[input], evaluate(s, n.size, input) * sizeof(cell));
}

/* Some bytes at a constant offset in the first window. */
typedef struct {
    size_t object;
    uint64_t into, offset, size;
} stretch;

static stretch random_stretch(simulation *s)
{
    stretch r = {.object = below(&s->world, OBJECTS), .into = below(&s->world, s->used)};
    r.offset = s->origins[r.object][0] + r.into;
    r.size = 1 + below(&s->world, s->used - r.into);
    return r;
}

static cell *stretch_cells(simulation *s, size_t input, stretch r)
{
    return &s->current->cells[input][r.object][r.into];
}

static void do_write_bytes(simulation *s)
{
    stretch r = random_stretch(s);
    uint8_t bytes[WINDOW];
    for (uint64_t i = 0; i < r.size; i++) {
        bytes[i] = (uint8_t)below(&s->world, 3);
        for (size_t input = 0; input < INPUTS; input++)
            stretch_cells(s, input, r)[i] = (cell){.value = bytes[i]};
    }
    memory_write_bytes(&s->current->memory, &s->world.host, (object_id)r.object + 1, r.offset,
                       bytes, r.size);
}

static void do_forget(simulation *s)
{
    stretch r = random_stretch(s);
    if (s->log_decides)
        return;
    for (uint64_t i = 0; i < r.size; i++) {
        assert_true(++s->unknown_count < MOST_UNKNOWNS);
        for (size_t input = 0; input < INPUTS; input++)
            stretch_cells(s, input, r)[i] = (cell){.unknown = (uint16_t)s->unknown_count};
    }
    memory_forget(&s->current->memory, &s->world.host, (object_id)r.object + 1, r.offset, r.size);
}

static void do_use_page(simulation *s)
{
    world *w = &s->world;
    stretch r = random_stretch(s);
    object_id id = (object_id)r.object + 1;
    unsigned first = r.offset % PAGE_BYTES;
    unsigned bytes = (unsigned)lesser(lesser(random_width(w), r.size), PAGE_BYTES - first);
    const page *shown = memory_page(&s->current->memory, &w->host, id, r.offset);
    tagged value;
    if (shown && page_load(&w->pool, shown, first, bytes, &value) && !w->heap.exhausted) {
        assert_ptr_equal(memory_page(&s->current->memory, &w->host, id, r.offset), shown);
        for (size_t input = 0; input < INPUTS; input++)
            check_value(s, input, stretch_cells(s, input, r), bytes, value);
    }
    page *own = below(w, 2) ? memory_own_page(&s->current->memory, &w->host, id, r.offset) : NULL;
    if (!own)
        return;
    value = random_value(w, bytes);
    if (bytes == 1 && !value.tag && page_need_terms(&w->heap, own)) {
        own->values[first] = value.value;
        own->states[first] = CELL_SYMBOLIC;
    } else {
        page_store(&w->pool, own, first, value);
    }
    for (size_t input = 0; input < INPUTS; input++)
        put_value(s, input, stretch_cells(s, input, r), bytes, value);
}

static void do_switch_branch(simulation *s)
{
    if (s->log_decides)
        return;
    branch *other = &s->branches[s->current == s->branches];
    if (!other->memory.state || below(&s->world, 2)) {
        memory_release(&s->world.heap, &other->memory);
        *other = *s->current;
        other->memory = memory_share(&s->current->memory);
    }
    s->current = other;
}

static void do_collect(simulation *s)
{
    world *w = &s->world;
    for (size_t i = 0; i < BRANCHES; i++)
        memory_mark(&s->branches[i].memory, &w->pool, s->round);
    for (size_t i = 0; s->log_decides && i < lesser(w->request_count, MOST_LOGGED); i++) {
        term_mark(&w->pool, w->requests[i].offset);
        term_mark(&w->pool, w->requests[i].byte);
    }
    term_mark(&w->pool, s->recent_offset);
    term_sweep(&w->pool);
    s->round++;
}

static cell first_contents(simulation *s, size_t input, size_t object, size_t index)
{
    uint64_t offset = s->origins[object][index / WINDOW] + index % WINDOW;
    if (s->backings[object] == BACKING_VARIABLES)
        return (cell){.value = model_get(s->inputs[input], (uint32_t)offset)};
    if (s->backings[object] == BACKING_OUTSIDE)
        return (cell){.value = outside_byte(&s->world, offset)};
    if (s->backings[object] == BACKING_ON_DEMAND)
        return (cell){.unknown = (uint16_t)(1 + object * 2 * WINDOW + index)};
    return (cell){0};
}

static void add_simulated_object(simulation *s, size_t object)
{
    world *w = &s->world;
    backing kind = s->backings[object] = (backing)below(w, 4);
    uint64_t *origins = s->origins[object];
    origins[0] = below(w, 2) ? 0 : PAGE_BYTES - 8 * below(w, 4);
    origins[1] = origins[0] + WINDOW + GAP;
    if (kind != BACKING_VARIABLES && below(w, 2)) {
        uint64_t far = (UINT64_C(1) << (20 + below(w, 44))) - GAP;
        origins[0] += kind == BACKING_OUTSIDE || below(w, 2) ? far : 0;
        origins[1] += far;
    }
    object_id id = add_object(w, "object", origins[1] + WINDOW, kind);
    assert_true(id == object + 1 || w->heap.exhausted);
    for (size_t input = 0; input < INPUTS; input++)
        for (size_t i = 0; i < COUNT_OF(s->current->cells[input][object]); i++)
            s->current->cells[input][object][i] = first_contents(s, input, object, i);
}

static void start(simulation *s, uint64_t seed)
{
    static const uint64_t used[] = {12, 24, 48, 100, 300, WINDOW};
    world *w = &s->world;
    world_start(w, seed);
    w->pool.rewrite = seed % 5 != 0;
    for (size_t input = 0; input < INPUTS; input++) {
        uint8_t values[VARIABLE_COUNT];
        for (size_t i = 0; i < VARIABLE_COUNT; i++)
            values[i] = (uint8_t)below(w, 256);
        values[CONTROLS] = (uint8_t)input;
        s->inputs[input] = NULL;
        assert_true(model_extend(&w->pool, &s->inputs[input], 0, values, VARIABLE_COUNT));
    }
    s->used = used[below(w, COUNT_OF(used))];
    s->log_decides = below(w, 2);
    s->unknown_count = OBJECTS * 2 * WINDOW;
    s->round = 0;
    s->recent_offset = word(w, 0);
    s->current = s->branches;
    memset(s->current->seen, UNSEEN, sizeof s->current->seen);
}

static void run(simulation *s, unsigned steps)
{
    static void (*const operations[])(simulation *) = {
        do_read,  do_read,        do_read,   do_read,     do_read,          do_read,
        do_write, do_write,       do_write,  do_fill,     do_copy,          do_copy,
        do_copy,  do_write_bytes, do_forget, do_use_page, do_switch_branch, do_collect};
    world *w = &s->world;
    for (size_t object = 0; object < OBJECTS && !w->heap.exhausted; object++)
        add_simulated_object(s, object);
    s->current->memory = memory_share(&w->memory);
    for (unsigned step = 0; step < steps && !w->heap.exhausted && w->pool.limit < MOST_TERMS;
         step++)
        operations[below(w, COUNT_OF(operations))](s);
}

static void end(simulation *s)
{
    for (size_t i = 0; i < BRANCHES; i++)
        memory_release(&s->world.heap, &s->branches[i].memory);
    for (size_t input = 0; input < INPUTS; input++)
        model_release(&s->world.pool, s->inputs[input]);
    world_end(&s->world);
}

static void agrees_with_plain_arrays(void **state)
{
    simulation *s = *state;
    const char *more = getenv("MEMORY_TEST_SEEDS");
    for (uint64_t seed = 0; seed < (more ? strtoull(more, NULL, 10) : 200); seed++) {
        start(s, seed);
        run(s, 60);
        assert_false(s->world.heap.exhausted);
        end(s);
    }
}

/* Returns whether the run got as far as the failure. */
static bool run_with_failure(simulation *s, uint64_t seed, long allowed, unsigned steps)
{
    start(s, seed);
    fail_allocation_after(allowed, seed % 2);
    run(s, steps);
    bool failed = stop_failing_allocations();
    assert_true(failed || !s->world.heap.exhausted);
    end(s);
    return failed;
}

static void survives_any_failed_allocation(void **state)
{
    for (uint64_t seed = 1; seed <= 4; seed++)
        for (long allowed = 0; run_with_failure(*state, seed, allowed, 12);)
            allowed++;
    for (uint64_t seed = 0; seed < 200; seed++)
        run_with_failure(*state, seed, (long)(seed * seed % 499), 60);
}

static int set_up(void **state)
{
    *state = calloc(1, sizeof(simulation));
    return *state ? 0 : -1;
}

static int tear_down(void **state)
{
    free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(agrees_with_plain_arrays, set_up, tear_down),
        cmocka_unit_test_setup_teardown(survives_any_failed_allocation, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
