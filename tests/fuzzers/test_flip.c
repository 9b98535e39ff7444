/* sx_flip_target(), judged by real calls of the targets on the inputs that it gives. */
#include <stdlib.h>
#include <string.h>

#include <symexe/symexe.h>

#include "common/failing_malloc.h"
#include "common/unit.h"
#include "explore/context.h"
#include "fuzzers/subjects.h"
#include "harness/flip/edges.h"
#include "harness/flip/rations.h"
#include "support/hash.h"

enum { MOST_KEPT = 1024, LONGEST_KEPT = 5000 };

typedef struct {
    uint8_t bytes[LONGEST_KEPT];
    size_t size;
} kept_input;

typedef struct {
    sx_context *cx;
    sx_target *target;
    size_t count, longest;
    kept_input inputs[MOST_KEPT];
} rig;

static const uint8_t zeros[LONGEST_KEPT];

static void keep(const sx_input *input, void *user)
{
    rig *r = user;
    size_t size;
    const uint8_t *bytes = sx_input_bytes(input, &size);
    r->longest = size > r->longest ? size : r->longest;
    if (r->count < MOST_KEPT && size <= LONGEST_KEPT) {
        memcpy(r->inputs[r->count].bytes, bytes, size);
        r->inputs[r->count++].size = size;
    }
}

static sx_context *new_context(rig *r)
{
    sx_context *cx = sx_context_new();
    sx_set_options(cx, "flip.time=unlimited flip.timeout=unlimited");
    sx_set_callbacks(cx,
                     &(sx_callbacks){.size = sizeof(sx_callbacks), .user = r, .on_input = keep});
    return cx;
}

static int set_up(void **state)
{
    rig *r = *state = calloc(1, sizeof *r);
    return !r || !(r->cx = new_context(r));
}

static int tear_down(void **state)
{
    sx_context_free(((rig *)*state)->cx);
    free(*state);
    return 0;
}

static sx_verdict flip(rig *r, sx_target *code, const void *bytes, size_t size, size_t most)
{
    r->target = code;
    r->count = r->longest = 0;
    sx_verdict verdict = sx_flip_target(r->cx, code, bytes, size, most);
    assert_in_range(r->longest, 0, most);
    return verdict;
}

static const kept_input *giving(const rig *r, int result)
{
    for (size_t i = 0; i < r->count; i++)
        if (r->target(r->inputs[i].bytes, r->inputs[i].size) == result)
            return &r->inputs[i];
    return NULL;
}

/* Flips a seed, and returns a copy of the input for which the target has this result. */
static kept_input reach(rig *r, sx_target *code, const void *bytes, size_t size, size_t most,
                        int result)
{
    assert_int_equal(flip(r, code, bytes, size, most), SX_UNKNOWN);
    const kept_input *found = giving(r, result);
    assert_non_null(found);
    return found ? *found : r->inputs[0];
}

static double statistic(rig *r, const char *name)
{
    const sx_report *report = sx_get_report(r->cx);
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, name) == 0)
            return report->statistics[i]->value;
    return -1;
}

static double postponed(rig *r) { return statistic(r, "flip.postponed"); }

static void changes_only_the_bytes_that_matter(void **state)
{
    kept_input found = reach(*state, has_magic, "abcd\x42..\xc0wxyz", 12, 100, 1);
    assert_int_equal(found.size, 12);
    assert_memory_equal(found.bytes, "abcd\x42\x00\xde\xc0wxyz", 12);
    assert_true(postponed(*state) == 0);
}

static void grows_and_shrinks_as_little_as_it_can(void **state)
{
    kept_input found = reach(*state, is_long, "seed", 4, SIZE_MAX, 1);
    assert_int_equal(found.size, 5000);
    assert_memory_equal(found.bytes, "seed\0\0", 6);
    found = reach(*state, is_short, "0123456789abcdef", 16, 4000, 1);
    assert_int_equal(found.size, 9);
    assert_memory_equal(found.bytes, "012345678", 9);
    sx_reset(((rig *)*state)->cx);
    assert_int_equal(reach(*state, is_short, NULL, 0, 300, 0).size, 10);
}

static void passes_comparisons_of_floats(void **state)
{
    const double seed[2] = {2, 3};
    reach(*state, lies_on_a_circle, seed, sizeof seed, sizeof seed, 1);
}

static void keeps_within_the_most(void **state)
{
    rig *r = *state;
    assert_int_equal(flip(r, is_long, "seed", 4, 4999), SX_UNKNOWN);
    assert_int_equal(r->count, 0);
    assert_int_equal(reach(r, has_magic, zeros, sizeof zeros, 20, 1).size, 20);
    assert_int_equal(flip(r, has_magic, zeros, 8, 0), SX_UNKNOWN);
}

static void skips_covered_edges_until_a_reset(void **state)
{
    rig *r = *state;
    kept_input found = reach(r, has_magic, zeros, 8, 8, 1);
    flip(r, has_magic, found.bytes, 8, 8);
    assert_int_equal(r->count, 0);
    for (int i = 0; i < 200; i++) {
        flip(r, has_magic, zeros, 8, 8);
        assert_null(giving(r, 1));
    }
    sx_reset(r->cx);
    reach(r, has_magic, zeros, 8, 8, 1);
}

static void solves_again_for_an_input_that_never_came_back(void **state)
{
    int solutions = 0;
    for (int i = 0; i < 100; i++) {
        flip(*state, has_magic, zeros, 8, 8);
        solutions += giving(*state, 1) != NULL;
    }
    assert_int_equal(solutions, 2);
}

static void retries_an_edge_that_was_impossible(void **state)
{
    flip(*state, shares_a_gate, "\0\0", 2, 2);
    assert_null(giving(*state, 1));
    reach(*state, shares_a_gate, "\1\0", 2, 2, 1);

    sx_reset(((rig *)*state)->cx);
    for (int i = 0; i < 300; i++)
        flip(*state, shares_a_gate, "\0\0", 2, 2);
    int calls = 0;
    for (; calls < 100 && !giving(*state, 1); calls++)
        flip(*state, shares_a_gate, "\1\0", 2, 2);
    assert_in_range(calls, 1, 65);
}

static void backs_off_in_a_hot_loop(void **state)
{
    rig *r = *state;
    reach(r, counts_marks, zeros, 2000, 2000, 1);
    assert_in_range(r->count, 16, 50);
}

static void walks_through_a_long_comparison(void **state)
{
    kept_input at = {.size = PHRASE_BYTES};
    for (int length = 1; length <= PHRASE_BYTES; length++)
        at = reach(*state, matches_phrase, at.bytes, at.size, PHRASE_BYTES, length);
}

static void reaches_every_case_of_a_jump_table(void **state)
{
    flip(*state, switches, "\x0a", 1, 1);
    for (int result = 2; result <= SWITCH_CASES; result++)
        assert_non_null(giving(*state, result));
}

static void follows_an_offset_in_the_input(void **state)
{
    uint8_t bytes[300] = {200};
    kept_input found = reach(*state, follows_offset, bytes, sizeof bytes, 4096, 1);
    bytes[201] = 'X';
    assert_memory_equal(found.bytes, bytes, sizeof bytes);
}

static void passes_sums_and_remainders_without_a_back_end(void **state)
{
    rig *r = *state;
    kept_input valid = reach(r, has_checksum, zeros, 64, 64, 1);
    sx_reset(r->cx);
    kept_input with_tag = reach(r, has_checksum, valid.bytes, 64, 64, 2);
    uint8_t body[60] = {[5] = 'T'};
    assert_memory_equal(with_tag.bytes, body, sizeof body);
    reach(r, has_remainder, "000000", 6, 6, 1);
    const sx_report *report = sx_get_report(r->cx);
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strstr("solver.sat.answers solver.z3.answers", report->statistics[i]->name))
            assert_true(report->statistics[i]->value == 0);
}

static void gives_a_fault_on_every_call(void **state)
{
    rig *r = *state;
    for (int call = 0; call < 20; call++) {
        assert_int_equal(flip(r, divides, call % 2 ? "\7bc" : "abc", 3, 10), SX_REFUTED);
        assert_string_equal(sx_get_report(r->cx)->faults[0]->kind, "division-by-zero");
        assert_int_not_equal(r->count, 0);
        assert_int_equal(r->inputs[r->count - 1].size, 3);
        assert_memory_equal(r->inputs[r->count - 1].bytes, "\7bc", 3);
    }
}

static void gives_only_data_that_differs(void **state)
{
    rig *r = *state;
    assert_int_equal(reach(r, reads_the_clock, "a", 1, 1, 1).size, 1);
    assert_int_equal(r->count, 2); /* the other is empty */
}

static bool refuse(const sx_path *handle, uint64_t address, bool side, void *user)
{
    (void)handle, (void)address, (void)side, (void)user;
    return false;
}

static void asks_the_host_first(void **state)
{
    rig *r = *state;
    sx_callbacks callbacks = {.size = sizeof callbacks, .user = r, .on_input = keep};
    callbacks.want_flip = refuse;
    sx_set_callbacks(r->cx, &callbacks);
    flip(r, switches, "\x0a", 1, 1);
    assert_int_equal(r->count, 0);
    callbacks.want_flip = NULL;
    sx_set_callbacks(r->cx, &callbacks);
    reach(r, switches, "\x0a", 1, 1, 2);
}

static bool stop_solving(const sx_path *handle, uint64_t address, bool side, void *user)
{
    sx_interrupt(((rig *)user)->cx);
    return refuse(handle, address, side, user);
}

static void traces_a_whole_seed_with_no_query(void **state)
{
    rig *r = *state;
    sx_target *const codes[] = {walks_records, decodes_prefixes, salts_a_hash};
    uint8_t bytes[104];
    memset(bytes, 3, 100);
    memset(bytes + 100, 'x', 4);
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        sx_callbacks callbacks = {sizeof callbacks, r, .on_input = keep, .want_flip = stop_solving};
        sx_set_callbacks(r->cx, &callbacks);
        flip(r, codes[i], bytes, sizeof bytes, sizeof bytes);
        assert_true(statistic(r, "flip.finished") == 1 && statistic(r, "flip.reach") >= 100);
        assert_true(statistic(r, "solver.queries") == 0);
        callbacks.want_flip = NULL;
        sx_set_callbacks(r->cx, &callbacks);
        reach(r, codes[i], bytes, sizeof bytes, sizeof bytes, 1);
    }
}

static void repairs_a_crc_over_kilobytes(void **state)
{
    uint8_t bytes[3000];
    uint64_t random = 1;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_next(&random);
    make_crc_table();
    uint32_t crc = crc_of(bytes + 4, sizeof bytes - 4);
    memcpy(bytes, &crc, sizeof crc);
    kept_input found = reach(*state, checks_crc, bytes, sizeof bytes, sizeof bytes, 1);
    assert_memory_equal(found.bytes + 54, bytes + 54, sizeof bytes - 54);
    assert_true(statistic(*state, "flip.repaired") > 0);
}

static void puts_keywords_of_any_length_in_place(void **state)
{
    flip(*state, knows_keywords, "word done", 9, 100);
    for (int keyword = 1; keyword <= 3; keyword++)
        assert_non_null(giving(*state, keyword));
}

static void copies_the_keyword_of_a_loop_at_once(void **state)
{
    rig *r = *state;
    const char *seeds[] = {"word done", "Nx", "\x81\x82\x83\x84\x85\x86\x87\x88\x89\x8a\x8b"};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        sx_reset(r->cx);
        flip(r, compares_keywords_itself, seeds[i], strlen(seeds[i]), 100);
        for (int keyword = 1; keyword <= 3; keyword++)
            assert_non_null(giving(r, keyword));
    }
    assert_int_equal(giving(r, 3)->size, strlen(seeds[2]));
}

static void drops_constraints_that_are_in_the_way(void **state)
{
    reach(*state, validates_first, "text", 4, 4, 1);
    assert_true(statistic(*state, "flip.relaxed") > 0);
}

static void solves_through_a_table_of_classes(void **state)
{
    reach(*state, classifies, "a", 1, 1, 1);
}

static size_t place_of_result(const rig *r, int result)
{
    assert_non_null(giving(r, result));
    return (size_t)(giving(r, result) - r->inputs);
}

static void aims_first_at_what_no_seed_has_reached(void **state)
{
    rig *r = *state;
    flip(r, has_two_gates, "\0\0", 2, 2);
    assert_true(place_of_result(r, 1) < place_of_result(r, 2));
    assert_true(statistic(r, "flip.promising") == (double)r->count);

    /* Each address in turn, since the test cannot know where the blocks start. */
    sx_reset(r->cx);
    for (uintptr_t offset = 0; offset < 256; offset++)
        sx_note_covered(r->cx, (const void *)((uintptr_t)has_two_gates + offset));
    flip(r, has_two_gates, "\0\0", 2, 2);
    assert_non_null(giving(r, 2));
    assert_true(statistic(r, "flip.promising") < (double)r->count);
    sx_note_covered(NULL, r);
}

static void stop_after_an_input(const sx_input *input, void *user)
{
    keep(input, user);
    sx_interrupt(((rig *)user)->cx);
}

static void goes_on_where_the_last_call_stopped(void **state)
{
    rig *r = *state;
    sx_set_callbacks(r->cx,
                     &(sx_callbacks){sizeof(sx_callbacks), r, .on_input = stop_after_an_input});
    unsigned reached = 0;
    for (int call = 0; call < SWITCH_CASES + 4 && (!call || postponed(r) > 0); call++) {
        flip(r, switches, "\x0a", 1, 1);
        assert_in_range(r->count, 0, 3);
        for (size_t i = 0; i < r->count; i++)
            reached |= 1U << switches(r->inputs[i].bytes, r->inputs[i].size);
    }
    assert_true(postponed(r) == 0);
    assert_int_equal(reached | 2, (2U << SWITCH_CASES) - 1);
}

/* No query for the depth heeds the later test, whose other side the first seed has covered. */
static void takes_a_new_input_past_a_covered_test(void **state)
{
    rig *r = *state;
    const uint8_t valid[2 + GEOMETRY_BYTES] = {1, GEOMETRY_BYTES};
    flip(r, checks_its_geometry, valid, sizeof valid, sizeof valid);
    assert_null(giving(r, 2));
    const kept_input *deep = r->inputs;
    while (deep < r->inputs + r->count && deep->bytes[0] != 4)
        deep++;
    assert_int_equal(deep->bytes[0], 4);
    kept_input at = *deep;
    at = reach(r, checks_its_geometry, at.bytes, at.size, at.size, 2);
    assert_int_equal(at.bytes[1], GEOMETRY_BYTES / 4);
}

static void traces_a_solved_input_as_far_as_it_differs_and_then_all_of_it(void **state)
{
    rig *r = *state;
    sx_set_option(r->cx, "flip.time", "5m");
    kept_input half = reach(r, has_a_tag_and_a_body, zeros, 2000, 2000, 1);
    assert_true(statistic(r, "flip.finished") == 1);
    reach(r, has_a_tag_and_a_body, half.bytes, half.size, half.size, 2);
    assert_true(statistic(r, "flip.shortened") == 1 && statistic(r, "flip.reach") < 500);
    assert_true(postponed(r) > 0);
    flip(r, has_a_tag_and_a_body, half.bytes, half.size, half.size);
    assert_true(statistic(r, "flip.finished") == 1 && statistic(r, "flip.reach") == 2000);
}

static bool may_check(rations *r, uint64_t flip_time, bool is_free)
{
    rations_begin_call(r, flip_time, is_free);
    ration turn = ration_begin(r, RATION_CHECKS);
    return !ration_is_spent(&turn);
}

static void makes_checks_wait_until_their_time_is_paid_for(void **state)
{
    (void)state;
    const uint64_t second = NANOSECONDS_PER_SECOND;
    rations r = {.owed[RATION_CHECKS] = 80 * second};
    assert_true(may_check(&r, 1000 * second, true) && may_check(&r, UNLIMITED, false));
    int calls = 0;
    for (; !may_check(&r, 1000 * second, false); calls++)
        rations_end_call(&r, 100 * second);
    assert_int_equal(calls, 11); /* at 4 seconds each, until it owes less than 40 */
}

static void finds_faults_behind_pins(void **state)
{
    rig *r = *state;
    assert_int_equal(flip(r, trusts_an_index, zeros, 2, 2), SX_REFUTED);
    const kept_input *last = &r->inputs[r->count - 1];
    assert_true(last->bytes[0] + last->bytes[1] / 128 >= 200);
    assert_int_equal(flip(r, trusts_its_size, zeros, 8, 8), SX_REFUTED);
    assert_in_range(r->inputs[r->count - 1].size, 1, 5);
}

static void reports_no_fault_that_a_dropped_constraint_rules_out(void **state)
{
    rig *r = *state;
    assert_int_equal(flip(r, guards_an_index, zeros, 40, 40), SX_UNKNOWN);
    assert_int_equal(sx_get_report(r->cx)->fault_count, 0);
}

static void says_what_ended_a_seed(void **state)
{
    rig *r = *state;
    flip(r, makes_a_system_call, "a", 1, 1);
    const sx_report *report = sx_get_report(r->cx);
    assert_true(statistic(r, "flip.finished") == 0 && r->count > 0);
    assert_int_equal(report->warning_count, 1);
    assert_non_null(strstr(report->warnings[0], "fork"));
    assert_non_null(strstr(report->warnings[0], "makes_a_system_call"));
}

static void replays_raw_data_that_asks_for_the_time(void **state)
{
    rig *r = *state;
    sx_input *input = sx_input_from_bytes(r->cx, (const uint8_t *)"data", 4);
    assert_int_equal(sx_replay_target(r->cx, salts_a_hash, input), SX_UNKNOWN);
    assert_int_equal(sx_get_report(r->cx)->paths, 1);
    sx_input_free(input);
}

static void ends_an_endless_seed_at_its_budget(void **state)
{
    rig *r = *state;
    sx_set_options(r->cx, "flip.time=50ms max-steps=unlimited");
    assert_int_equal(flip(r, never_returns, "a", 1, 1), SX_UNKNOWN);
    assert_non_null(strstr(sx_get_report(r->cx)->reason, "flip.time"));
    assert_true(postponed(r) > 0);
    assert_int_equal(sx_explore_target(r->cx, has_magic, 0, 8), SX_PROVED);
}

static void solves_from_a_trace_that_was_shortened(void **state)
{
    rig *r = *state;
    sx_set_options(r->cx, "flip.trace-time=50ms max-steps=unlimited");
    assert_int_equal(flip(r, never_returns, "a", 1, 1), SX_UNKNOWN);
    assert_non_null(strstr(sx_get_report(r->cx)->reason, "flip.trace-time"));
    assert_true(statistic(r, "flip.shortened") == 1 && postponed(r) > 0);
    assert_int_equal(sx_get_report(r->cx)->warning_count, 0);
    bool has_way_out = false;
    for (size_t i = 0; i < r->count; i++)
        has_way_out |= r->inputs[i].size == 1 && r->inputs[i].bytes[0] == 'Q';
    assert_true(has_way_out);
}

static void goes_on_past_a_hard_query(void **state)
{
    rig *r = *state;
    sx_set_option(r->cx, "flip.timeout", "20ms");
    reach(r, needs_a_preimage, zeros, 17, 17, 1);
    assert_true(postponed(r) > 0);
}

static void takes_a_huge_seed(void **state)
{
    enum { SIZE = 32 << 20 };
    rig *r = *state;
    uint8_t *huge = calloc(1, SIZE);
    flip(r, has_magic, huge, SIZE, SIZE);
    assert_int_equal(r->longest, SIZE);
    sx_set_option(r->cx, "flip.time", "100ms");
    assert_int_equal(flip(r, counts_marks, huge, SIZE, SIZE_MAX), SX_UNKNOWN);
    free(huge);
}

static void refuses_wrong_arguments(void **state)
{
    rig *r = *state;
    assert_int_equal(sx_flip_target(NULL, has_magic, zeros, 1, 1), SX_INVALID);
    assert_int_equal(flip(r, has_magic, NULL, 1, 1), SX_INVALID);
    assert_string_equal(sx_error_message(r->cx), "sx_flip_target: the seed is null");
    sx_clear_error(r->cx);
    assert_int_equal(flip(r, NULL, zeros, 1, 1), SX_INVALID);
    assert_int_equal(sx_error(r->cx), SX_ERROR_ARGUMENT);
}

static void holds_no_more_memory_after_many_seeds(void **state)
{
    enum { SEEDS = 3000 };
    sx_target *const codes[] = {counts_marks, switches, divides, has_magic};
    rig *r = *state;
    size_t peaks[2] = {0};
    uint64_t random = 0;
    for (int i = 0; i < SEEDS; i++) {
        uint64_t bytes[2] = {random_next(&random), random_next(&random)};
        assert_int_not_equal(flip(r, codes[i % 4], bytes, bytes[1] % 17, 64), SX_INVALID);
        size_t used = r->cx->shared.heap.used, *peak = &peaks[i >= SEEDS / 3];
        *peak = used > *peak ? used : *peak;
    }
    assert_in_range(peaks[1], 0, peaks[0] + peaks[0] / 50);
}

static void remembers_a_bounded_number_of_edges(void **state)
{
    sx_context *cx = ((rig *)*state)->cx;
    edges *e = &(edges){.heap = &cx->shared.heap};
    size_t before = cx->shared.heap.used;
    edges_cover(e, 0);
    for (uint64_t edge = 1; edge < 500000; edge++) {
        edges_cover(e, edge);
        if (edge % 10000 == 0)
            assert_false(edges_is_due(e, 0));
    }
    assert_true(edges_is_due(e, 1));
    assert_in_range(cx->shared.heap.used - before, 0, 7 << 20);
    edges_forget(e);
}

static void survives_a_lack_of_memory(void **state)
{
    rig *r = *state;
    reach(r, switches, "\x0a", 1, 1, 2);
    bool failed = true;
    for (long allowed = 0; failed; allowed += 1 + allowed / 8) {
        sx_reset(r->cx);
        fail_allocation_after(allowed, true);
        sx_verdict verdict = sx_flip_target(r->cx, switches, (const uint8_t *)"\x0a", 1, 1);
        failed = stop_failing_allocations();
        assert_true(verdict == SX_UNKNOWN || (failed && sx_error(r->cx) == SX_ERROR_MEMORY));
    }
    sx_reset(r->cx);
    reach(r, switches, "\x0a", 1, 1, 2);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(changes_only_the_bytes_that_matter),
        CASE(grows_and_shrinks_as_little_as_it_can),
        CASE(passes_comparisons_of_floats),
        CASE(keeps_within_the_most),
        CASE(skips_covered_edges_until_a_reset),
        CASE(solves_again_for_an_input_that_never_came_back),
        CASE(retries_an_edge_that_was_impossible),
        CASE(backs_off_in_a_hot_loop),
        CASE(walks_through_a_long_comparison),
        CASE(reaches_every_case_of_a_jump_table),
        CASE(follows_an_offset_in_the_input),
        CASE(passes_sums_and_remainders_without_a_back_end),
        CASE(gives_a_fault_on_every_call),
        CASE(gives_only_data_that_differs),
        CASE(asks_the_host_first),
        CASE(traces_a_whole_seed_with_no_query),
        CASE(repairs_a_crc_over_kilobytes),
        CASE(puts_keywords_of_any_length_in_place),
        CASE(copies_the_keyword_of_a_loop_at_once),
        CASE(drops_constraints_that_are_in_the_way),
        CASE(solves_through_a_table_of_classes),
        CASE(aims_first_at_what_no_seed_has_reached),
        CASE(goes_on_where_the_last_call_stopped),
        CASE(takes_a_new_input_past_a_covered_test),
        CASE(traces_a_solved_input_as_far_as_it_differs_and_then_all_of_it),
        CASE(makes_checks_wait_until_their_time_is_paid_for),
        CASE(finds_faults_behind_pins),
        CASE(reports_no_fault_that_a_dropped_constraint_rules_out),
        CASE(says_what_ended_a_seed),
        CASE(replays_raw_data_that_asks_for_the_time),
        CASE(ends_an_endless_seed_at_its_budget),
        CASE(solves_from_a_trace_that_was_shortened),
        CASE(goes_on_past_a_hard_query),
        CASE(takes_a_huge_seed),
        CASE(refuses_wrong_arguments),
        CASE(holds_no_more_memory_after_many_seeds),
        CASE(remembers_a_bounded_number_of_edges),
        CASE(survives_a_lack_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
