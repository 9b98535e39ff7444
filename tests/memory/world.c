#include "memory/world.h"

#include <stdlib.h>

#include "memory/interval.h"
#include "support/hash.h"
#include "support/map.h"

static term fresh_byte(void *user, object_id object, term offset, uint64_t constant)
{
    world *w = user;
    offset = offset ? offset : term_const(&w->pool, 64, constant);
    size_t number = FIRST_FRESH + w->request_count;
    term byte = number < VARIABLE_COUNT ? term_variable(&w->pool, (uint32_t)number, true)
                                        : term_const(&w->pool, 8, number);
    if (w->request_count < MOST_LOGGED)
        w->requests[w->request_count] = (fresh_request){object, offset, byte};
    w->request_count++;
    return byte;
}

static const uint8_t *outside_page(void *user, uint64_t address)
{
    const world *w = user;
    assert_int_equal(address % PAGE_BYTES, 0);
    uint64_t index = address / PAGE_BYTES % OUTSIDE_PAGES;
    return index == OUTSIDE_PAGES - 1 ? NULL : w->outside[index];
}

uint8_t outside_byte(const world *w, uint64_t address)
{
    uint64_t index = address / PAGE_BYTES % OUTSIDE_PAGES;
    return index == OUTSIDE_PAGES - 1 ? 0 : w->outside[index][address % PAGE_BYTES];
}

void world_start(world *w, uint64_t seed)
{
    w->heap = (heap){0};
    w->host = (memory_host){&w->pool, w, fresh_byte, outside_page};
    w->memory = (memory){0};
    w->resolved = (targets){0};
    w->model = NULL;
    w->random = seed;
    w->request_count = 0;
    for (size_t i = 0; i < sizeof w->outside; i++)
        w->outside[i / PAGE_BYTES][i % PAGE_BYTES] = (uint8_t)hash_word(i);
    assert_true(term_pool_init(&w->pool, &w->heap));
}

void world_end(world *w)
{
    memory_release(&w->heap, &w->memory);
    vector_free(&w->heap, &w->resolved);
    model_release(&w->pool, w->model);
    term_pool_free(&w->pool);
    assert_int_equal(w->heap.used, 0);
}

int world_set_up(void **state)
{
    *state = malloc(sizeof(world));
    if (!*state)
        return -1;
    world_start(*state, 1);
    return 0;
}

int world_tear_down(void **state)
{
    world_end(*state);
    free(*state);
    return 0;
}

uint64_t below(world *w, uint64_t limit) { return random_next(&w->random) % limit; }
term word(world *w, uint64_t value) { return term_const(&w->pool, 64, value); }

term symbol(world *w, uint32_t first, unsigned count)
{
    term value = term_variable(&w->pool, first, false);
    for (unsigned i = 1; i < count; i++)
        value = term_concat(&w->pool, term_variable(&w->pool, first + i, false), value);
    return term_zext(&w->pool, value, 64);
}

void assign(world *w, uint32_t first, unsigned count, uint64_t value)
{
    for (unsigned i = 0; i < count; i++)
        assert_true(model_set(&w->pool, &w->model, first + i, (uint8_t)(value >> 8 * i)));
}

uint64_t value_of(world *w, term t) { return t ? term_evaluate(&w->pool, t, w->model) : 0; }

size_t term_size(world *w, term t)
{
    map seen = {0};
    VECTOR(term) pending = {0};
    assert_true(vector_push(&w->heap, &pending, t));
    while (pending.count) {
        term next = vector_pop(&pending);
        if (map_find(&seen, next))
            continue;
        assert_true(map_set(&w->heap, &seen, next, 0));
        const term_node *node = term_at(&w->pool, next);
        for (unsigned i = 0; i < node->arity; i++)
            assert_true(vector_push(&w->heap, &pending, node->operands[i]));
    }
    size_t count = seen.count;
    vector_free(&w->heap, &pending);
    map_free(&w->heap, &seen);
    return count;
}

object_id add_object(world *w, const char *name, uint64_t size, backing kind)
{
    object_info info = {.name = name, .size = word(w, size), .capacity = size, .backing = kind};
    info.placed = kind == BACKING_OUTSIDE;
    return memory_add_object(&w->memory, &w->host, &info);
}

tagged pointer_into(world *w, region_id region, term offset)
{
    uint64_t base = memory_object(&w->memory, memory_region(&w->memory, region)->object)->address;
    term address = term_add(&w->pool, word(w, base), offset);
    return (tagged){address, term_const(&w->pool, TAG_BITS, region_tag(region))};
}

const targets *resolve(world *w, tagged pointer)
{
    assert_true(pointer_resolve(&w->memory, &w->host, pointer, EVERY_OFFSET, &w->resolved));
    return &w->resolved;
}

static targets only(world *w, target *t, object_id object, term offset)
{
    *t = (target){TERM_TRUE, memory_object(&w->memory, object)->whole, object, offset, EVERY_OFFSET,
                  0};
    return (targets){t, 1, 1};
}

tagged load(world *w, object_id object, term offset, unsigned bytes)
{
    target t;
    targets from = only(w, &t, object, offset);
    return memory_read(&w->memory, &w->host, &from, bytes);
}

void store(world *w, object_id object, term offset, tagged value)
{
    target t;
    targets to = only(w, &t, object, offset);
    memory_write(&w->memory, &w->host, &to, value);
}

void store_value(world *w, object_id object, term offset, term value)
{
    store(w, object, offset, (tagged){value, TERM_NONE});
}

void fill(world *w, object_id object, term offset, term byte, term size)
{
    target t;
    targets to = only(w, &t, object, offset);
    memory_fill(&w->memory, &w->host, &to, byte, (length){size, UINT64_MAX});
}

void copy(world *w, object_id to, term to_offset, object_id from, term from_offset, term size)
{
    target written, read;
    targets destination = only(w, &written, to, to_offset);
    targets source = only(w, &read, from, from_offset);
    memory_copy(&w->memory, &w->host, &destination, &source, (length){size, UINT64_MAX});
}
