/* Seeded pairs of 16-bit functions, against trying every argument. */
#include "support/hash.h"
#include "trial.h"

enum { PAIR_COUNT = 120 };

static uint16_t draw(uint64_t *counter) { return (uint16_t)(hash_word(++*counter) >> 20); }

static program_step random_step(uint64_t *counter)
{
    program_step step = {.kind = (uint8_t)(draw(counter) % STEP_KINDS)};
    step.operand = draw(counter);
    return step;
}

/* Small changes, so that many pairs agree, and others differ on few arguments. */
static void make_pair(uint64_t *counter)
{
    for (size_t i = 0; i < STEP_COUNT; i++)
        programs[0][i] = programs[1][i] = random_step(counter);
    size_t at = draw(counter) % (STEP_COUNT - 1), change = draw(counter) % 3;
    if (change == 0) {
        programs[1][at] = programs[0][at + 1];
        programs[1][at + 1] = programs[0][at];
    } else if (change == 1) {
        programs[1][at].operand ^= 1U << draw(counter) % 16;
    } else {
        programs[1][at] = random_step(counter);
    }
}

static bool always_agree(void)
{
    for (uint32_t x = 0; x <= UINT16_MAX; x++)
        if (run_first_program((uint16_t)x) != run_second_program((uint16_t)x))
            return false;
    return true;
}

static void verdicts_match_brute_force(void **state)
{
    (void)state;
    uint64_t counter = 0;
    unsigned proved = 0;
    for (unsigned i = 0; i < PAIR_COUNT; i++) {
        make_pair(&counter);
        sx_set_option(cx, "merge", i % 2 ? "on" : "off");
        /* Real calls are slow under a sanitizer. */
        sx_set_option(cx, "confirm", i < PAIR_COUNT / 8 ? "native" : "off");
        bool agree = always_agree();
        assert_equivalent(agree ? SX_PROVED : SX_REFUTED, "u16(u16)", run_first_program,
                          run_second_program);
        proved += agree;
        if (agree)
            continue;
        const sx_fault *fault = sx_get_report(cx)->faults[0];
        uint16_t x = (uint16_t)sx_input_value(fault->input, "arg1");
        char expected[100];
        snprintf(expected, sizeof expected, "%1$d (0x%1$x), but run_second_program returns %2$d ",
                 run_first_program(x), run_second_program(x));
        assert_int_not_equal(run_first_program(x), run_second_program(x));
        assert_contains(fault->message, expected);
    }
    assert_in_range(proved, PAIR_COUNT / 5, PAIR_COUNT * 4 / 5);
}

int run_random_tests(void)
{
    const struct CMUnitTest random_pairs[] = {trial(verdicts_match_brute_force)};
    return cmocka_run_group_tests(random_pairs, NULL, NULL);
}
