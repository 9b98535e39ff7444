/* State merging changes the number of paths, and never the verdict. */
#include <string.h>

#include "common/failing_malloc.h"
#include "common/unit.h"
#include "native/merge/subjects.h"

/* The mixer looks at ten bits, and its results are below this. */
enum { MIXER_INPUTS = 1 << 10, MIXER_RESULTS = 256 };

static sx_context *cx;

static int open_context(void **state)
{
    (void)state;
    return (cx = sx_context_new()) ? 0 : -1;
}

static int close_context(void **state)
{
    (void)state;
    sx_context_free(cx);
    return 0;
}

static double merges(void)
{
    const sx_report *report = sx_get_report(cx);
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, "merges") == 0)
            return report->statistics[i]->value;
    return -1;
}

static uint64_t only_witness(const char *kind)
{
    const sx_report *report = sx_get_report(cx);
    assert_int_equal(report->fault_count, 1);
    assert_string_equal(report->faults[0]->kind, kind);
    return sx_input_value(report->faults[0]->input, "x");
}

static void a_branch_on_each_bit_costs_few_paths(void **state)
{
    const subjects *code = *state;
    assert_int_equal(sx_prove(cx, code->counts_bits, NULL), SX_PROVED);
    assert_in_range(sx_get_report(cx)->paths, 1, 4);
    assert_true(merges() >= 30);

    assert_int_equal(sx_prove(cx, code->miscounts_bits, NULL), SX_REFUTED);
    assert_int_equal(only_witness("assertion"), 0xffffff7f);
    assert_true(sx_get_report(cx)->faults[0]->confirmed);
}

static void what_cannot_be_merged_forks(void **state)
{
    const subjects *code = *state;
    assert_int_equal(sx_prove(cx, code->faults_in_one_side, NULL), SX_REFUTED);
    assert_int_equal(only_witness("division-by-zero"), 77);
    assert_true(sx_get_report(cx)->complete);

    assert_int_equal(sx_prove(cx, code->allocates_in_one_side, NULL), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->paths, 2);
}

static void a_merged_value_is_never_pinned(void **state)
{
    const subjects *code = *state;
    assert_int_equal(sx_prove(cx, code->chooses_a_float, NULL), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->paths, 2);
}

static void a_merged_seed_is_still_known(void **state)
{
    const subjects *code = *state;
    assert_int_equal(sx_prove(cx, code->chooses_a_seed, NULL), SX_PROVED);
}

static void each_side_keeps_its_blocks_of_the_stack(void **state)
{
    const subjects *code = *state;
    for (int parity = 0; parity < 2; parity++) {
        assert_int_equal(sx_prove(cx, code->divides_the_stack, &parity), SX_REFUTED);
        assert_int_equal(only_witness("out-of-bounds-write") & 1, parity);
        assert_int_equal(sx_get_report(cx)->paths, 1);
    }
}

static void unwritten_memory_stays_unwritten(void **state)
{
    const subjects *code = *state;
    int bound = 7;
    assert_int_equal(sx_prove(cx, code->reads_what_one_side_wrote, &bound), SX_PROVED);
    bound = 6;
    assert_int_equal(sx_prove(cx, code->reads_what_one_side_wrote, &bound), SX_REFUTED);
    assert_int_equal(only_witness("uninitialized"), 7);
}

static void ignore_input(const sx_input *input, void *user) { (void)input, (void)user; }

static void collecting_test_cases_turns_it_off(void **state)
{
    const subjects *code = *state;
    uint32_t impossible = UINT32_MAX;
    sx_set_callbacks(cx, &(sx_callbacks){.size = sizeof(sx_callbacks), .on_input = ignore_input});
    assert_int_equal(sx_prove(cx, code->avoids, &impossible), SX_PROVED);
    assert_true(merges() == 0);
    uint64_t unmerged = sx_get_report(cx)->paths;

    sx_set_option(cx, "merge", "on");
    assert_int_equal(sx_prove(cx, code->avoids, &impossible), SX_PROVED);
    assert_true(sx_get_report(cx)->paths < unmerged);
}

static void verdicts_are_those_of_brute_force(void **state)
{
    const subjects *code = *state;
    bool reached[MIXER_RESULTS] = {false};
    for (uint32_t x = 0; x < MIXER_INPUTS; x++) {
        assert_in_range(code->mixer(x), 0, MIXER_RESULTS - 1);
        reached[code->mixer(x)] = true;
    }
    for (uint32_t result = 0; result < MIXER_RESULTS / 2; result += 3) {
        assert_int_equal(sx_prove(cx, code->avoids, &result),
                         reached[result] ? SX_REFUTED : SX_PROVED);
        assert_true(merges() > 0);
        if (reached[result])
            assert_int_equal(code->mixer((uint32_t)only_witness("assertion")), result);
    }
}

/* Children of this body run from the top, and so must repeat each merge from their trails. */
static void matches_real_calls(sx_path *path, void *user)
{
    const subjects *code = user;
    sx_expr x = sx_and(sx_symbol(path, "x", SX_U32), sx_lit(0x1f7));
    sx_value result = sx_call(path, SX_U32, (sx_function)code->mixer, &(sx_value){.value = x}, 1);
    uint32_t chosen = (uint32_t)sx_enumerate(path, x);
    sx_assert(path, sx_eq(result.value, sx_lit(code->mixer(chosen))), "as the processor has it");
}

static void a_trail_repeats_its_merges(void **state)
{
    sx_set_option(cx, "merge", "on");
    assert_int_equal(sx_explore(cx, matches_real_calls, *state), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->paths, 256);
    assert_true(merges() > 0);
}

static void packs_as_real_calls_do(sx_path *path, void *user)
{
    const subjects *code = user;
    sx_expr x = sx_symbol(path, "x", SX_U32);
    sx_value result = sx_call(path, SX_U32, (sx_function)code->packer, &(sx_value){.value = x}, 1);
    for (uint32_t one = 0; one < 1024; one += 7)
        sx_assert(path,
                  sx_or(sx_ne(x, sx_lit(one)), sx_eq(result.value, sx_lit(code->packer(one)))),
                  "as the processor has it");
}

static void writes_at_a_moving_position_are_merged(void **state)
{
    sx_set_option(cx, "merge", "on");
    assert_int_equal(sx_explore(cx, packs_as_real_calls_do, *state), SX_PROVED);
    assert_in_range(sx_get_report(cx)->paths, 1, 32);
}

typedef struct {
    const subjects *code;
    bool odd;
} flag_case;

static void expects_no_flag(sx_path *path, void *user)
{
    const flag_case *c = user;
    sx_function raise_flag = (sx_function)(c->odd ? c->code->flags_odd : c->code->flags_even);
    sx_call(path, SX_VOID, raise_flag, &(sx_value){.value = sx_symbol(path, "x", SX_U32)}, 1);
    sx_value flag = sx_call(path, SX_U32, (sx_function)c->code->read_flag, NULL, 0);
    sx_assert(path, sx_eq(flag.value, sx_lit(0)), "no flag");
}

static void a_write_by_one_side_lasts_until_the_next_call(void **state)
{
    sx_set_option(cx, "merge", "on");
    for (int odd = 0; odd < 2; odd++) {
        assert_int_equal(sx_explore(cx, expects_no_flag, &(flag_case){*state, odd}), SX_REFUTED);
        assert_int_equal(only_witness("assertion") & 1, odd);
    }
}

static void a_failed_allocation_is_an_error(void **state)
{
    const subjects *code = *state;
    uint32_t impossible = UINT32_MAX;
    for (long allowed = 0;; allowed += 1 + allowed / 16) {
        sx_reset(cx);
        fail_allocation_after(allowed, false);
        sx_verdict verdict = sx_prove(cx, code->avoids, &impossible);
        bool failed = stop_failing_allocations();
        assert_int_equal(verdict, failed ? SX_INVALID : SX_PROVED);
        if (!failed)
            break;
        assert_int_equal(sx_error(cx), SX_ERROR_MEMORY);
    }
}

/* clang-format off */
#define AT_LEVEL(test, level) \
    {#test " at -" #level, test, open_context, close_context, (void *)&subjects_##level}
#define AT_BOTH_LEVELS(test) AT_LEVEL(test, O0), AT_LEVEL(test, O2)
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_BOTH_LEVELS(a_branch_on_each_bit_costs_few_paths),
        AT_BOTH_LEVELS(what_cannot_be_merged_forks),
        AT_BOTH_LEVELS(a_merged_value_is_never_pinned),
        AT_BOTH_LEVELS(a_merged_seed_is_still_known),
        AT_BOTH_LEVELS(each_side_keeps_its_blocks_of_the_stack),
        AT_BOTH_LEVELS(unwritten_memory_stays_unwritten),
        AT_BOTH_LEVELS(collecting_test_cases_turns_it_off),
        AT_BOTH_LEVELS(verdicts_are_those_of_brute_force),
        AT_BOTH_LEVELS(a_trail_repeats_its_merges),
        AT_BOTH_LEVELS(writes_at_a_moving_position_are_merged),
        AT_BOTH_LEVELS(a_write_by_one_side_lasts_until_the_next_call),
        AT_BOTH_LEVELS(a_failed_allocation_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
