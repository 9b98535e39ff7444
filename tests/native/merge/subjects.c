#undef NDEBUG
#include "native/merge/subjects.h"

#include <alloca.h>
#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Volatile counters keep the optimiser from turning the branches into arithmetic. */
static unsigned ones(uint32_t x)
{
    volatile unsigned count = 0;
    for (int bit = 0; bit < 32; bit++)
        if (x >> bit & 1)
            count++;
    return count;
}

static void counts_bits(void *unused)
{
    (void)unused;
    uint32_t x = sx_any_u32("x");
    assert((ones(x) == 0) == (x == 0));
}

static void miscounts_bits(void *unused)
{
    (void)unused;
    uint32_t x = sx_any_u32("x");
    assert(ones(x) != 31 || x >> 7 & 1);
}

static void faults_in_one_side(void *unused)
{
    (void)unused;
    uint8_t x = sx_any_u8("x");
    volatile int share = 0;
    if (x & 1)
        share = 100 / (x - 77);
    else
        share++;
}

static void allocates_in_one_side(void *unused)
{
    (void)unused;
    uint8_t x = sx_any_u8("x");
    char *volatile block = NULL;
    if (x > 9)
        block = malloc(1);
    assert((block != NULL) == (x > 9));
    free(block);
}

static void chooses_a_float(void *unused)
{
    (void)unused;
    volatile float divisor = 1;
    if (sx_any_u8("x") > 7)
        divisor = 2;
    float estimate = divisor;
    __asm__("rcpss %0, %0" : "+x"(estimate)); /* it needs a constant */
    assert(estimate > 0.4F);
}

static void reads_what_one_side_wrote(void *user)
{
    uint8_t x = sx_any_u8("x");
    volatile int *cell = malloc(sizeof *cell);
    if (x > 7)
        *cell = 1;
    if (x > *(int *)user)
        assert(*cell == 1); /* NOLINT(clang-analyzer-core.*): it may be unwritten */
    free((void *)cell);
}

static volatile uint32_t tally;

__attribute__((noinline)) static uint32_t grade(uint32_t x)
{
    if (x < 3)
        return tally += 5;
    if (x & 4)
        return x + tally;
    tally ^= x;
    return 1;
}

/* Nested branches, short circuits, calls, early returns, a global, and a loop that forks. */
static uint32_t mixer(uint32_t x)
{
    volatile uint32_t sum = 0;
    volatile uint8_t cells[4] = {1, 2, 3, 4};
    tally = 0;
    for (unsigned round = 0; round < 3; round++) {
        uint32_t digit = x >> 3 * round & 15;
        if ((digit & 1 && digit < 12) || digit == 6)
            sum += grade(digit);
        else if (digit & 8)
            cells[round] += (uint8_t)digit;
        else
            sum = sum * 3 + cells[digit & 3];
    }
    for (uint32_t rest = x & 3; rest; rest--)
        if (x & 64)
            sum ^= rest;
    return sum + cells[1] + tally;
}

static void avoids(void *user) { assert(mixer(sx_any_u16("x")) != *(uint32_t *)user); }

static volatile uint32_t flag, rounds;

static void flags_odd(uint32_t x)
{
    if (x & 1)
        flag = 1;
    rounds++;
}

static void flags_even(uint32_t x)
{
    if (x & 1)
        rounds++;
    else
        flag = 1;
    rounds++;
}

static uint32_t read_flag(void) { return flag; }

static void chooses_a_seed(void *unused)
{
    (void)unused;
    volatile unsigned seed = 1;
    if (sx_any_u8("x") > 7)
        seed = 2;
    srand(seed);
    int first = rand();
    srand(seed);
    assert(rand() == first);
}

static void divides_the_stack(void *user)
{
    static volatile size_t small = 40, large = 88, filled = 80;
    static char *volatile block;
    if ((sx_any_u8("x") & 1) == *(int *)user) {
        block = alloca(small);
        block = alloca(small);
    } else {
        block = alloca(large);
    }
    memset(block, 1, filled);
    block = NULL;
}

static uint32_t packer(uint32_t x)
{
    volatile uint8_t packed[12] = {0};
    unsigned made = 0;
    for (uint8_t i = 0; i < 10; i += 2) {
        if (x >> i & 1)
            packed[made++] = (uint8_t)(i + 1);
        if (x >> i & 2)
            packed[made++] = (uint8_t)x;
        else
            packed[made] = 99;
    }
    uint32_t hash = made;
    for (unsigned i = 0; i < sizeof packed; i++)
        hash = hash * 31 + packed[i];
    return hash;
}

const subjects SUBJECTS = {counts_bits,
                           miscounts_bits,
                           faults_in_one_side,
                           allocates_in_one_side,
                           chooses_a_float,
                           reads_what_one_side_wrote,
                           avoids,
                           mixer,
                           flags_odd,
                           flags_even,
                           read_flag,
                           chooses_a_seed,
                           divides_the_stack,
                           packer};
