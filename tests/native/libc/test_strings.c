/* The functions of string.h, wchar.h and ctype.h. */
#include "suites.h"
#include "trial.h"

#define READS_TOO_FAR(...) assert_faults(OF(__VA_ARGS__), "out-of-bounds-read", "")
#define WRITES_TOO_FAR(...) assert_faults(OF(__VA_ARGS__), "out-of-bounds-write", "")
#define UNFORKED(...) AGREES(__VA_ARGS__, .most_paths = 1)

static void blocks_are_copied_and_filled(void **state)
{
    (void)state;
    const char *const copies[] = {"memcpy", "memmove", "mempcpy"};
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        UNFORKED(copies[i], GIVES_WORD, {ROOM(6), BYTES("?x?y?z"), RANGE(0, 6)});
        READS_TOO_FAR(copies[i], {ROOM(6), BYTES("abc"), RANGE(0, 4)});
        WRITES_TOO_FAR(copies[i], {ROOM(3), BYTES("abcd"), RANGE(0, 4)});
    }
    UNFORKED("memset", GIVES_WORD, {ROOM(6), RANGE(254, 258), RANGE(0, 6)});
    UNFORKED("bzero", GIVES_NOTHING, {BYTES("abcdef"), RANGE(0, 6)});
    UNFORKED("explicit_bzero", GIVES_NOTHING, {BYTES("abcdef"), RANGE(0, 6)});
    AGREES("wmemset", GIVES_WORD, {WIDE_TEXT("abc"), ANY, RANGE(0, 4)});
    UNFORKED("memccpy", GIVES_WORD, {ROOM(4), BYTES("????"), NUMBER('a'), RANGE(0, 4)});
    UNFORKED("memccpy", GIVES_WORD, {ROOM(2), BYTES("?a"), NUMBER('a'), NUMBER(50)});
    WRITES_TOO_FAR("memset", {ROOM(6), NUMBER(0), RANGE(0, 7)});
    WRITES_TOO_FAR("wmemset", {ROOM(7), NUMBER(0), RANGE(0, 2)});
    WRITES_TOO_FAR("memccpy", {ROOM(2), BYTES("??a"), NUMBER('a'), NUMBER(3)});
    UNFORKED("__asan_memcpy", GIVES_WORD, {ROOM(3), BYTES("???"), RANGE(0, 3)}, .oracle = "memcpy");
    UNFORKED("__asan_memmove", GIVES_WORD, {ROOM(3), BYTES("???"), RANGE(0, 3)},
             .oracle = "memmove");
    UNFORKED("__asan_memset", GIVES_WORD, {ROOM(3), ANY, RANGE(0, 3)}, .oracle = "memset");
}

static void strings_are_copied(void **state)
{
    (void)state;
    const char *const whole[] = {"strcpy", "stpcpy"}, *const padded[] = {"strncpy", "stpncpy"};
    for (size_t i = 0; i < 2; i++) {
        UNFORKED(whole[i], GIVES_WORD, {ROOM(6), TEXT("??x??")});
        WRITES_TOO_FAR(whole[i], {ROOM(2), TEXT("??")});
        READS_TOO_FAR(whole[i], {ROOM(9), BYTES("??")});
        UNFORKED(padded[i], GIVES_WORD, {ROOM(6), TEXT("???"), RANGE(0, 6)});
        UNFORKED(padded[i], GIVES_WORD, {ROOM(2), BYTES("??"), RANGE(0, 2)});
        WRITES_TOO_FAR(padded[i], {ROOM(4), TEXT("a"), RANGE(0, 5)});
    }
    UNFORKED("wcscpy", GIVES_WORD, {ROOM(16), WIDE_TEXT("???")});
    UNFORKED("wcpcpy", GIVES_WORD, {ROOM(12), WIDE_TEXT("??")});
    UNFORKED("wcsncpy", GIVES_WORD, {ROOM(16), WIDE_TEXT("??"), RANGE(0, 4)});
    UNFORKED("wcpncpy", GIVES_WORD, {ROOM(8), UNITS("??", 2, 4), RANGE(0, 2)});
    UNFORKED("wcscat", GIVES_WORD, {UNITS("?", 4, 4), WIDE_TEXT("??")});
    UNFORKED("wcsncat", GIVES_WORD, {UNITS("?", 4, 4), UNITS("??", 2, 4), RANGE(0, 2)});
    WRITES_TOO_FAR("wcsncpy", {ROOM(15), WIDE_TEXT("a"), RANGE(0, 4)});
    WRITES_TOO_FAR("wcscat", {UNITS("?", 3, 4), WIDE_TEXT("??")});
    UNFORKED("strcat", GIVES_WORD, {ROOMY("??", 6), TEXT("???")});
    UNFORKED("strncat", GIVES_WORD, {ROOMY("??", 5), BYTES("??"), RANGE(0, 2)});
    WRITES_TOO_FAR("strcat", {ROOMY("??", 5), TEXT("???")});
    WRITES_TOO_FAR("strncat", {ROOMY("??", 4), TEXT("???"), NUMBER(2)});
}

/* The object is large enough; only the size that the compiler told is too small. */
static void assert_fortified(const char *name, result_kind gives, given second, given third,
                             size_t needed)
{
    trial t = {CALL(name, gives, {ROOMY("?", 32), second, third})};
    given *size = &t.operands[third.kind ? 3 : 2];
    *size = (given)RANGE(needed, needed + 1);
    assert_agrees(&t);
    *size = (given)NUMBER(needed - 1);
    assert_faults(&t, "out-of-bounds-write", "_FORTIFY_SOURCE");
}

static void fortified_forms_check_the_size_they_are_told(void **state)
{
    (void)state;
    const given none = {0}, text = TEXT("???"), size = RANGE(0, 4), byte = RANGE(1, 2);
    const char *const sized[] = {"__memcpy_chk", "__memmove_chk", "__mempcpy_chk", "__strncpy_chk",
                                 "__stpncpy_chk"};
    for (size_t i = 0; i < COUNT_OF(sized); i++)
        assert_fortified(sized[i], GIVES_WORD, text, size, 4);
    assert_fortified("__memset_chk", GIVES_WORD, byte, size, 4);
    assert_fortified("__wmemset_chk", GIVES_WORD, byte, size, 4);
    assert_fortified("__explicit_bzero_chk", GIVES_NOTHING, size, none, 4);
    assert_fortified("__strcpy_chk", GIVES_WORD, text, none, 4);
    assert_fortified("__stpcpy_chk", GIVES_WORD, text, none, 4);
    assert_fortified("__strcat_chk", GIVES_WORD, text, none, 5);
    assert_fortified("__strncat_chk", GIVES_WORD, text, (given)RANGE(0, 2), 4);
}

static void comparisons_give_the_same_numbers(void **state)
{
    (void)state;
    UNFORKED("memcmp", GIVES_INT, {BYTES("a???"), BYTES("a?B?"), RANGE(0, 4)});
    UNFORKED("bcmp", GIVES_INT, {BYTES("??"), BYTES("??"), RANGE(0, 2)});
    UNFORKED("__memcmpeq", GIVES_WORD, {BYTES("??"), BYTES("??"), RANGE(0, 2)},
             THROUGH(is_zero_int), .oracle = "memcmp");
    UNFORKED("strcmp", GIVES_INT, {TEXT("???"), TEXT("??")});
    UNFORKED("strcmp", GIVES_INT,
             {TEXT("a long common start ????"), TEXT("a long common start aBa")});
    UNFORKED("strncmp", GIVES_INT, {BYTES("???"), TEXT("??"), RANGE(0, 3)});
    UNFORKED("wcscmp", GIVES_INT, {WIDE_TEXT("??"), WIDE_TEXT("??")}, THROUGH(sign_of_result));
    UNFORKED("wcsncmp", GIVES_INT, {WIDE_TEXT("??"), WIDE_TEXT("??"), RANGE(0, 4)},
             THROUGH(sign_of_result));
    UNFORKED("wmemcmp", GIVES_INT, {WIDE_TEXT("??"), WIDE_TEXT("??"), RANGE(0, 3)},
             THROUGH(sign_of_result));
    UNFORKED("strcasecmp", GIVES_INT, {TEXT("??"), TEXT("??")}, ALPHABET("aAZ[\0\xc9"));
    UNFORKED("strncasecmp", GIVES_INT, {BYTES("??"), BYTES("??"), RANGE(0, 2)}, ALPHABET("aA@\0"));
    UNFORKED("strcasecmp_l", GIVES_INT, {TEXT("??"), TEXT("A?")}, THROUGH(in_c_locale));
    UNFORKED("strncasecmp_l", GIVES_INT, {TEXT("??"), TEXT("A?"), NUMBER(2)}, THROUGH(in_c_locale));
    READS_TOO_FAR("memcmp", {BYTES("ab"), BYTES("xyz"), RANGE(0, 3)});
    READS_TOO_FAR("wmemcmp", {WIDE_TEXT("a"), WIDE_TEXT("xyz"), NUMBER(3)});
    READS_TOO_FAR("strcmp", {BYTES("??"), TEXT("aa")});
    READS_TOO_FAR("strncmp", {TEXT("aaa"), BYTES("??"), NUMBER(3)});
    assert_faults(OF("strcmp", {TEXT("a"), NUMBER(0)}), "null-dereference", "");
}

static void lengths_and_characters_are_found(void **state)
{
    (void)state;
    UNFORKED("strlen", GIVES_WORD, {TEXT("??some text??")});
    UNFORKED("wcslen", GIVES_WORD, {WIDE_TEXT("???")});
    UNFORKED("strnlen", GIVES_WORD, {BYTES("???"), RANGE(0, 3)});
    UNFORKED("wcsnlen", GIVES_WORD, {WIDE_TEXT("???"), RANGE(0, 6)});
    READS_TOO_FAR("strlen", {BYTES("???")});
    READS_TOO_FAR("strnlen", {BYTES("???"), RANGE(0, 4)});
    const char *const terminated[] = {"strchr", "index", "strchrnul", "strrchr", "rindex"};
    for (size_t i = 0; i < COUNT_OF(terminated); i++) {
        UNFORKED(terminated[i], GIVES_WORD, {TEXT("????"), RANGE(255, 258)},
                 ALPHABET("\0\1\2\xff"));
        READS_TOO_FAR(terminated[i], {BYTES("??"), NUMBER('a')});
    }
    UNFORKED("wcschr", GIVES_WORD, {WIDE_TEXT("???"), RANGE(-1, 1)}, ALPHABET("\0\1\xff"));
    UNFORKED("wcsrchr", GIVES_WORD, {WIDE_TEXT("???"), RANGE(-1, 1)}, ALPHABET("\0\1\xff"));
    UNFORKED("wmemchr", GIVES_WORD, {WIDE_TEXT("???"), NUMBER('a'), RANGE(0, 4)});
    UNFORKED("memchr", GIVES_WORD, {BYTES("???"), NUMBER('a'), RANGE(0, 3)});
    UNFORKED("memchr", GIVES_WORD, {BYTES("??a"), NUMBER('a'), NUMBER(100)});
    UNFORKED("memrchr", GIVES_WORD, {BYTES("???"), NUMBER('a'), RANGE(0, 3)});
    UNFORKED("rawmemchr", GIVES_WORD, {BYTES("???B"), NUMBER('B')});
    READS_TOO_FAR("memchr", {BYTES("??"), NUMBER('a'), NUMBER(3)});
    READS_TOO_FAR("memrchr", {BYTES("aa"), NUMBER('a'), NUMBER(3)});
}

static void scans_stop_at_the_edge_of_a_stack_array(void **state)
{
    (void)state;
    READS_TOO_FAR("strlen", {NUMBER(0)}, THROUGH(on_stack_array));
    READS_TOO_FAR("strchr", {NUMBER('x')}, THROUGH(on_stack_array));
    READS_TOO_FAR("strtol", {NUMBER(0)}, THROUGH(on_stack_array));
    READS_TOO_FAR("strtod", {NUMBER(0)}, THROUGH(on_stack_array));
    assert_proved(OF("strchr", {NUMBER('4')}, THROUGH(on_stack_array)));
}

static void substrings_and_sets_are_found(void **state)
{
    (void)state;
    UNFORKED("strstr", GIVES_WORD, {TEXT("a???Ba??"), TEXT("aaB")}, ALPHABET("aaB\0"));
    AGREES("strstr", GIVES_WORD, {TEXT("????"), TEXT("??")}, ALPHABET("ab\0"));
    AGREES("strcasestr", GIVES_WORD, {TEXT("????"), TEXT("a?")}, ALPHABET("aAb\0"));
    AGREES("memmem", GIVES_WORD, {BYTES("????"), RANGE(0, 4), BYTES("??"), RANGE(0, 2)},
           ALPHABET("a\0"));
    READS_TOO_FAR("strstr", {BYTES("??"), TEXT("a")});
    READS_TOO_FAR("memmem", {BYTES("ab"), NUMBER(3), BYTES("a"), NUMBER(1)});
    const char *const spans[] = {"strspn", "strcspn", "strpbrk"};
    for (size_t i = 0; i < COUNT_OF(spans); i++) {
        UNFORKED(spans[i], GIVES_WORD, {TEXT("???"), TEXT("??")});
        READS_TOO_FAR(spans[i], {BYTES("??"), TEXT("a")});
        READS_TOO_FAR(spans[i], {TEXT("a"), BYTES("aB")});
    }
}

static void tokens_are_cut(void **state)
{
    (void)state;
    AGREES("strtok", GIVES_WORD, {TEXT("????"), TEXT(",;")}, THROUGH(split_all), ALPHABET("a,\0"));
    AGREES("strtok_r", GIVES_WORD, {TEXT("?a;?"), TEXT(",?")}, THROUGH(split_all),
           ALPHABET("a,;\0"));
    AGREES("strsep", GIVES_WORD, {TEXT("????"), TEXT(",")}, THROUGH(separate_all),
           ALPHABET("a,\0"));
    assert_faults(OF("strtok", {NUMBER(0), TEXT(",")}), "null-dereference", "");
    READS_TOO_FAR("strtok", {BYTES("a?"), TEXT(",")});
}

static void characters_are_classified(void **state)
{
    (void)state;
    const char *const names[] = {"tolower", "toupper", "isalnum", "isalpha", "isblank",
                                 "iscntrl", "isdigit", "isgraph", "islower", "isprint",
                                 "ispunct", "isspace", "isupper", "isxdigit"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (int first = -128; first < 256; first += 128)
            UNFORKED(names[i], GIVES_INT, {RANGE(first, first + 127)});
        if (i < 2)
            UNFORKED(names[i], GIVES_INT, {ANY});
        else
            READS_TOO_FAR(names[i], {RANGE(255, 256)});
    }
    for (int first = -128; first < 256; first += 128)
        UNFORKED("__ctype_b_loc", GIVES_WORD, {RANGE(first, first + 127)}, THROUGH(through_tables));
}

static void errors_have_their_texts(void **state)
{
    (void)state;
    AGREES("strerror", GIVES_WORD, {ROOM(64), RANGE(38, 43)}, THROUGH(copy_of_result));
    AGREES("strerror", GIVES_WORD, {ROOM(64), NUMBER(-7)}, THROUGH(copy_of_result));
    assert_unknown(OF("strerror", {RANGE(1000, 1001)}), "pinned");
}

/* These have no model: glibc's code runs, and calls those that have. */
static void functions_built_on_models_work(void **state)
{
    (void)state;
    AGREES("wmemcpy", GIVES_WORD, {ROOM(12), WIDE_TEXT("??"), RANGE(0, 3)});
    AGREES("strcoll", GIVES_INT, {TEXT("??"), TEXT("??")});
    AGREES("basename", GIVES_WORD, {TEXT("???")}, ALPHABET("a/\0"));
    AGREES("__xpg_strerror_r", GIVES_INT, {NUMBER(2), ROOM(40), NUMBER(40)});
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(blocks_are_copied_and_filled),
    cmocka_unit_test(strings_are_copied),
    cmocka_unit_test(fortified_forms_check_the_size_they_are_told),
    cmocka_unit_test(comparisons_give_the_same_numbers),
    cmocka_unit_test(lengths_and_characters_are_found),
    cmocka_unit_test(scans_stop_at_the_edge_of_a_stack_array),
    cmocka_unit_test(substrings_and_sets_are_found),
    cmocka_unit_test(tokens_are_cut),
    cmocka_unit_test(characters_are_classified),
    cmocka_unit_test(errors_have_their_texts),
    cmocka_unit_test(functions_built_on_models_work),
};

const suite strings_suite = {tests, COUNT_OF(tests)};
