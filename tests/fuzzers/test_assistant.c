/* The part of the adapters that both share, with the test in the fuzzer's place. */
#include <stdlib.h>
#include <string.h>

#include "common/unit.h"
#include "fuzzers/agenda.h"
#include "fuzzers/assistant.h"
#include "fuzzers/length_limit.h"
#include "fuzzers/share.h"
#include "fuzzers/subjects.h"
#include "fuzzers/tally.h"

enum { MOST = 64 };

static const uint8_t zeros[MOST];

static assistant *start(sx_target *code, const char *share)
{
    setenv("SYMEXE_SHARE", share, 1);
    setenv("SYMEXE_OPTIONS", "flip.time=unlimited flip.timeout=unlimited", 1);
    return sxf_assistant_new(code);
}

/* Takes all the inputs, and returns the target's highest result; -1 if there were none. */
static int drain(assistant *a, sx_target *code)
{
    int best = -1;
    while (sxf_assistant_has_work(a)) {
        const seed *s = sxf_assistant_next(a, MOST);
        if (!s)
            continue;
        assert_in_range(s->size, 1, MOST);
        int result = code(s->bytes, s->size);
        best = result > best ? result : best;
    }
    return best;
}

static void follows_up_inputs_that_the_fuzzer_drops(void **state)
{
    (void)state;
    assistant *a = start(matches_phrase, "100");
    sxf_assistant_offer(a, zeros, 1);
    assert_int_equal(drain(a, matches_phrase), PHRASE_BYTES);
    sxf_assistant_free(a);
}

static void solves_an_entry_once(void **state)
{
    (void)state;
    assistant *a = start(has_magic, "100%");
    sxf_assistant_offer(a, zeros, 8);
    assert_int_equal(drain(a, has_magic), 1);
    sxf_assistant_offer(a, zeros, 8);
    assert_false(sxf_assistant_has_work(a));
    sxf_assistant_offer(a, zeros, 9);
    assert_true(sxf_assistant_has_work(a));
    sxf_assistant_free(a);
}

static void keeps_to_its_share(void **state)
{
    (void)state;
    assistant *a = start(has_magic, "0");
    sxf_assistant_offer(a, zeros, 8);
    assert_null(sxf_assistant_next(a, MOST));
    sxf_assistant_free(a);
    assert_null(start(has_magic, "101"));
    assert_null(start(has_magic, "half"));
}

/* Plays a campaign on a machine that gives it half a core, and returns the part spent solving. */
static double play(time_share *s, int seconds, bool fuzzer_finds, bool solver_finds)
{
    enum { TICKS = 100 };
    double solving = 0;
    for (int tick = 0; tick < seconds * TICKS; tick++) {
        solving += sxf_share_allows(s);
        if (sxf_share_allows(s))
            sxf_share_note_solving(s, 1.0 / TICKS, 2.0 / TICKS);
        else
            sxf_share_note_fuzzing(s, 2.0 / TICKS);
        if (fuzzer_finds)
            sxf_share_note_entry(s, false, true);
        if (solver_finds)
            sxf_share_note_entry(s, true, true);
    }
    return solving / seconds / TICKS;
}

static void adapts_its_share(void **state)
{
    (void)state;
    time_share s = sxf_share_of(0.5);
    assert_float_equal(play(&s, 100, true, true), 0.5, 0.01);
    play(&s, 300, true, false);
    assert_float_equal(play(&s, 100, true, false), 0.5 / 16, 0.002);
    play(&s, 60, false, false);
    assert_float_equal(play(&s, 100, false, false), 0.25, 0.01);
    assert_float_equal(play(&s, 100, false, true), 0.5, 0.01);
    s = sxf_share_of(0.1);
    assert_float_equal(play(&s, 100, false, true), 0.1, 0.01);
}

/* Gives the seed back as if its whole trace took `needed` seconds. Returns whether it got them. */
static bool pretend_to_flip(agenda *a, seed *s, sx_context *cx, double needed, double *seconds)
{
    const char *setting = sx_get_option(cx, "flip.trace-time");
    double allowed = strcmp(setting, "unlimited") == 0 ? needed : strtod(setting, NULL) / 1000;
    bool is_whole = needed <= allowed;
    const sx_statistic *statistics[] = {
        &(sx_statistic){.name = "flip.trace.seconds", .value = is_whole ? needed : allowed},
        &(sx_statistic){.name = "flip.shortened", .value = !is_whole}};
    *seconds += statistics[0]->value;
    sxf_agenda_give_back(a, s, &(sx_report){.statistic_count = 2, .statistics = statistics});
    return is_whole;
}

static void gives_the_frontier_most_of_the_time_but_not_all(void **state)
{
    (void)state;
    static agenda a;
    sx_context *cx = sx_context_new();
    for (uint8_t i = 0; i < 250; i++)
        sxf_agenda_offer(&a, &i, 1, sxf_seed_hash(&i, 1), i % 2 ? FRONTIER : FROM_CORPUS);
    double seconds[2] = {0, 0};
    for (int turn = 0; turn < 130; turn++) {
        seed *s = sxf_agenda_take(&a, cx);
        pretend_to_flip(&a, s, cx, 0.004, &seconds[s->bytes[0] % 2]);
    }
    assert_in_range((int)(seconds[1] / seconds[0] + 0.5), 11, 13);
    sxf_agenda_clear(&a);
    sx_context_free(cx);
}

static void takes_quick_seeds_first_and_each_slow_one_in_the_end(void **state)
{
    (void)state;
    enum { SEEDS = 200, EVERY = 10 };
    static agenda a;
    sx_context *cx = sx_context_new();
    for (uint8_t i = 0; i != SEEDS; i++)
        sxf_agenda_offer(&a, &i, 1, sxf_seed_hash(&i, 1), FRONTIER);
    double seconds = 0, last_quick = 0;
    unsigned whole_traces[SEEDS] = {0};
    for (seed *s; (s = sxf_agenda_take(&a, cx));) {
        uint8_t number = s->bytes[0];
        whole_traces[number] += pretend_to_flip(&a, s, cx, number % EVERY ? 0.001 : 0.3, &seconds);
        last_quick = number % EVERY ? seconds : last_quick;
    }
    for (size_t i = 0; i < SEEDS; i++)
        assert_int_equal(whole_traces[i], 1);
    assert_true(last_quick < 0.5 && seconds > 6);
    sx_context_free(cx);
}

static void wastes_few_short_turns_where_every_seed_is_slow(void **state)
{
    (void)state;
    enum { SEEDS = 250 };
    static agenda a;
    sx_context *cx = sx_context_new();
    for (uint8_t i = 0; i != SEEDS; i++)
        sxf_agenda_offer(&a, &i, 1, sxf_seed_hash(&i, 1), FRONTIER);
    double seconds = 0;
    int whole_traces = 0;
    for (seed *s; (s = sxf_agenda_take(&a, cx));)
        whole_traces += pretend_to_flip(&a, s, cx, 0.03, &seconds);
    assert_int_equal(whole_traces, SEEDS);
    assert_true(seconds < 1.4 * SEEDS * 0.03);
    sx_context_free(cx);
}

static void loses_no_seed_that_moves_up_to_a_full_lane(void **state)
{
    (void)state;
    enum { SEEDS = 40 };
    static agenda a;
    static uint8_t bytes[LONGEST_SEED];
    sx_context *cx = sx_context_new();
    double seconds = 0;
    int offered = 0, whole_traces = 0;
    do {
        for (bytes[0] = (uint8_t)offered; offered < SEEDS; bytes[0] = (uint8_t)++offered)
            if (!sxf_agenda_offer(&a, bytes, sizeof bytes, sxf_seed_hash(bytes, 1), FRONTIER))
                break;
        whole_traces += pretend_to_flip(&a, sxf_agenda_take(&a, cx), cx, 1000, &seconds);
    } while (!sxf_agenda_is_empty(&a));
    assert_int_equal(whole_traces, SEEDS);
    sx_context_free(cx);
}

static void lets_mutants_grow_only_while_nothing_is_found(void **state)
{
    (void)state;
    length_limit l = {0};
    for (int i = 0; i < 10000; i++) {
        assert_int_equal(sxf_length_allowed(&l, 20, MOST), 20);
        sxf_length_note_entry(&l);
    }
    assert_int_equal(sxf_length_allowed(&l, 30, MOST), 30);
    for (int i = 0; i < 10000; i++)
        assert_in_range(sxf_length_allowed(&l, 1, MOST), 20, MOST);
    assert_int_equal(sxf_length_allowed(&l, 1, MOST), MOST);
}

static void lists_the_commonest_endings_first(void **state)
{
    (void)state;
    static tally t;
    char warning[64];
    const char *warnings[] = {warning};
    for (int i = 0; i < 4 * MOST_ENDINGS; i++) {
        snprintf(warning, sizeof warning, "the seed ended early: cause %d", i % 2 ? 1 : i);
        sxf_tally_add(&t, &(sx_report){.warning_count = 1, .warnings = warnings}, 1);
    }
    assert_string_equal(t.endings[0].words, "cause 1");
    assert_int_equal(t.endings[0].count, 2 * MOST_ENDINGS);
    assert_int_equal(t.endings[MOST_ENDINGS - 1].count, 1);
}

static void bounds_its_queues(void **state)
{
    (void)state;
    static const uint8_t longest[LONGEST_SEED];
    seed_queue q = {0};
    size_t count = 0;
    while (count < 100 && sxf_queue_push(&q, sxf_seed_of_bytes(longest, LONGEST_SEED - count)))
        count++;
    assert_in_range(count, 2, 8);
    seed *oldest = sxf_queue_take_oldest(&q), *newest = sxf_queue_take_newest(&q);
    assert_int_equal(oldest->size - newest->size, count - 1);
    assert_true(sxf_queue_push(&q, oldest) && sxf_queue_push(&q, newest));
    sxf_queue_clear(&q);
    assert_null(sxf_queue_take_oldest(&q));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_up_inputs_that_the_fuzzer_drops),
        cmocka_unit_test(solves_an_entry_once),
        cmocka_unit_test(keeps_to_its_share),
        cmocka_unit_test(adapts_its_share),
        cmocka_unit_test(gives_the_frontier_most_of_the_time_but_not_all),
        cmocka_unit_test(takes_quick_seeds_first_and_each_slow_one_in_the_end),
        cmocka_unit_test(loses_no_seed_that_moves_up_to_a_full_lane),
        cmocka_unit_test(wastes_few_short_turns_where_every_seed_is_slow),
        cmocka_unit_test(lets_mutants_grow_only_while_nothing_is_found),
        cmocka_unit_test(lists_the_commonest_endings_first),
        cmocka_unit_test(bounds_its_queues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
