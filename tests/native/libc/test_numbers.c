/* From text to numbers. */
#include "suites.h"
#include "trial.h"

static void integers_take_one_path(void **state)
{
    (void)state;
    const char *const names[] = {"strtol",  "strtoll",  "strtoimax",
                                 "strtoul", "strtoull", "strtoumax"};
    const int bases[] = {0, 10, 16, 8, 2, 36};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AGREES(names[i], GIVES_WORD, {TEXT("?????"), SLOT, NUMBER(bases[i])},
               ALPHABET("00019xXfZ -+\0"), .most_paths = 1);
        AGREES(names[i], GIVES_WORD, {TEXT("?0??1"), NUMBER(0), NUMBER(i % 2 * 16)},
               ALPHABET("08x-g"), .most_paths = 1);
        assert_faults(OF(names[i], {BYTES("1?"), NUMBER(0), NUMBER(10)}, ALPHABET("1.")),
                      "out-of-bounds-read", "");
    }
    AGREES("strtol", GIVES_WORD, {TEXT("1?"), SLOT, RANGE(-1, 38)}, ALPHABET("0azA"));
    AGREES("strtol", GIVES_WORD, {BYTES("1?;"), SLOT, NUMBER(10)}, ALPHABET("\t/09:"));
    AGREES("atoi", GIVES_INT, {TEXT("???4294967296")}, ALPHABET("\n-1a\0"), .most_paths = 1);
    AGREES("atol", GIVES_WORD, {TEXT("???")}, ALPHABET("\n-09\0"), .most_paths = 1);
    AGREES("atoll", GIVES_WORD, {TEXT("???")}, ALPHABET(" +07x"), .most_paths = 1);
}

static void integers_are_clamped(void **state)
{
    (void)state;
    const char *const texts[] = {"?922337203685477580?",      "?1844674407370955161?",
                                 "?0x7fffffffffffffff?",      "?0x?000000000000000",
                                 "?0177777777777777777777??", "?99999999999999999999999?"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        AGREES("strtol", GIVES_WORD, {TEXT(texts[i]), SLOT, NUMBER(0)}, ALPHABET(" -56789"));
        AGREES("strtoul", GIVES_WORD, {TEXT(texts[i]), SLOT, NUMBER(0)}, ALPHABET(" -56789"));
    }
}

static void c23_adds_a_binary_prefix(void **state)
{
    (void)state;
    const char *const names[] = {"__isoc23_strtol",  "__isoc23_strtoll",  "__isoc23_strtoimax",
                                 "__isoc23_strtoul", "__isoc23_strtoull", "__isoc23_strtoumax"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AGREES(names[i], GIVES_WORD, {TEXT("???9223372036854775808"), SLOT, NUMBER(0)},
               ALPHABET("0x-1\0"), .oracle = i < 3 ? "strtol" : "strtoul");
        assert_results(OF(names[i], {TEXT("0?1?12"), NUMBER(0), NUMBER(i % 2 * 2)}, ALPHABET("bB")),
                       1, 1, NULL);
        assert_results(OF(names[i], {TEXT("0b1?12"), NUMBER(0), NUMBER(i % 2 * 2)}, ALPHABET("01")),
                       5, 7, NULL);
    }
}

static void floats_are_exact_on_constants(void **state)
{
    (void)state;
    const char *const texts[] = {"",          " \t-0",      "3.14159265358979323846264",
                                 "1e400",     "1e-400",     "4.9e-324",
                                 "1e39",      ".e1",        "5.e+",
                                 "0x1.8P-2z", "0x",         "0x.p1",
                                 "0X.8",      "infinit",    "-INFINITY!",
                                 "in",        "nan(0x12)",  "NaN(",
                                 "nan(a_)",   "+.5e-0003x", "00012",
                                 "--1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        AGREES("strtod", GIVES_WORD, {TEXT(texts[i]), SLOT}, THROUGH(bits_of_double));
        AGREES("strtof", GIVES_INT, {TEXT(texts[i]), SLOT}, THROUGH(bits_of_double));
        AGREES("strtod", GIVES_WORD, {TEXT(texts[i]), SLOT}, THROUGH(exceptions_of));
    }
}

static void few_symbolic_digits_are_enumerated(void **state)
{
    (void)state;
    AGREES("strtod", GIVES_WORD, {TEXT("???"), SLOT}, THROUGH(bits_of_double), ALPHABET("07.e-"));
    AGREES("strtod", GIVES_WORD, {TEXT("0?1?2"), SLOT}, THROUGH(bits_of_double),
           ALPHABET("xXpPEa.\0"));
    AGREES("strtof", GIVES_INT, {TEXT("???"), SLOT}, THROUGH(bits_of_double), ALPHABET("iNfa "));
    AGREES("atof", GIVES_WORD, {TEXT("??????")}, THROUGH(bits_of_double), ALPHABET("09"));
    assert_unknown(OF("strtod", {TEXT("1??????"), SLOT}, ALPHABET("0123456789")),
                   "too many symbolic digits");
    assert_faults(OF("strtod", {BYTES("1?"), SLOT}, ALPHABET("e;")), "out-of-bounds-read", "");
    assert_unknown(OF("strtod", {TEXT("0.1")}, THROUGH(rounding_upwards)), "rounding mode");
}

static void scanning_runs_in_glibc(void **state)
{
    (void)state;
    AGREES(
        "__isoc99_sscanf", GIVES_INT,
        {TEXT(" -12 ff word,2.5"), TEXT("%d%x %4[a-z],%lf"), ROOM(4), ROOM(4), ROOM(5), ROOM(8)});
    AGREES("sscanf", GIVES_INT, {TEXT("??:c"), TEXT("%hd:%c"), ROOM(2), ROOM(1)},
           ALPHABET("7-:\0"));
    assert_faults(OF("sscanf", {TEXT("abcd"), TEXT("%s"), ROOM(4)}), "out-of-bounds-write", "");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(integers_take_one_path),
    cmocka_unit_test(integers_are_clamped),
    cmocka_unit_test(c23_adds_a_binary_prefix),
    cmocka_unit_test(floats_are_exact_on_constants),
    cmocka_unit_test(few_symbolic_digits_are_enumerated),
    cmocka_unit_test(scanning_runs_in_glibc),
};

const suite numbers_suite = {tests, COUNT_OF(tests)};
