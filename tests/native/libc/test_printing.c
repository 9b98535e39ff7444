/* The printf family and the standard streams. */
#include <gnu/libc-version.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "suites.h"
#include "trial.h"

#define MIXED "%d %g %s %lx %+d %03u %Lf %g %g %.1e %g %g %g %a %G %c"
#define STREAM(stream) NUMBER((uintptr_t)(stream))
#define FORMATS(format, ...)                                                                       \
    AGREES("sprintf", GIVES_INT, {ROOM(48), TEXT(format), __VA_ARGS__}, .most_paths = 1)

static void integers_are_printed_without_forks(void **state)
{
    (void)state;
    const char *const formats[] = {"%d",       "%u|",  "%lx",   "%#X",   "%#o",    "%lld",
                                   "%zu",      "%hhd", "%hu",   "%+7i|", "% d",    "%-+9d|",
                                   "%012ld",   "%.0d", "%#.0o", "%8.5d", "%08.3x", "%#010x",
                                   "%-06hhu|", "%'jd", "%c|",   "%-3c|", "%%%3c"};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        FORMATS(formats[i], ANY);
    FORMATS("%*.*d|", RANGE(-5, 5), RANGE(-1, 4), RANGE(-11, 11));
    FORMATS("%0*x|", RANGE(-5, 5), RANGE(0, 17));
    FORMATS("%hhu.%hhu.%hhu.%hhu.%hhu", ANY, ANY, RANGE(0, 200), RANGE(5, 15), RANGE(99, 100));
    FORMATS("%d%n%hhn", RANGE(8, 11), ROOM(4), ROOM(1));
    AGREES("sprintf", GIVES_INT, {ROOM(48), TEXT("%p %+9p"), RANGE(0, 17), RANGE(0, 1)});
}

static bool glibc_is_at_least(long minor)
{
    return strtol(strchr(gnu_get_libc_version(), '.') + 1, NULL, 10) >= minor;
}

static void c23s_conversions_follow_the_hosts_library(void **state)
{
    (void)state;
    const char *const formats[] = {"%b",    "%#hhB", "%#012.3hb|", "%w8u",
                                   "%w16d", "%wf8x", "%wf32d",     "%w64b"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (glibc_is_at_least(strchr(formats[i], 'w') ? 38 : 35))
            AGREES("sprintf", GIVES_INT, {ROOM(72), TEXT(formats[i]), ANY}, .most_paths = 1);
        else
            assert_unknown(OF("printf", {TEXT(formats[i]), ANY}), "an unknown conversion");
    }
    assert_unknown(OF("printf", {TEXT("%w7u"), ANY}), "an unknown conversion");
}

static void strings_are_printed(void **state)
{
    (void)state;
    FORMATS("<%s>%s", TEXT("???"), TEXT("?"));
    FORMATS("%*.*s|", RANGE(-4, 4), RANGE(0, 2), BYTES("??"));
    FORMATS("%8s %.*s", NUMBER(0), RANGE(-1, 7), NUMBER(0));
    FORMATS("%.20m", NUMBER(0));
    AGREES("sprintf", GIVES_INT, {ROOM(8), TEXT("??%d"), NUMBER(5)});
    assert_faults(OF("printf", {TEXT("%s"), BYTES("??")}), "out-of-bounds-read", "");
    assert_faults(OF("printf", {TEXT("%.3s"), BYTES("??")}), "out-of-bounds-read", "");
    assert_faults(OF("printf", {BYTES("ab")}), "out-of-bounds-read", "");
}

static void buffers_are_cut_or_overflow(void **state)
{
    (void)state;
    AGREES("snprintf", GIVES_INT,
           {ROOM(9), RANGE(0, 9), TEXT("a%#4x%s"), RANGE(14, 17), TEXT("??")}, .most_paths = 1);
    AGREES("snprintf", GIVES_INT, {NUMBER(0), NUMBER(0), TEXT("%ld"), ANY}, .most_paths = 1);
    assert_proved(OF("sprintf", {ROOM(12), TEXT("%d"), ANY}));
    assert_faults(OF("sprintf", {ROOM(11), TEXT("%d"), ANY}), "out-of-bounds-write", "");
    assert_proved(OF("snprintf", {ROOM(3), NUMBER(50), TEXT("%d"), RANGE(0, 99)}));
    assert_faults(OF("snprintf", {ROOM(3), NUMBER(50), TEXT("%d"), RANGE(0, 100)}),
                  "out-of-bounds-write", "");
    assert_faults(OF("__sprintf_chk", {ROOM(9), NUMBER(1), NUMBER(3), TEXT("%d"), RANGE(0, 100)}),
                  "out-of-bounds-write", "_FORTIFY_SOURCE");
    assert_faults(OF("__snprintf_chk", {ROOM(9), NUMBER(4), NUMBER(1), NUMBER(3), TEXT("")}),
                  "out-of-bounds-write", "_FORTIFY_SOURCE");
    assert_results(OF_INT("printf", {TEXT("%2147483647d%s"), NUMBER(1), TEXT("?")}), -1, INT32_MAX,
                   NULL);
}

static void floats_are_printed_or_pinned(void **state)
{
    (void)state;
    const char *const formats[] = {"%f", "%-+14.3e|", "%#G", "% 012.1f", "%.0a"};
    const uint64_t numbers[] = {0x400921fb54442d18, 0x8000000000000000, 0x7ff0000000000000, 1};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        for (size_t k = 0; k < COUNT_OF(numbers); k++)
            AGREES("sprintf", GIVES_INT, {ROOM(32), TEXT(formats[i]), NUMBER(numbers[k])},
                   THROUGH(print_double));
    assert_unknown(OF("printf", {TEXT("%.*g"), ANY}), "pinned");
}

/* The doubles from `steps` below one to as many above it. */
static given doubles_around(double centre, unsigned steps)
{
    uint64_t bits;
    memcpy(&bits, &centre, sizeof bits);
    return (given)RANGE(bits - steps, bits + steps);
}

/* Each centre is where the text grows, or where the bound on its length does. */
static void symbolic_floats_are_printed_without_forks(void **state)
{
    (void)state;
    static const struct {
        const char *format;
        double centre;
    } edges[] = {{"%.2f|", 9.995},    {"%.2f", -99.98},      {"%.0f", 9.5},
                 {"%#.0f", 998},      {"%+.17f", 1e5},       {"%f", 1e22},
                 {"%09.1F", -0.05},   {"%-7.1f|", 99.95},    {"%g", -1.234565e-100},
                 {"%#.0g", -9.5e99},  {"% .3G", 0.00009995}, {"%.0e", -9.5e99},
                 {"%E", 1.5e-300},    {"%a", -0x1.1p-1022},  {"%#.0A", 0x1.8p1023},
                 {"%.1e", -INFINITY}, {"%.17g", -0.00012345}};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        AGREES("sprintf", GIVES_INT,
               {ROOM(40), TEXT(edges[i].format), doubles_around(edges[i].centre, 3)},
               THROUGH(print_double), .most_paths = 1);
    assert_proved(OF("sprintf", {ROOM(14), TEXT("%g"), ANY}, THROUGH(print_double)));
    assert_faults(OF("sprintf", {ROOM(13), TEXT("%g"), ANY}, THROUGH(print_double)),
                  "out-of-bounds-write", "");
    assert_faults(OF("sprintf", {ROOM(256), TEXT("%f"), ANY}, THROUGH(print_double)),
                  "out-of-bounds-write", "");
}

static void other_conversions_give_up(void **state)
{
    (void)state;
    assert_unknown(OF("printf", {TEXT("%1$d"), NUMBER(1)}), "numbered");
    assert_unknown(OF("printf", {TEXT("%ls"), WIDE_TEXT("a")}), "wide");
    assert_unknown(OF("printf", {TEXT("%y")}), "unknown conversion");
    assert_unknown(OF("printf", {TEXT("%")}), "unknown conversion");
    assert_unknown(OF("printf", {TEXT("%99999999999d")}), "INT_MAX");
    assert_unknown(OF("printf", {TEXT("%?"), NUMBER(1)}, ALPHABET("dx")), "pinned");
}

/* `named` come first; a fortified form has `extra` more before the format. */
static void assert_all_forms_agree(const char *name, const given *named, unsigned count,
                                   unsigned extra)
{
    const given extras[] = {NUMBER(1), NUMBER(96)};
    bool allocates = strcmp(name, "asprintf") == 0;
    for (unsigned form = 0; form < 4; form++) {
        unsigned listed = form & 1, added = form & 2 ? extra : 0;
        char function[32];
        snprintf(function, sizeof function, added ? "__%s%s_chk" : "%s%s", listed ? "v" : "", name);
        trial t = {CALL(function, GIVES_INT, {NUMBER(listed), NUMBER(count + added + 1)}),
                   .prints = true};
        t.through = allocates ? (subject_code *)print_allocated : (subject_code *)print_mixed;
        memcpy(t.operands + 2, named, count * sizeof *named);
        memcpy(t.operands + 2 + count, extras, added * sizeof *extras);
        t.operands[2 + count + added] = (given)TEXT(MIXED);
        assert_agrees(&t);
    }
}

static void every_form_takes_its_arguments(void **state)
{
    (void)state;
    const given buffer[] = {ROOM(96), RANGE(30, 32)};
    assert_all_forms_agree("printf", buffer, 0, 1);
    assert_all_forms_agree("fprintf", &(given)STREAM(stderr), 1, 1);
    assert_all_forms_agree("dprintf", &(given)RANGE(1, 2), 1, 1);
    assert_all_forms_agree("sprintf", buffer, 1, 2);
    assert_all_forms_agree("snprintf", buffer, 2, 2);
    assert_all_forms_agree("asprintf", buffer, 1, 1);
}

#define PRINTS(...) AGREES(__VA_ARGS__, .prints = true)

static void standard_streams_count(void **state)
{
    (void)state;
    PRINTS("printf", GIVES_INT, {TEXT("%d %s"), ANY, TEXT("??")}, .most_paths = 1);
    PRINTS("puts", GIVES_INT, {TEXT("???")});
    PRINTS("perror", GIVES_NOTHING, {TEXT("?")});
    PRINTS("perror", GIVES_NOTHING, {NUMBER(0)});
    PRINTS("write", GIVES_WORD, {NUMBER(2), BYTES("abc"), RANGE(0, 3)});
    PRINTS("__overflow", GIVES_INT, {STREAM(stdout), RANGE(0, 9)});
    PRINTS("putc", GIVES_INT, {RANGE(254, 257), STREAM(stdout)});
    PRINTS("putc_unlocked", GIVES_INT, {RANGE(254, 257), STREAM(stdout)});
    const char *const names[][5] = {{"fputs", "putchar", "fputc", "fwrite", "fflush"},
                                    {"fputs_unlocked", "putchar_unlocked", "fputc_unlocked",
                                     "fwrite_unlocked", "fflush_unlocked"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        PRINTS(names[i][0], GIVES_INT, {TEXT("??"), STREAM(stdout)});
        PRINTS(names[i][1], GIVES_INT, {RANGE(-2, 2)});
        PRINTS(names[i][2], GIVES_INT, {RANGE(-2, 2), STREAM(stderr)});
        PRINTS(names[i][3], GIVES_WORD,
               {BYTES("abcdef"), RANGE(0, 2), RANGE(0, 3), STREAM(stdout)});
        PRINTS(names[i][4], GIVES_INT, {STREAM(stdout)});
        assert_faults(OF(names[i][0], {BYTES("?"), STREAM(stdout)}), "out-of-bounds-read", "");
        assert_faults(OF(names[i][3], {BYTES("abc"), NUMBER(2), RANGE(0, 2), STREAM(stdout)}),
                      "out-of-bounds-read", "");
    }
    assert_results(OF_INT("setvbuf", {STREAM(stdout), NUMBER(0), RANGE(0, 3)}), -1, 0, NULL);
    assert_assumes(OF("setbuf", {STREAM(stdout), NUMBER(0)}), "stdout and stderr");
}

static void other_streams_are_left_to_glibc(void **state)
{
    (void)state;
    AGREES("fputs", GIVES_INT, {TEXT("a"), STREAM(stdin)});
    assert_results(OF_INT("fclose", {STREAM(stdout)}), 0, 0, NULL);
    assert_results(OF("freopen", {TEXT("absent"), TEXT("r"), STREAM(stdout)}), 0, 0, NULL);
    assert_results(OF("freopen64", {TEXT("absent"), TEXT("r"), STREAM(stdout)}), 0, 0, NULL);
    assert_unknown(OF("write", {NUMBER(7), BYTES("a"), NUMBER(1)}), "did not open");
    assert_assumes(OF("syslog", {NUMBER(3), TEXT("%d"), ANY}), "syslog");
    const char *const logs[] = {"vsyslog", "__syslog_chk", "__vsyslog_chk"};
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        assert_faults(OF(logs[i], {NUMBER(3), NUMBER(0), NUMBER(0), NUMBER(0)}), "null-dereference",
                      "");
    assert_faults(OF("fprintf", {NUMBER(0), TEXT("a")}), "null-dereference", "");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(integers_are_printed_without_forks),
    cmocka_unit_test(c23s_conversions_follow_the_hosts_library),
    cmocka_unit_test(strings_are_printed),
    cmocka_unit_test(buffers_are_cut_or_overflow),
    cmocka_unit_test(floats_are_printed_or_pinned),
    cmocka_unit_test(symbolic_floats_are_printed_without_forks),
    cmocka_unit_test(other_conversions_give_up),
    cmocka_unit_test(every_form_takes_its_arguments),
    cmocka_unit_test(standard_streams_count),
    cmocka_unit_test(other_streams_are_left_to_glibc),
};

const suite printing_suite = {tests, COUNT_OF(tests)};
