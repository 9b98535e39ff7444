/* What the engine says of faults, leaks and bounds, and how it treats its host. */
#include <dlfcn.h>
#include <string.h>

#include <symexe/symexe.h>

#include "common/failing_malloc.h"
#include "common/unit.h"
#include "explore.h"

typedef struct {
    void *module;
    sx_context *cx;
} fixture;

static int open_fixture(void **state)
{
    static fixture f;
    f = (fixture){dlopen(FIXTURE, RTLD_LAZY), sx_context_new()};
    *state = &f;
    return !f.module || !f.cx;
}

static int close_fixture(void **state)
{
    fixture *f = *state;
    sx_context_free(f->cx);
    return dlclose(f->module);
}

static const sx_report *explore(fixture *f, const char *name, size_t size,
                                const model_entry *models)
{
    return explore_function(f->cx, (buffer_function *)dlsym(f->module, name), size, models);
}

static const sx_fault *only_fault(const sx_report *report, const char *kind)
{
    assert_int_equal(report->fault_count, 1);
    assert_string_equal(report->faults[0]->kind, kind);
    assert_true(report->faults[0]->confirmed);
    return report->faults[0];
}

static void a_tail_call_to_a_model_keeps_its_caller(void **state)
{
    const sx_fault *fault = only_fault(explore(*state, "free_twice", 1, NULL), "double-free");
    assert_int_equal(fault->frame_count, 2);
    assert_string_equal(fault->frames[0]->function, "tail_call_to_free");
    assert_string_equal(fault->frames[1]->function, "free_twice");
    assert_non_null(strstr(fault->message, "allocated at reports.c:"));
}

static void replacements_are_left_out_of_call_stacks(void **state)
{
    const sx_fault *fault = only_fault(explore(*state, "sort_badly", 2, NULL), "division-by-zero");
    assert_int_equal(fault->frame_count, 2);
    assert_string_equal(fault->frames[0]->function, "compare_badly");
    assert_string_equal(fault->frames[1]->function, "sort_badly");
}

static void only_blocks_out_of_reach_leak(void **state)
{
    fixture *f = *state;
    assert_int_equal(explore(f, "keep_a_list", 1, NULL)->verdict, SX_PROVED);
    sx_set_option(f->cx, "check.leak", "fault");
    const sx_fault *fault = only_fault(explore(f, "keep_a_list", 1, NULL), "leak");
    size_t size;
    assert_int_equal(sx_input_find(fault->input, "data", &size)[0], 5);
    assert_string_equal(fault->function, "keep_a_list");
}

static void partial_bounds_are_assumed_unless_strict(void **state)
{
    fixture *f = *state;
    const sx_report *report = explore(f, "index_the_stack", 1, NULL);
    assert_int_equal(report->verdict, SX_PROVED);
    assert_non_null(strstr(report->assumptions[0], "libreports.so is a plain build"));
    assert_non_null(strstr(report->assumptions[1], "stack bounds are partial"));
    assert_int_equal(*(int *)dlsym(f->module, "shared_cells"), 0);
    sx_set_option(f->cx, "strict", "on");
    assert_int_equal(explore(f, "index_the_stack", 1, NULL)->verdict, SX_UNKNOWN);
}

static void what_is_assumed_of_heap_addresses_is_listed(void **state)
{
    const sx_report *report = explore(*state, "compare_two_blocks", 1, NULL);
    assert_int_equal(report->verdict, SX_PROVED);
    assert_int_equal(report->assumption_count, 3);
    size_t listed = 0;
    for (size_t i = 0; i < report->assumption_count; i++)
        listed += strstr(report->assumptions[i], "the order of heap addresses") != NULL;
    assert_int_equal(listed, 1);
}

static void an_overrun_is_told_in_terms_of_its_variable(void **state)
{
    const sx_fault *fault =
        only_fault(explore(*state, "overrun_a_global", 1, NULL), "out-of-bounds-read");
    assert_string_equal(fault->message,
                        "4-byte read at offset 8 of the 8-byte object shared_cells");
}

static void read_sensor(machine *m)
{
    machine_set_result(m, value_zext(m->pool, machine_outside_value(m, "sensor", SX_U8), 64));
}

static void a_model_stands_in_for_an_undefined_function(void **state)
{
    static const model_entry models[] = {{"read_sensor", read_sensor, NULL}, {0}};
    const sx_fault *fault = only_fault(explore(*state, "trust_the_sensor", 1, models), "abort");
    size_t size;
    assert_int_equal(sx_input_find(fault->input, "sensor", &size)[0], 77);
}

static void call_twice(sx_path *handle, void *module)
{
    int *cells = dlsym(module, "shared_cells");
    sx_function add = (sx_function)dlsym(module, "add_to_first_cell");
    sx_value amount = {.value = sx_symbol(handle, "amount", SX_U32)};
    cells[0] = cells[1] = 0;
    sx_call(handle, SX_U32, add, &amount, 1);
    cells[0] = 1000;
    cells[1] = 1;
    sx_expr sum = sx_call(handle, SX_U32, add, &amount, 1).value;
    sx_expr twice = sx_add(amount.value, amount.value);
    sx_assert(handle, sx_eq(sx_sub(sum, twice), sx_const(sx_path_context(handle), 32, 1)), NULL);
}

static void later_calls_see_the_host_where_the_path_has_not_written(void **state)
{
    fixture *f = *state;
    assert_int_equal(sx_explore(f->cx, call_twice, f->module), SX_PROVED);
}

static void running_out_of_memory_is_an_error_and_no_leak(void **state)
{
    fixture *f = *state;
    bool failed = true;
    for (long allowed = 0; failed; allowed += 1 + allowed / 16) {
        long before = live_allocations();
        fixture own = {f->module, sx_context_new()};
        fail_allocation_after(allowed, allowed % 2);
        sx_verdict verdict = explore(&own, "free_twice", 1, NULL)->verdict;
        failed = stop_failing_allocations();
        assert_true(verdict == SX_REFUTED || (failed && verdict == SX_INVALID));
        sx_context_free(own.cx);
        assert_int_equal(live_allocations(), before);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_fixture, close_fixture)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_tail_call_to_a_model_keeps_its_caller),
        TEST(replacements_are_left_out_of_call_stacks),
        TEST(an_overrun_is_told_in_terms_of_its_variable),
        TEST(only_blocks_out_of_reach_leak),
        TEST(partial_bounds_are_assumed_unless_strict),
        TEST(what_is_assumed_of_heap_addresses_is_listed),
        TEST(a_model_stands_in_for_an_undefined_function),
        TEST(later_calls_see_the_host_where_the_path_has_not_written),
        TEST(running_out_of_memory_is_an_error_and_no_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
