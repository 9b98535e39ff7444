/* The stored caches answer the queries that filled them. With the argument "write", the program
 * makes cache.lmdb in the working folder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/scratch.h"
#include "solver/own_redis.h"
#include "solver/sharing.h"

/* Several constraints and commutative operations, whose order in an entry must stay as it is.
 * Rewriting is off, since a release may change that, at the cost of some hits. */
static outcome factor(const char *uri, uint32_t number)
{
    rig r;
    error_record error;
    assert_true(rig_start(&r, BACKEND_AUTO, STAGE_ALL & ~STAGE_REWRITE));
    assert_int_equal(options_set(&r.tuned.options, "solver.cache", uri, &error), SX_OK);
    term_pool *pool = &r.pool;
    term goal = factoring(&r, 0, number), x = input_word(pool, 0, 2), y = input_word(pool, 2, 2);
    static const term_op ops[] = {OP_ADD, OP_XOR, OP_OR, OP_AND};
    for (unsigned i = 0; i < COUNT_OF(ops); i++) {
        term mixed = term_binary(pool, ops[i], with_constant(pool, OP_LSHR, x, i + 1), y);
        rig_assume(&r, term_not(pool, with_constant(pool, OP_EQ, mixed, 40000 + i)));
    }
    assert_int_equal(rig_assume(&r, goal), number == PRIME ? ANSWER_IMPOSSIBLE : ANSWER_POSSIBLE);
    assert_int_equal(term_evaluate(pool, goal, r.route.model), number != PRIME);
    outcome o = outcome_of(&r);
    assert_int_equal(rig_stop(&r), 0);
    return o;
}

static void expect_hits(const char *uri)
{
    static const uint32_t asked[] = {PRIME, COMPOSITE};
    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        outcome o = factor(uri, asked[i]);
        assert_string_equal(o.warnings, "");
        assert_true(o.hits == 1 && o.misses == 0 && o.stores == 0);
    }
}

static void put_entry(const char *uri, const char *key, const void *value, size_t size)
{
    heap memory = {0};
    helper writer = {0};
    solver_limits limits = {.deadline = UINT64_MAX};
    store_request request = {.key = key, .value = value, .size = size, .limits = &limits};
    assert_true(cache_uri_parse(uri, &request.uri));
    assert_int_equal(helper_ask(&memory, &writer, &request).status, STORE_DONE);
    helper_stop(&memory, &writer);
}

/* Each line of the sample is a key, a space, and its value in hexadecimal. A later version's entry
 * goes beside them. */
static void fill(const char *uri)
{
    for (const char *at = file_contents(SAMPLES "/cache.entries", NULL); *at; at++) {
        char key[STORE_KEY_BYTES];
        uint8_t value[1024];
        size_t size = 0, length = strcspn(at, " ");
        snprintf(key, sizeof key, "%.*s", (int)length, at);
        for (at += length + 1; *at != '\n' && size < sizeof value; at += 2)
            value[size++] = (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
        put_entry(uri, key, value, size);
        key[strlen("symexe:")] = '2';
        put_entry(uri, key, "SXQ2", strlen("SXQ2"));
    }
}

#ifdef SYMEXE_HAVE_LMDB
/* LMDB's own format follows the machine's words. */
static void a_stored_file_hits(void **state)
{
    (void)state;
    if (sizeof(size_t) != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        skip_case();
    size_t size;
    const char *bytes = file_contents(SAMPLES "/cache.lmdb", &size);
    put_file("cache.lmdb", bytes, size);
    expect_hits("lmdb:cache.lmdb");
}

static void stored_entries_hit_in_a_new_file(void **state)
{
    (void)state;
    fill("lmdb:new.lmdb");
    expect_hits("lmdb:new.lmdb");
}
#endif

#ifdef REDIS_SERVER
static own_redis server;

static void stored_entries_hit_on_a_server(void **state)
{
    (void)state;
    assert_true(own_redis_start(&server, "--maxmemory", "0"));
    fill("redis+unix:" OWN_REDIS_SOCKET);
    expect_hits("redis+unix:" OWN_REDIS_SOCKET);
}

static int stop_server(void **state)
{
    own_redis_stop(&server);
    return leave_scratch(state);
}
#endif

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "write") == 0)
        return factor("lmdb:cache.lmdb", PRIME).stores != 1 ||
               factor("lmdb:cache.lmdb", COMPOSITE).stores != 1;
    const struct CMUnitTest tests[] = {
#ifdef SYMEXE_HAVE_LMDB
        scratch_test(a_stored_file_hits),
        scratch_test(stored_entries_hit_in_a_new_file),
#endif
#ifdef REDIS_SERVER
        cmocka_unit_test_setup_teardown(stored_entries_hit_on_a_server, enter_scratch, stop_server),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
