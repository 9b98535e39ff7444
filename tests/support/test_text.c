/* Writers, UTF-8 and escapes. */
#include "support/text.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "common/unit.h"
#include "support/hash.h"

static void a_buffer_is_cut_as_by_snprintf(void **state)
{
    (void)state;
    for (size_t size = 0; size < 12; size++) {
        char got[12] = "???????????", expected[12] = "???????????";
        writer w = writer_to_buffer(got, size);
        write_text(&w, "four");
        write_format(&w, "%d", 1234);
        assert_int_equal(w.length, snprintf(expected, size, "four%d", 1234));
        assert_memory_equal(got, expected, sizeof got);
    }
}

static void a_formatted_piece_may_be_long(void **state)
{
    (void)state;
    char got[600];
    writer w = writer_to_buffer(got, sizeof got);
    write_format(&w, "%500s", "name");
    assert_string_equal(got + 496, "name");
    write_format(&w, "%500s", "name");
    assert_int_equal(w.length, 1000);
    assert_int_equal(strlen(got), sizeof got - 1);
}

/* Surrogates too, which the C library would refuse. */
static size_t utf8_encode(uint32_t code, char *bytes)
{
    static const unsigned char leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(leads[length] | code);
    return length;
}

static void every_character_survives_encoding(void **state)
{
    (void)state;
    for (uint32_t code = 0; code <= 0x10ffff; code++) {
        char bytes[5] = "";
        size_t length = utf8_encode(code, bytes);
        character c = character_at(bytes);
        bool surrogate = code >= 0xd800 && code <= 0xdfff;
        assert_true(surrogate ? !c.valid : c.valid && c.code == code && c.length == length);
    }
}

static void decoding_agrees_with_the_c_library(void **state)
{
    (void)state;
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        skip_case();
    uint64_t random = 1;
    for (int i = 0; i < 200000; i++) {
        char bytes[5] = "";
        for (size_t at = 0; at < 4; at++)
            bytes[at] = (char)(0x70 + random_next(&random) % 0x90);
        wchar_t wide;
        size_t length = mbrtowc(&wide, bytes, 4, &(mbstate_t){0});
        character c = character_at(bytes);
        assert_int_equal(c.valid, length <= 4 && wide <= 0x10ffff);
        assert_true(!c.valid || (c.code == (uint32_t)wide && c.length == length));
    }
}

static void control_characters_are_escaped(void **state)
{
    (void)state;
    assert_string_equal(excerpt_of("a\x1b[2J\r\n\t\x7f").text, "a\\x1b[2J\\x0d\\n\\t\\x7f");
    assert_string_equal(excerpt_of("\xc2\x9b \x9b \xe2\x80\xa8").text, "\\u009b \\x9b \\u2028");
    assert_string_equal(excerpt_of("caf\xc3\xa9").text, "caf\xc3\xa9");
}

static void a_long_excerpt_is_cut_between_characters(void **state)
{
    (void)state;
    for (size_t shift = 0; shift < 3; shift++) {
        char text[2 * EXCERPT_BYTES] = "aa";
        for (size_t at = shift; at < EXCERPT_BYTES + 10;)
            at += utf8_encode(0x20ac, text + at);
        excerpt cut = excerpt_of(text);
        assert_string_equal(cut.text + strlen(cut.text) - 6, "\xe2\x82\xac...");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_is_cut_as_by_snprintf),
        cmocka_unit_test(a_formatted_piece_may_be_long),
        cmocka_unit_test(every_character_survives_encoding),
        cmocka_unit_test(decoding_agrees_with_the_c_library),
        cmocka_unit_test(control_characters_are_escaped),
        cmocka_unit_test(a_long_excerpt_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
