/* Clocks, random numbers, identities, the environment and the locale. */
#include <locale.h>
#include <netdb.h>
#include <stdlib.h>
#include <time.h>

#include "suites.h"
#include "trial.h"

#define NOTHING                                                                                    \
    {                                                                                              \
        NUMBER(0)                                                                                  \
    }

static void clocks_take_any_time(void **state)
{
    (void)state;
    assert_results(OF("time", {ROOM(8)}), 0, INT64_MAX / 1000000000, NULL);
    assert_results(OF("time", NOTHING, THROUGH(goes_back)), 0, 1, NULL);
    assert_faults(OF("time", {ROOM(4)}), "out-of-bounds-write", "");
    assert_results(OF("clock", NOTHING), 0, INT64_MAX, NULL);
    assert_results(OF("clock", NOTHING, THROUGH(goes_back)), 0, 0, NULL);
    assert_results(OF("clock_gettime", {NUMBER(CLOCK_MONOTONIC)}, THROUGH(clock_goes_back)), 0, 0,
                   NULL);
    assert_results(OF("clock_gettime", {NUMBER(CLOCK_REALTIME)}, THROUGH(clock_goes_back)), 0, 1,
                   NULL);
    assert_results(OF("clock_gettime", {NUMBER(1)}, THROUGH(fraction_of_second)), 0, 999999999,
                   NULL);
    assert_results(OF("gettimeofday", NOTHING, THROUGH(fraction_of_second)), 0, 999999, NULL);
    assert_unknown(OF("clock_gettime", {NUMBER(99), ROOM(16)}), "not modelled");
}

static void random_numbers_cover_their_range(void **state)
{
    (void)state;
    assert_results(OF_INT("rand", NOTHING), 0, RAND_MAX, NULL);
    assert_results(OF("random", NOTHING), 0, INT32_MAX, NULL);
    assert_results(OF("random", NOTHING, THROUGH(differs_next_time)), 0, 1, NULL);
    assert_results(OF("lrand48", NOTHING), 0, INT32_MAX, NULL);
    assert_results(OF("mrand48", NOTHING), INT32_MIN, INT32_MAX, NULL);
    assert_results(OF("drand48", NOTHING, THROUGH(bits_of_double)), 0, 0x3fefffffffffffe0, NULL);
    assert_results(OF("arc4random", NOTHING), 0, UINT32_MAX, NULL);
    assert_results(OF("arc4random_uniform", {RANGE(0, 10)}), 0, 9, NULL);
    const char *const fills[] = {"arc4random_buf", "getrandom", "getentropy"};
    for (size_t i = 0; i < COUNT_OF(fills); i++) {
        assert_results(OF(fills[i], {ROOM(11), RANGE(7, 11)}, THROUGH(last_byte_filled)), 0, 255,
                       NULL);
        assert_faults(OF(fills[i], {ROOM(4), RANGE(0, 5)}), "out-of-bounds-write", "");
    }
    assert_results(OF("getrandom", {ROOM(4), RANGE(1, 4)}), 1, 4, NULL);
    AGREES("getentropy", GIVES_INT, {ROOM(4), NUMBER(257)});
}

static void a_constant_seed_gives_the_real_sequence(void **state)
{
    (void)state;
    AGREES("rand", GIVES_INT, {FUNCTION("srand"), NUMBER(0)}, THROUGH(draw_after_seed));
    AGREES("random", GIVES_WORD, {FUNCTION("srandom"), NUMBER(4000000000)},
           THROUGH(draw_after_seed));
    AGREES("lrand48", GIVES_WORD, {FUNCTION("srand48"), NUMBER(-5)}, THROUGH(draw_after_seed));
    AGREES("mrand48", GIVES_WORD, {FUNCTION("srand48"), NUMBER(1)}, THROUGH(draw_after_seed));
    AGREES("drand48", GIVES_WORD, {FUNCTION("srand48"), NUMBER(7), NUMBER(1)},
           THROUGH(draw_after_seed));
    assert_results(OF("random", {FUNCTION("srand"), RANGE(0, 1)}, THROUGH(draw_after_seed)), 0,
                   INT32_MAX * (1009L * 1009 + 1009 + 1), NULL);
}

static void a_symbolic_seed_is_replayed_as_one(void **state)
{
    (void)state;
    assert_faults(OF("random", {FUNCTION("srand")}, THROUGH(fail_on_draw)), "abort", "");
    assert_faults(OF("lrand48", {FUNCTION("srand48")}, THROUGH(fail_on_draw)), "abort", "");
}

static void identities_are_arbitrary_but_lasting(void **state)
{
    (void)state;
    const char *const names[] = {"getpid",  "gettid", "getppid", "getuid",
                                 "geteuid", "getgid", "getegid"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_results(OF(names[i], NOTHING), i < 2, i < 3 ? 1 << 22 : UINT32_MAX - 1, NULL);
        assert_results(OF(names[i], NOTHING, THROUGH(differs_next_time)), 0, 0, NULL);
    }
}

static void the_environment_is_a_gap_or_an_assumption(void **state)
{
    (void)state;
    assert_int_equal(setenv("SYMEXE_TEST_SET", "v", 1), 0);
    int64_t address = (intptr_t)getenv("SYMEXE_TEST_SET");
    const char *const names[] = {"getenv", "secure_getenv"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_results(OF(names[i], {TEXT("SYMEXE_TEST_SET")}), address, address,
                       "SYMEXE_TEST_SET was pinned");
        AGREES(names[i], GIVES_WORD, {TEXT("SYMEXE_TEST")});
        assert_assumes(OF(names[i], {TEXT("SYMEXE_TEST")}), "SYMEXE_TEST is not set");
        assert_unknown(OF(names[i], {TEXT("SYMEXE_TEST")}, .options = "strict=on"),
                       "SYMEXE_TEST is not set");
        assert_results(OF(names[i], NOTHING, THROUGH(set_then_get)), '7', '7', NULL);
    }
}

static void the_locale_is_that_of_the_process(void **state)
{
    (void)state;
    AGREES("localeconv", GIVES_WORD, NOTHING, THROUGH(decimal_point));
    AGREES("setlocale", GIVES_WORD, {NUMBER(LC_NUMERIC), NUMBER(0)});
    AGREES("setlocale", GIVES_WORD, {NUMBER(LC_ALL), TEXT("C")});
    AGREES("uselocale", GIVES_WORD, NOTHING);
    AGREES("setlocale", GIVES_WORD, {NUMBER(LC_ALL), TEXT("no such locale")});
}

static void temporary_files_need_their_placeholders(void **state)
{
    (void)state;
    const char *const names[] = {"mkstemp",  "mkstemp64",  "mkostemp",  "mkostemp64",
                                 "mkstemps", "mkstemps64", "mkostemps", "mkostemps64"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AGREES(names[i], GIVES_INT, {TEXT("aXXXXX"), NUMBER(0), NUMBER(0)});
        assert_assumes(OF(names[i], {TEXT("XXXXXX"), NUMBER(0), NUMBER(0)}), "letters");
    }
    AGREES("mkdtemp", GIVES_WORD, {TEXT("XXX")});
}

/* With one result, glibc has none to sort, and so asks the kernel nothing. */
static void addresses_that_are_numbers_need_no_network(void **state)
{
    (void)state;
    const given hosts[][2] = {{NUMBER(0), NUMBER(AF_INET)},
                              {NUMBER(0), NUMBER(AF_INET6)},
                              {TEXT("127.0.0.9"), NUMBER(AF_UNSPEC)},
                              {TEXT("::1"), NUMBER(AF_UNSPEC)}};
    for (size_t i = 0; i < 6 * COUNT_OF(hosts); i++)
        AGREES("getaddrinfo", GIVES_WORD,
               {hosts[i / 6][0], TEXT("8080"), hosts[i / 6][1],
                NUMBER(AI_NUMERICHOST | i % 2 * AI_PASSIVE), NUMBER(1 + i % 3)},
               THROUGH(list_addresses), .options = "check.leak=fault");
    AGREES("getaddrinfo", GIVES_INT, NOTHING);
    assert_assumes(OF("getaddrinfo", {TEXT("localhost"), NUMBER(0), NUMBER(0), SLOT}), "IPv6");
    assert_unknown(OF("getaddrinfo", {TEXT("a.invalid"), NUMBER(0), NUMBER(0), SLOT}), "numbers");
    assert_unknown(OF("getaddrinfo", {NUMBER(0), TEXT("http"), NUMBER(0), SLOT}), "numbers");
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(clocks_take_any_time),
    cmocka_unit_test(random_numbers_cover_their_range),
    cmocka_unit_test(a_constant_seed_gives_the_real_sequence),
    cmocka_unit_test(a_symbolic_seed_is_replayed_as_one),
    cmocka_unit_test(identities_are_arbitrary_but_lasting),
    cmocka_unit_test(the_environment_is_a_gap_or_an_assumption),
    cmocka_unit_test(the_locale_is_that_of_the_process),
    cmocka_unit_test(addresses_that_are_numbers_need_no_network),
    cmocka_unit_test(temporary_files_need_their_placeholders),
};

const suite outside_suite = {tests, COUNT_OF(tests)};
