/* Inputs, and their raw and .ktest files. */
#include <errno.h>
#include <unistd.h>

#include "common/expect.h"
#include "common/failing_malloc.h"
#include "common/scratch.h"
#include "report/ktest.h"
#include "support/hash.h"

#define BYTES(text) (const uint8_t *)(text), sizeof(text) - 1
#define DECODE(text) ktest_decode(text, sizeof(text) - 1, "some.ktest", &error)

static error_record error;

static const input_part sample_parts[] = {
    {"x", SX_I32, BYTES("\0\0\0\x80")}, {"port", SX_U16_BE, BYTES("\x1f\x90")},
    {"x#2", SX_U8, BYTES("\7")},        {"key", SX_VOID, BYTES("123456789")},
    {"", SX_VOID, BYTES("rest")},
};

/* Written out by hand from KLEE's layout. */
static const char sample_ktest[] = "KTEST\0\0\0\3"
                                   "\0\0\0\1\0\0\0\x1dsymexe:i32,u16be,u8,bytes,raw"
                                   "\0\0\0\0\0\0\0\0"
                                   "\0\0\0\5"
                                   "\0\0\0\1x\0\0\0\4\0\0\0\x80"
                                   "\0\0\0\4port\0\0\0\2\x1f\x90"
                                   "\0\0\0\1x\0\0\0\1\7"
                                   "\0\0\0\3key\0\0\0\011123456789"
                                   "\0\0\0\4data\0\0\0\4rest";

static sx_input *sample(void) { return input_new(sample_parts, COUNT_OF(sample_parts)); }

/* Frees the input. */
static void assert_parts(sx_input *input, const input_part *parts, size_t count)
{
    assert_non_null(input);
    assert_int_equal(input_part_count(input), count);
    for (size_t i = 0; i < count; i++) {
        input_part part = input_part_at(input, i);
        assert_string_equal(part.name, parts[i].name);
        assert_int_equal(sx_input_type(input, i), parts[i].type);
        assert_int_equal(part.size, parts[i].size);
        assert_memory_equal(part.bytes, parts[i].bytes, part.size);
    }
    sx_input_free(input);
}

static void parts_are_found_by_name_and_place(void **state)
{
    (void)state;
    sx_input *original = sample(), *input = sx_input_copy(original);
    sx_input_free(original);
    size_t size;
    const uint8_t *bytes = sx_input_bytes(input, &size);
    assert_int_equal(size, 20);
    assert_memory_equal(bytes, "\0\0\0\x80\x1f\x90\007123456789rest", size);
    assert_int_equal(sx_input_value(input, "x"), 0x80000000);
    assert_int_equal(sx_input_value(input, "port"), 8080);
    assert_int_equal(sx_input_value(input, "key"), 0x3837363534333231);
    assert_int_equal(sx_input_value(input, "absent"), 0);
    assert_true(sx_input_find(input, "x#2", &size) == bytes + 6 && size == 1);
    assert_true(!sx_input_find(input, "absent", &size) && size == 0);
    assert_null(sx_input_find(input, NULL, NULL));
    assert_string_equal(sx_input_at(input, 4, &bytes, NULL), "");
    assert_memory_equal(bytes, "rest", 4);
    assert_null(sx_input_at(input, 5, NULL, NULL));
    assert_true(sx_input_type(input, 5) == SX_VOID && sx_input_type(NULL, 0) == SX_VOID);
    sx_input_free(input);
}

static void a_null_input_is_empty(void **state)
{
    (void)state;
    size_t size = 1;
    assert_true(sx_input_bytes(NULL, &size) && size == 0);
    assert_true(!sx_input_find(NULL, "", NULL) && !sx_input_at(NULL, 0, NULL, NULL));
    assert_true(!sx_input_copy(NULL) && !sx_input_value(NULL, "x"));
    assert_int_equal(sx_input_save(NULL, NULL), SX_ERROR_ARGUMENT);
    assert_int_equal(sx_input_save(NULL, "empty.ktest"), SX_OK);
    assert_parts(input_read("empty.ktest", &error), NULL, 0);
}

static void sizes_that_overflow_are_refused(void **state)
{
    (void)state;
    input_part half = {"a", SX_VOID, NULL, SIZE_MAX / 2 + 1};
    assert_null(input_new((input_part[]){half, half}, 2));
}

static void the_files_name_chooses_its_format(void **state)
{
    (void)state;
    sx_input *input = sample();
    size_t size;
    assert_int_equal(sx_input_save(input, "a.KTest"), SX_OK);
    assert_memory_equal(file_contents("a.KTest", &size), sample_ktest, sizeof sample_ktest);
    assert_int_equal(size, sizeof sample_ktest - 1);
    assert_parts(input_read("a.KTest", &error), sample_parts, COUNT_OF(sample_parts));

    assert_int_equal(sx_input_save(input, "a.ktest.bin"), SX_OK);
    input_part raw = {"", SX_VOID, sx_input_bytes(input, &size), 20};
    assert_parts(input_read("a.ktest.bin", &error), &raw, 1);

    assert_int_equal(sx_input_save(input, "absent/a.ktest"), SX_ERROR_IO);
    assert_int_equal(errno, ENOENT);
    sx_input_free(input);
}

static void looseness_survives_copies_and_files(void **state)
{
    (void)state;
    sx_input *input = sample();
    assert_false(input_is_loose(input));
    input_set_loose(input);
    sx_input *copy = sx_input_copy(input);
    assert_int_equal(sx_input_save(copy, "a.ktest"), SX_OK);
    sx_input *loaded = input_read("a.ktest", &error);
    assert_true(input_is_loose(loaded));
    assert_parts(loaded, sample_parts, COUNT_OF(sample_parts));
    sx_input_free(copy);
    sx_input_free(input);
}

#define ARGUMENTS "\0\0\0\2\0\0\0\4t.bc\0\0\0\2-v"
#define SYMBOLIC_ARGUMENTS "\0\0\0\1\0\0\0\4"
#define OBJECTS                                                                                    \
    "\0\0\0\4\0\0\0\1n\0\0\0\1\1\0\0\0\3n#2\0\0\0\1\2\0\0\0\1n\0\0\0\1\3\0\0\0\0\0\0\0\0"

static void klees_versions_are_read_and_repeats_numbered(void **state)
{
    (void)state;
    static const input_part parts[] = {{"n", SX_VOID, BYTES("\1")},
                                       {"n#2", SX_VOID, BYTES("\2")},
                                       {"n#3", SX_VOID, BYTES("\3")},
                                       {"unnamed", SX_VOID, BYTES("")}};
    assert_parts(DECODE("BOUT\n\0\0\0\1" ARGUMENTS OBJECTS), parts, 4);
    assert_parts(DECODE("KTEST\0\0\0\2" ARGUMENTS SYMBOLIC_ARGUMENTS OBJECTS), parts, 4);
    assert_parts(DECODE("KTEST\0\0\0\3\0\0\0\0" SYMBOLIC_ARGUMENTS OBJECTS), parts, 4);
}

static void any_distinct_names_survive(void **state)
{
    (void)state;
    const char *names[] = {"a", "a#1", "a#2", "a#3", "a#4", "a#2#2", "a#02", "#2", "a#0", "data"};
    uint64_t random = 1;
    heap h = {0};
    byte_vector encoded = {0};
    for (int round = 0; round < 3000; round++) {
        input_part parts[COUNT_OF(names)];
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            size_t pick = i + random_next(&random) % (COUNT_OF(names) - i);
            parts[i] = (input_part){names[pick], SX_U8, BYTES("v")};
            names[pick] = names[i];
            names[i] = parts[i].name;
        }
        size_t count = 1 + random_next(&random) % COUNT_OF(names);
        sx_input *input = input_new(parts, count);
        assert_true(ktest_encode(&h, input, &encoded));
        assert_parts(ktest_decode(encoded.items, encoded.count, "", &error), parts, count);
        sx_input_free(input);
    }
    vector_free(&h, &encoded);
}

static void assert_damaged(sx_input *input, const char *cause)
{
    assert_null(input);
    assert_int_equal(error.status, SX_ERROR_FORMAT);
    assert_contains(error.message, "some.ktest");
    assert_contains(error.message, cause);
}

static void damage_is_named(void **state)
{
    (void)state;
    assert_damaged(DECODE("PK\3\4 an archive"), "does not start with KTEST");
    assert_damaged(DECODE("KTEST\0\0\0\4" ARGUMENTS SYMBOLIC_ARGUMENTS OBJECTS), "version");
    assert_damaged(DECODE("KTEST\0\0\0\3\xff\xff\xff\xff"), "arguments");
    assert_damaged(DECODE("KTEST\0\0\0\1" ARGUMENTS "\xff\xff\xff\xff"), "number of objects");
    assert_damaged(DECODE("KTEST\0\0\0\1" ARGUMENTS "\0\0\0\1\0\0\0\1n\xff\xff\xff\xff"), "bytes");
    assert_damaged(DECODE("KTEST\0\0\0\1" ARGUMENTS "\0\0\0\1\0\0\0\1\0\0\0\0\0"), "zero byte");
    assert_damaged(DECODE("KTEST\0\0\0\1" ARGUMENTS OBJECTS "\n"), "after its last object");
    for (size_t size = 0; size < sizeof sample_ktest - 1; size++)
        assert_damaged(ktest_decode(sample_ktest, size, "some.ktest", &error), "it ");

    put_text_file("some.ktest", "KTEST");
    assert_int_equal(truncate("some.ktest", (off_t)1 << 31), 0);
    fail_allocation_after(0, true);
    sx_input *huge = input_read("some.ktest", &error);
    assert_false(stop_failing_allocations());
    assert_damaged(huge, "too large");
}

static void changed_bytes_give_an_input_or_a_format_error(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int round = 0; round < 20000; round++) {
        char bytes[sizeof sample_ktest - 1];
        memcpy(bytes, sample_ktest, sizeof bytes);
        size_t at = random_next(&random) % sizeof bytes, size;
        bytes[at] = (char)(random_next(&random) % (round % 2 ? 16 : 256));
        sx_input *input = ktest_decode(bytes, sizeof bytes, "", &error);
        sx_input_bytes(input, &size);
        assert_true(input ? size < sizeof bytes : error.status == SX_ERROR_FORMAT);
        sx_input_free(input);
    }
}

static void a_lack_of_memory_is_an_error(void **state)
{
    (void)state;
    sx_input *input = sample();
    bool failed = true;
    for (long allowed = 0; failed; allowed++) {
        long live = live_allocations();
        fail_allocation_after(allowed, false);
        error.status = sx_input_save(input, "a.ktest");
        sx_input *loaded = error.status == SX_OK ? input_read("a.ktest", &error) : NULL;
        failed = stop_failing_allocations();
        assert_int_equal(error.status, failed ? SX_ERROR_MEMORY : SX_OK);
        assert_int_equal(!loaded, failed);
        sx_input_free(loaded);
        assert_int_equal(live_allocations(), live);
    }
    sx_input_free(input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_are_found_by_name_and_place),
        scratch_test(a_null_input_is_empty),
        cmocka_unit_test(sizes_that_overflow_are_refused),
        scratch_test(the_files_name_chooses_its_format),
        scratch_test(looseness_survives_copies_and_files),
        cmocka_unit_test(klees_versions_are_read_and_repeats_numbered),
        cmocka_unit_test(any_distinct_names_survive),
        scratch_test(damage_is_named),
        cmocka_unit_test(changed_bytes_give_an_input_or_a_format_error),
        scratch_test(a_lack_of_memory_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
