/* The queue, the scopes and the handles, each against a plain model. */
#include "common/unit.h"
#include "explore/handles.h"
#include "explore/queue.h"
#include "explore/scopes.h"
#include "support/hash.h"
#include "support/options.h"

enum { ITEMS = 600 };

typedef struct {
    bool waiting;
    double priority;
} item;

/* NULL where the searcher's choice is not a simple rule. */
static const item *expected_next(const item *items, size_t count, uint64_t search)
{
    const item *best = NULL;
    for (const item *at = items; at < items + count; at++)
        if (at->waiting && (!best || search == SEARCH_DFS ||
                            (search == SEARCH_CUSTOM && at->priority >= best->priority)))
            best = at;
    return search == SEARCH_RANDOM || search == SEARCH_BEST_FIRST ? NULL : best;
}

static void exercise_queue(uint64_t search)
{
    heap h = {0};
    queue q = {0};
    item items[ITEMS] = {{0}};
    size_t added = 0, waiting = 0;
    uint64_t random = search;
    queue_reset(&h, &q, search, 1);
    while (added < ITEMS || waiting) {
        uint64_t action = random_next(&random) % 8, number = random_next(&random);
        if (action < 5 && added < ITEMS) {
            item *made = &items[added++];
            *made = (item){true, (double)(number % 7)};
            assert_true(queue_add(
                &h, &q,
                (queue_entry){.path = made, .site = number % 5, .priority = made->priority}));
            waiting++;
        } else if (action == 5) {
            item *victim = &items[number % ITEMS];
            queue_remove(&q, victim);
            waiting -= victim->waiting;
            victim->waiting = false;
        } else if (waiting) {
            const item *expected = expected_next(items, added, search);
            item *taken = queue_take(&h, &q);
            assert_true(taken->waiting && (!expected || taken == expected));
            taken->waiting = false;
            waiting--;
        }
        assert_int_equal(q.count, waiting);
    }
    assert_null(queue_take(&h, &q));
    queue_reset(&h, &q, SEARCH_DFS, 0);
    assert_int_equal(h.used, 0);
}

static void every_searcher_gives_each_path_once(void **state)
{
    (void)state;
    static const uint64_t searchers[] = {SEARCH_DFS, SEARCH_BFS, SEARCH_RANDOM, SEARCH_BEST_FIRST,
                                         SEARCH_CUSTOM};
    for (size_t i = 0; i < COUNT_OF(searchers); i++)
        exercise_queue(searchers[i]);
}

static void best_first_takes_the_rarest_site_and_then_dives(void **state)
{
    (void)state;
    heap h = {0};
    queue q = {0};
    char paths[5];
    queue_reset(&h, &q, SEARCH_BEST_FIRST, 0);
    for (size_t i = 0; i < 4; i++)
        queue_add(&h, &q, (queue_entry){.path = &paths[i], .site = i == 2});
    assert_ptr_equal(queue_take(&h, &q), &paths[2]);
    queue_add(&h, &q, (queue_entry){.path = &paths[4]});
    assert_ptr_equal(queue_take(&h, &q), &paths[4]);
    assert_ptr_equal(queue_take(&h, &q), &paths[0]);
    queue_reset(&h, &q, SEARCH_DFS, 0);
}

static void a_scope_holds_just_its_descendants(void **state)
{
    (void)state;
    heap h = {0};
    scope_tree tree = {0};
    scopes_reset(&h, &tree);
    scope scopes[ITEMS] = {scope_current(&tree)};
    size_t parents[ITEMS] = {0};
    for (size_t i = 1; i < ITEMS; i++) {
        parents[i] = i - 1 - hash_word(i) % (i < 3 ? i : 3);
        scopes[i] = scope_open(&h, &tree, scopes[parents[i]]);
    }
    for (size_t inner = 0; inner < ITEMS; inner++) {
        for (size_t ancestor = inner, outer = inner + 1; outer-- > 0;) {
            ancestor = ancestor > outer ? parents[ancestor] : ancestor;
            scope expected = ancestor == outer ? scopes[inner] : NO_SCOPE;
            assert_int_equal(scope_inner(&tree, scopes[inner], scopes[outer]), expected);
            assert_int_equal(scope_inner(&tree, scopes[outer], scopes[inner]), expected);
        }
    }
    scopes_end_run(&tree, true);
    scope run = scope_current(&tree);
    assert_true(scope_is_live(&tree, run) && scope_inner(&tree, run, scopes[0]) == run);
    assert_int_equal(scope_inner(&tree, run, scopes[1]), NO_SCOPE);
    scopes_end_run(&tree, true);
    assert_false(scope_is_live(&tree, run));
    scopes_reset(&h, &tree);
    for (size_t i = 0; i < ITEMS; i++)
        assert_false(scope_is_live(&tree, scopes[i]));
    assert_int_equal(h.used, 0);
}

static void a_retired_handle_stays_stale_in_a_table_of_fixed_size(void **state)
{
    heap h = {0};
    handle_table table = {0};
    sx_context *cx = (sx_context *)state;
    sx_path *kept = handle_new(&h, &table, cx, &h), *first = handle_new(&h, &table, cx, &h);
    handle_retire(&table, first);
    for (int i = 0; i < 65536; i++) {
        sx_path *handle = handle_new(&h, &table, cx, &table);
        assert_true(handle_owner(handle) == &table && !handle_owner(first));
        handle_retire(&table, handle);
    }
    assert_true(handle_context(first) == cx && handle_owner(kept) == &h && h.used < 100000);
    handle_table_free(&h, &table);
    assert_int_equal(h.used, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_searcher_gives_each_path_once),
        cmocka_unit_test(best_first_takes_the_rarest_site_and_then_dives),
        cmocka_unit_test(a_scope_holds_just_its_descendants),
        cmocka_unit_test(a_retired_handle_stays_stale_in_a_table_of_fixed_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
