/* The stored options file sets every option to what it says. */
#include "common/unit.h"
#include "support/options.h"

static void every_setting_takes_effect(void **state)
{
    (void)state;
    const uint64_t millisecond = 1000000;
    options o;
    error_record error = {.message = ""};
    options_init(&o);
    options_load(&o, SAMPLES "/all.options", &error);
    assert_string_equal(error.message, "");

    assert_true(o.search == SEARCH_BEST_FIRST && o.seed == 16 && o.jobs == 2 && o.split == 16);
    assert_true(o.max_paths == 10000 && o.max_depth == UNLIMITED && o.max_steps == 1000);
    assert_true(o.max_time == 90000 * millisecond && o.max_memory == 1 << 29 && o.max_faults == 3);
    assert_true(o.solver_timeout == 200 * millisecond && o.solver_backend == BACKEND_Z3);
    assert_int_equal(o.solver_stages, STAGE_ALL & ~STAGE_CACHE & ~STAGE_MUTATE);
    assert_true(o.flip_time == 2000 * millisecond && o.flip_timeout == millisecond / 4);
    assert_true(o.confirm == CONFIRM_NATIVE && o.log == LOG_PATHS && o.out_format == FORMAT_RAW);
    assert_true(o.coverage && o.merge == MERGE_OFF && o.strict && o.alloc_may_fail);
    assert_string_equal(o.solver_cache, "off");
    assert_string_equal(o.out, "results #1");
    assert_string_equal(o.allow_calls, "getuid,atoi:i32(str)");
    assert_string_equal(o.shard, "split/shards/0001.shard");
    assert_string_equal(o.resume, "earlier run");
    assert_string_equal(o.label, "nightly build");
    for (fault_kind kind = FAULT_OUT_OF_BOUNDS_READ; kind <= FAULT_UNINITIALIZED; kind++)
        assert_int_equal(o.check[kind], kind <= FAULT_DIVISION_OVERFLOW ? CHECK_OFF
                                        : kind <= FAULT_OVERSIZED_SHIFT ? CHECK_FORK
                                                                        : CHECK_FAULT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_setting_takes_effect)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
