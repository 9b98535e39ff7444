/* The stored test cases load with all their names, types and bytes. */
#include <string.h>
#include <unistd.h>

#include "common/scratch.h"
#include "report/input.h"
#include "support/vector.h"

static sx_input *load(const char *file)
{
    error_record error;
    sx_input *input = input_read(file, &error);
    if (!input)
        fail_msg("%s", error.message);
    return input;
}

static void expect_part(const sx_input *input, size_t index, const char *name, sx_type type,
                        const char *bytes, size_t size)
{
    input_part part = input_part_at(input, index);
    assert_string_equal(part.name, name);
    assert_int_equal(part.type, type);
    assert_int_equal(part.size, size);
    assert_memory_equal(part.bytes, bytes, size);
}

/* What is written today must also be what an earlier release reads. */
static void expect_same_when_saved(sx_input *input, const char *file)
{
    char stored[1024];
    size_t size, saved_size;
    const char *contents = file_contents(file, &size);
    assert_in_range(size, 1, sizeof stored);
    memcpy(stored, contents, size);
    const char *copy = strrchr(file, '/') + 1;
    assert_int_equal(sx_input_save(input, copy), SX_OK);
    assert_memory_equal(file_contents(copy, &saved_size), stored, size);
    assert_int_equal(saved_size, size);
    sx_input_free(input);
}

static void every_type_keeps_its_value(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        sx_type type;
        uint64_t value;
    } numbers[] = {
        {"u8", SX_U8, 0x81},
        {"i8", SX_I8, 0x81},
        {"u16", SX_U16, 0x8281},
        {"i16", SX_I16, 0x8281},
        {"u32", SX_U32, 0x84838281},
        {"i32", SX_I32, 0x84838281},
        {"u64", SX_U64, 0x8887868584838281},
        {"i64", SX_I64, 0x8887868584838281},
        {"u16be", SX_U16_BE, 0x8182},
        {"i16be", SX_I16_BE, 0x8182},
        {"u32be", SX_U32_BE, 0x81828384},
        {"i32be", SX_I32_BE, 0x81828384},
        {"u64be", SX_U64_BE, 0x8182838485868788},
        {"i64be", SX_I64_BE, 0x8182838485868788},
    };
    sx_input *input = load(SAMPLES "/inputs/typed.ktest");
    size_t at = 0;
    for (; at < COUNT_OF(numbers); at++) {
        assert_string_equal(input_part_at(input, at).name, numbers[at].name);
        assert_int_equal(input_part_at(input, at).type, numbers[at].type);
        assert_int_equal(sx_input_value(input, numbers[at].name), numbers[at].value);
    }
    expect_part(input, at++, "caf\u00e9", SX_VOID, "a\0b", 3);
    expect_part(input, at++, "caf\u00e9#2", SX_VOID, "", 0);
    assert_int_equal(input_part_count(input), at);
    assert_false(input_is_loose(input));
    expect_same_when_saved(input, SAMPLES "/inputs/typed.ktest");
}

static void a_seeds_input_stays_loose(void **state)
{
    (void)state;
    sx_input *input = load(SAMPLES "/inputs/loose.ktest");
    assert_true(input_is_loose(input) && input_part_count(input) == 2);
    expect_part(input, 0, "n", SX_U8, "\7", 1);
    expect_part(input, 1, "", SX_VOID, "rest", 4);
    expect_same_when_saved(input, SAMPLES "/inputs/loose.ktest");
}

static void raw_bytes_stay_raw(void **state)
{
    (void)state;
    sx_input *input = load(SAMPLES "/inputs/raw.bin");
    assert_int_equal(input_part_count(input), 1);
    expect_part(input, 0, "", SX_VOID, "KTEST\0\r\n\xff", 9);
    expect_same_when_saved(input, SAMPLES "/inputs/raw.bin");
}

static void an_unknown_tag_is_bytes_and_a_newer_version_is_refused(void **state)
{
    (void)state;
    static char file[] = "KTEST\0\0\0\3\0\0\0\2\0\0\0\15symexe:q32,u8\0\0\0\4more\0\0\0\0\0\0\0\0"
                         "\0\0\0\2\0\0\0\1x\0\0\0\4abcd\0\0\0\1y\0\0\0\1z";
    put_file("later.ktest", file, sizeof file - 1);
    sx_input *input = load("later.ktest");
    expect_part(input, 0, "x", SX_VOID, "abcd", 4);
    expect_part(input, 1, "y", SX_U8, "z", 1);
    sx_input_free(input);

    error_record error;
    file[8] = 4;
    put_file("later.ktest", file, sizeof file - 1);
    assert_null(input_read("later.ktest", &error));
    assert_non_null(strstr(error.message, "needs a newer libsymexe"));
}

static void too_many_objects_are_refused(void **state)
{
    (void)state;
    static const char header[] = "KTEST\0\0\0\1\0\0\0\0\0\x40\0\1";
    put_file("many.ktest", header, sizeof header - 1);
    assert_int_equal(truncate("many.ktest", (off_t)sizeof header - 1 + 8 * (off_t)0x400001), 0);
    error_record error;
    assert_null(input_read("many.ktest", &error));
    assert_non_null(strstr(error.message, "more objects than the limit of 4194304"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_type_keeps_its_value),
        scratch_test(a_seeds_input_stays_loose),
        scratch_test(raw_bytes_stay_raw),
        scratch_test(an_unknown_tag_is_bytes_and_a_newer_version_is_refused),
        scratch_test(too_many_objects_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
