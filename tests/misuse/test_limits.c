/* Each limit of docs/limits.md that concerns the API, at it and just beyond. */
#include <pthread.h>
#include <stdlib.h>

#include "api/fixture.h"
#include "misuse/subjects.h"

#define GIBIBYTE ((size_t)1 << 30)

enum { MEBIBYTE = 1 << 20 };

/* Valid until the next call. */
static char *repeated(const char *start, const char *part, size_t times, const char *end)
{
    static char text[MEBIBYTE + 64];
    char *at = stpcpy(text, start);
    while (times--)
        at = stpcpy(at, part);
    stpcpy(at, end);
    return text;
}

static char *letters(size_t count) { return repeated("", "n", count, ""); }

static void a_value_has_512_bits(void **state)
{
    sx_context *cx = *state;
    sx_expr half = sx_const(cx, 256, 1), whole = sx_concat(half, half);
    assert_int_equal(sx_width(whole), 512);
    sx_concat(whole, sx_const(cx, 1, 1));
    assert_refused(cx, "sx_concat", "513 bits is not from 1 to 512");
    sx_zext(half, UINT32_MAX);
    assert_refused(cx, "sx_zext", "to 512");
}

static void use_name(sx_path *path, void *name)
{
    sx_alloc(path, name, sx_lit(1));
    sx_check(path, sx_trunc(sx_symbol(path, name, SX_U8), 1), name, NULL);
}

static void a_name_has_1023_bytes(void **state)
{
    sx_context *cx = *state;
    assert_int_equal(sx_explore(cx, use_name, letters(1023)), SX_REFUTED);
    assert_int_equal(witness_value(cx, letters(1023), letters(1023)), 0);

    const char *name = letters(1024);
    sx_path *path = sx_path_new(cx);
    sx_symbol(path, name, SX_U8);
    assert_refused(cx, "sx_symbol", "the name is longer than 1023 bytes");
    sx_alloc(path, name, sx_lit(1));
    assert_refused(cx, "sx_alloc", "the name is longer than 1023 bytes");
    sx_check(path, sx_lit(0), name, NULL);
    assert_refused(cx, "sx_check", "the kind is longer than 1023 bytes");
}

static void say_much(sx_path *path, void *text)
{
    sx_path_set_site(path, text, 1, 0);
    sx_assert(path, sx_lit(0), text);
}

static void a_message_is_kept_whole(void **state)
{
    assert_int_equal(sx_explore(*state, say_much, letters(MEBIBYTE)), SX_REFUTED);
    assert_int_equal(strlen(fault_of(*state, "assertion")->message), MEBIBYTE);
    assert_int_equal(strlen(fault_of(*state, "assertion")->file), MEBIBYTE);
}

static void fail_on_last_byte(sx_path *path, void *sizes)
{
    size_t first = ((size_t *)sizes)[0], second = ((size_t *)sizes)[1];
    sx_ptr bytes = sx_symbolic_bytes(path, "first", first);
    sx_symbolic_bytes(path, "second", second);
    sx_expr last = sx_load(path, sx_ptr_add(bytes, sx_lit((int64_t)first - 1)), SX_U8);
    sx_assert(path, sx_ne(last, sx_lit(9)), NULL);
}

static void fail_when_long(sx_path *path, void *user)
{
    (void)user;
    sx_ptr buffer = sx_symbolic_buffer(path, "buffer", 0, SIZE_MAX);
    sx_assert(path, sx_ule(sx_bounds_size(buffer.bounds), sx_lit(GIBIBYTE)), NULL);
}

static void a_test_case_has_a_gibibyte(void **state)
{
    sx_context *cx = *state;
    size_t size;
    set_options(cx, "confirm=off");
    assert_int_equal(sx_explore(cx, fail_on_last_byte, (size_t[]){GIBIBYTE, 0}), SX_REFUTED);
    const uint8_t *bytes = sx_input_bytes(fault_of(cx, "assertion")->input, &size);
    assert_true(size == GIBIBYTE && bytes[size - 1] == 9);

    sx_explore(cx, fail_on_last_byte, (size_t[]){GIBIBYTE, 1});
    assert_true(is_unknown(cx, "a test case would be above the limit of 1 GiB"));
    sx_explore(cx, fail_when_long, NULL);
    assert_true(is_unknown(cx, "a test case would be above the limit of 1 GiB"));
}

static void a_larger_size_is_refused_unread(void **state)
{
    static const size_t sizes[] = {GIBIBYTE + 1, SIZE_MAX};
    sx_context *cx = *state;
    sx_path *path = sx_path_new(cx);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        sx_symbolic_bytes(path, "bytes", sizes[i]);
        assert_refused(cx, "sx_symbolic_bytes", "above the limit of 1 GiB");
        sx_symbolic_buffer(path, "bytes", sizes[i], SIZE_MAX);
        assert_refused(cx, "sx_symbolic_buffer", "above the limit of 1 GiB");
        sx_make_symbolic(path, "bytes", (sx_ptr){0}, sizes[i]);
        assert_refused(cx, "sx_make_symbolic", "above the limit of 1 GiB");
        sx_alloc_copy(path, "bytes", "", sizes[i]);
        assert_refused(cx, "sx_alloc_copy", "above the limit of 1 GiB");
        assert_null(sx_input_from_bytes(cx, "", sizes[i]));
        assert_refused(cx, "sx_input_from_bytes", "above the limit of 1 GiB");
    }
}

static void use_largest_object(sx_path *path, void *user)
{
    (void)user;
    sx_expr size = sx_const(sx_path_context(path), 64, UINT64_MAX);
    sx_ptr object = sx_alloc(path, "object", size);
    sx_fill(path, object, sx_lit(7), size);
    sx_expr last = sx_load(path, sx_ptr_add(object, sx_sub(size, sx_lit(1))), SX_U8);
    sx_assert(path, sx_eq(last, sx_lit(7)), NULL);
}

static void take_address(sx_path *path, void *size)
{
    sx_ptr_to_int(path, sx_alloc(path, "object", sx_lit(*(int64_t *)size)));
}

static void an_object_has_any_size_but_an_address_only_up_to_512_gibibytes(void **state)
{
    assert_int_equal(sx_explore(*state, use_largest_object, NULL), SX_PROVED);
    assert_int_equal(sx_explore(*state, take_address, &(int64_t){INT64_C(1) << 39}), SX_PROVED);
    sx_explore(*state, take_address, &(int64_t){(INT64_C(1) << 39) + 1});
    assert_true(is_unknown(*state, "512 GiB"));
}

enum { LEVELS = 20000 };

static void nest_values(sx_path *path, void *user)
{
    (void)user;
    sx_expr x = sx_symbol(path, "x", SX_U16), either = sx_eq(x, sx_lit(0)), sum = x;
    for (int64_t i = 1; i < LEVELS; i++) {
        either = i % 2 ? sx_or(either, sx_eq(x, sx_lit(i))) : sx_and(either, sx_ne(x, sx_lit(i)));
        sum = sx_add(sx_udiv(sum, x), sx_lit(i));
    }
    assert_true(sx_expr_format(sum, NULL, 0) < MEBIBYTE);
    sx_example(path, sum);
    sx_assert(path, either, NULL);
}

static void nest_memory(sx_path *path, void *user)
{
    (void)user;
    sx_expr size = sx_lit(MEBIBYTE);
    sx_ptr latest = sx_symbolic_bytes(path, "bytes", MEBIBYTE);
    for (int i = 0; i < LEVELS; i++) {
        sx_ptr copy = sx_alloc(path, "copy", size);
        sx_copy(path, copy, latest, size);
        latest = copy;
    }
    for (int i = 0; i < LEVELS; i++)
        latest = sx_ptr_narrow(path, latest, sx_lit(MEBIBYTE - i));
    sx_assert(path, sx_ne(sx_load(path, latest, SX_U8), sx_lit(1)), NULL);
}

static void *explore_nested(void *cx)
{
    bool refuted = sx_explore(cx, nest_values, NULL) == SX_REFUTED &&
                   sx_explore(cx, nest_memory, NULL) == SX_REFUTED;
    sx_reset(cx);
    return refuted ? cx : NULL;
}

static void nesting_takes_no_stack(void **state)
{
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, MEBIBYTE / 4), 0);
    assert_int_equal(pthread_create(&thread, &attributes, explore_nested, *state), 0);
    pthread_join(thread, &result);
    pthread_attr_destroy(&attributes);
    assert_non_null(result);
}

static void expect_rejection(sx_context *cx, sx_status status, const char *cause)
{
    assert_int_not_equal(status, SX_OK);
    assert_true(contains(sx_error_message(cx), cause));
    assert_int_equal(sx_error(cx), SX_OK);
}

static void options_have_limits(void **state)
{
    sx_context *cx = *state;
    assert_int_equal(sx_set_option(cx, "label", letters(4095)), SX_OK);
    expect_rejection(cx, sx_set_option(cx, "label", letters(4096)), "4095");
    expect_rejection(cx, sx_set_option(cx, letters(MEBIBYTE), "1"), "unknown option");
    assert_int_equal(strlen(sx_get_option(cx, "label")), 4095);
    set_options(cx, repeated("seed=1", " ", MEBIBYTE - 6, ""));
    expect_rejection(cx, sx_set_options(cx, repeated("seed=2", " ", MEBIBYTE - 5, "")), "1 MiB");
    assert_string_equal(sx_get_option(cx, "seed"), "1");
    set_options(cx, "jobs=1024 split=1000000");
    expect_rejection(cx, sx_set_options(cx, "jobs=1025"), "1024");
    expect_rejection(cx, sx_set_options(cx, "split=1000001"), "1000000");
}

static void a_structure_has_1024_bytes(void **state)
{
    sx_context *cx = *state;
    static union {
        sx_callbacks callbacks;
        sx_test test;
        char bytes[1024];
    } later = {.bytes = ""};
    later.callbacks.size = sizeof later;
    assert_int_equal(sx_set_callbacks(cx, &later.callbacks), SX_OK);
    later.callbacks.size += sizeof(void *);
    expect_rejection(cx, sx_set_callbacks(cx, &later.callbacks), "size");

    later.test = (sx_test){sizeof later, "later", .body = use_largest_object};
    assert_int_equal(sx_run_test(cx, &later.test, NULL), SX_TEST_PASSED);
    later.bytes[sizeof later - 1] = 1;
    assert_int_equal(sx_run_test(cx, &later.test, NULL), SX_TEST_FAILED);
    assert_refused(cx, "sx_run_test", "a field that this version does not know");
    later.test.size += sizeof(void *);
    assert_int_equal(sx_run_test(cx, &later.test, NULL), SX_TEST_FAILED);
    assert_refused(cx, "sx_run_test", "size");
}

static sx_context *with_engine(void **state)
{
    if (!sx_has_native_engine())
        skip_case();
    return *state;
}

static void pass_arguments(sx_path *path, void *count)
{
    const sx_value arguments[17] = {0};
    sx_call(path, SX_VOID, (sx_function)larger_of, arguments, *(size_t *)count);
}

static void a_call_has_16_arguments(void **state)
{
    sx_context *cx = with_engine(state);
    assert_int_equal(sx_explore(cx, pass_arguments, &(size_t){16}), SX_PROVED);
    sx_explore(cx, pass_arguments, &(size_t){17});
    assert_refused(cx, "sx_call", "more than 16 arguments");
    sx_type types[17];
    for (size_t i = 0; i < COUNT_OF(types); i++)
        types[i] = SX_U8;
    assert_int_equal(sx_set_model(cx, (sx_function)larger_of, types, 16, NULL, NULL), SX_OK);
    expect_rejection(cx, sx_set_model(cx, (sx_function)larger_of, types, 17, NULL, NULL), "16");
}

static sx_verdict compare_by(sx_context *cx, const char *signature)
{
    return sx_equivalent(cx, signature, (sx_function)smaller_of, (sx_function)smaller_of);
}

static void a_signature_has_limits(void **state)
{
    sx_context *cx = with_engine(state);
    assert_int_equal(compare_by(cx, repeated("u64(u64", ", u64", 15, ")")), SX_PROVED);
    compare_by(cx, repeated("u64(u64", ", u64", 16, ")"));
    assert_refused(cx, "sx_equivalent", "16");
    assert_int_equal(compare_by(cx, repeated("u64(u64, u64 ", "n", 63, ")")), SX_PROVED);
    compare_by(cx, repeated("u64(u64, u64 ", "n", 64, ")"));
    assert_refused(cx, "sx_equivalent", "63");
    assert_int_equal(compare_by(cx, "u64(u64, u64, in[4096])"), SX_PROVED);
    compare_by(cx, "u64(u64, u64, in[4097])");
    assert_refused(cx, "sx_equivalent", "4096");
    compare_by(cx, repeated("u64", "(", MEBIBYTE, ""));
    assert_refused(cx, "sx_equivalent", "column 5");
}

static void compiled_code_has_limits(void **state)
{
    sx_context *cx = with_engine(state);
    assert_int_equal(sx_prove(cx, ask_by_name, letters(1023)), SX_PROVED);
    sx_prove(cx, ask_by_name, letters(1024));
    assert_true(is_unknown(cx, "longer than 1023 bytes"));

    assert_int_equal(sx_prove(cx, ask_for_bytes, &(size_t){GIBIBYTE}), SX_PROVED);
    sx_prove(cx, ask_for_bytes, &(size_t){GIBIBYTE + 1});
    assert_true(is_unknown(cx, "above the limit of 1 GiB"));

    assert_int_equal(sx_explore_target(cx, parse_header, 3, GIBIBYTE), SX_PROVED);
    sx_explore_target(cx, parse_header, 3, GIBIBYTE + 1);
    assert_refused(cx, "sx_explore_target", "above the limit of 1 GiB");
}

static void compiled_code_has_a_stack_of_8_megabytes(void **state)
{
    sx_context *cx = with_engine(state);
    set_options(cx, "confirm=off");
    assert_int_equal(sx_prove(cx, recurse, &(size_t){7}), SX_PROVED);
    assert_int_equal(sx_prove(cx, recurse, &(size_t){8}), SX_REFUTED);
    assert_true(contains(fault_of(cx, "stack-overflow")->message, "8-megabyte"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(a_value_has_512_bits),
        api_test(a_name_has_1023_bytes),
        api_test(a_message_is_kept_whole),
        api_test(a_test_case_has_a_gibibyte),
        api_test(a_larger_size_is_refused_unread),
        api_test(an_object_has_any_size_but_an_address_only_up_to_512_gibibytes),
        api_test(nesting_takes_no_stack),
        api_test(options_have_limits),
        api_test(a_structure_has_1024_bytes),
        api_test(a_call_has_16_arguments),
        api_test(a_signature_has_limits),
        api_test(compiled_code_has_limits),
        api_test(compiled_code_has_a_stack_of_8_megabytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
