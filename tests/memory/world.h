/* A term pool and a memory with a host that keeps a log, for the tests of this folder. */
#ifndef TESTS_MEMORY_WORLD_H
#define TESTS_MEMORY_WORLD_H

#include "common/unit.h"
#include "memory/access.h"
#include "memory/page.h"

/* The variables below FIRST_FRESH are the tests' own. Past the last, fresh bytes are constants. */
enum { FIRST_FRESH = 1024, VARIABLE_COUNT = 4096, MOST_LOGGED = 1 << 14, OUTSIDE_PAGES = 7 };

typedef struct {
    object_id object;
    term offset, byte;
} fresh_request;

typedef struct {
    heap heap;
    term_pool pool;
    memory_host host;
    memory memory;
    targets resolved;
    model *model;
    uint64_t random;
    size_t request_count;
    fresh_request requests[MOST_LOGGED];
    uint8_t outside[OUTSIDE_PAGES][PAGE_BYTES];
} world;

void world_start(world *w, uint64_t seed);
void world_end(world *w); /* also asserts that nothing leaked */
int world_set_up(void **state);
int world_tear_down(void **state);
#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, world_set_up, world_tear_down)

uint64_t below(world *w, uint64_t limit); /* a random number */
uint8_t outside_byte(const world *w, uint64_t address);

term word(world *w, uint64_t value);

/* The little-endian number in `count` variables, extended to 64 bits. */
term symbol(world *w, uint32_t first, unsigned count);
void assign(world *w, uint32_t first, unsigned count, uint64_t value);
uint64_t value_of(world *w, term t); /* 0 for TERM_NONE, as for no tag */

/* The number of distinct nodes in a term. */
size_t term_size(world *w, term t);

object_id add_object(world *w, const char *name, uint64_t size, backing kind);
tagged pointer_into(world *w, region_id region, term offset);

/* Valid until the next call. */
const targets *resolve(world *w, tagged pointer);

tagged load(world *w, object_id object, term offset, unsigned bytes);
void store(world *w, object_id object, term offset, tagged value);
void store_value(world *w, object_id object, term offset, term value);
void fill(world *w, object_id object, term offset, term byte, term size);
void copy(world *w, object_id to, term to_offset, object_id from, term from_offset, term size);

#endif
