/* A shard's subspaces hold the same inputs whether or not their terms are rewritten on reading, and
 * again after they are written and read back. The header and the checksum are the ledger's too, and
 * are fuzzed there. */
#include <stdlib.h>
#include <string.h>

#include "explore/share/shard.h"
#include "parsers/targets.h"
#include "path/subspace.h"
#include "support/hash.h"

enum { HEADER_NUMBERS = 5, TRIALS = 4 };

typedef struct {
    heap heap;
    term_pool pool;
    subspace_list subspaces;
} reading;

static bool read_subspaces(reading *r, decoder d, bool rewrites)
{
    *r = (reading){0};
    REQUIRE(term_pool_init(&r->pool, &r->heap));
    r->pool.rewrite = rewrites;
    take_subspaces(&d, &r->pool, &r->subspaces);
    return !d.failed;
}

static void forget(reading *r)
{
    subspace_list_free(&r->heap, &r->subspaces);
    term_pool_free(&r->pool);
    REQUIRE(r->heap.used == 0);
}

typedef struct {
    term_pool *pool;
    uint64_t trial;
} assignment;

/* A model would need a byte for each of two billion variables. */
static term value_for(term variable, void *user)
{
    const assignment *a = user;
    uint64_t bits = hash_join(a->trial, term_value(a->pool, variable));
    return term_const(a->pool, 8, a->trial % 2 ? bits : bits & 0x83);
}

static void require_same_subspace(reading *a, const chain *x, reading *b, const chain *y)
{
    REQUIRE(chain_count(x) == chain_count(y));
    for (; x && y; x = x->earlier, y = y->earlier) {
        const fork_record *first = (const fork_record *)x, *second = (const fork_record *)y;
        REQUIRE(first->last_input == second->last_input);
        for (uint64_t trial = 0; trial < TRIALS; trial++) {
            term truth = term_substitute(&a->pool, first->portable, value_for,
                                         &(assignment){&a->pool, trial});
            REQUIRE(truth == TERM_TRUE || truth == TERM_FALSE);
            REQUIRE(truth == term_substitute(&b->pool, second->portable, value_for,
                                             &(assignment){&b->pool, trial}));
        }
    }
}

/* One subspace at a time, since the writer leaves out repeats. */
static void require_round_trip(reading *plain, reading *rewritten, size_t index)
{
    encoder e = {.heap = &rewritten->heap};
    put_subspaces(&e, &rewritten->pool, &rewritten->subspaces.items[index], 1);
    reading again;
    REQUIRE(read_subspaces(&again, (decoder){e.bytes.items, e.bytes.items + e.bytes.count, false},
                           false));
    REQUIRE(again.subspaces.count == 1);
    require_same_subspace(plain, plain->subspaces.items[index], &again, again.subspaces.items[0]);
    forget(&again);
    encoder_free(&e);
}

void fuzz_shard(const char *data, size_t size)
{
    uint8_t *file = exact_copy(data, size);
    const uint8_t *line_end = memchr(file, '\n', size);
    decoder d = {line_end ? line_end + 1 : file, file + size, false};
    bool has_state = take_number(&d) > 1; /* by the format's number */
    for (int i = 0; i < HEADER_NUMBERS + has_state; i++)
        take_number(&d);
    reading plain, rewritten;
    bool whole = read_subspaces(&plain, d, false);
    REQUIRE(read_subspaces(&rewritten, d, true) == whole);
    /* What comes before any damage is worth checking too. */
    REQUIRE(plain.subspaces.count == rewritten.subspaces.count);
    for (size_t i = 0; i < plain.subspaces.count && i < 4; i++)
        require_round_trip(&plain, &rewritten, i);
    forget(&plain);
    forget(&rewritten);
    free(file);
}
