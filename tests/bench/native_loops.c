/* Everyday code for native_speed.c to time. It is compiled once for each optimisation level, with
 * LOOPS as the function's name. */
#include <stdint.h>
#include <stdlib.h>

enum { WORDS = 2000, SIEVE_BYTES = 20000, SIDE = 24, ROUNDS = 20 };

typedef struct node {
    uint32_t key;
    struct node *children[2];
} node;

static uint32_t next_random(uint32_t *state) { return *state = *state * 1664525 + 1013904223; }

static uint32_t sort_words(uint32_t *state)
{
    uint32_t words[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        words[i] = next_random(state);
    for (size_t gap = WORDS / 2; gap > 0; gap /= 2)
        for (size_t i = gap; i < WORDS; i++) {
            uint32_t word = words[i];
            size_t j = i;
            for (; j >= gap && words[j - gap] > word; j -= gap)
                words[j] = words[j - gap];
            words[j] = word;
        }
    return words[WORDS / 2];
}

static uint32_t count_primes(void)
{
    static uint8_t composite[SIEVE_BYTES];
    uint32_t count = 0;
    for (size_t n = 2; n < SIEVE_BYTES; n++) {
        count += !composite[n];
        for (size_t multiple = n * n; !composite[n] && multiple < SIEVE_BYTES; multiple += n)
            composite[multiple] = 1;
    }
    return count;
}

static uint32_t square_matrix(uint32_t *state)
{
    uint32_t cells[SIDE][SIDE], sum = 0;
    for (size_t row = 0; row < SIDE; row++)
        for (size_t column = 0; column < SIDE; column++)
            cells[row][column] = next_random(state);
    for (size_t row = 0; row < SIDE; row++)
        for (size_t column = 0; column < SIDE; column++)
            for (size_t k = 0; k < SIDE; k++)
                sum += cells[row][k] * cells[k][column];
    return sum;
}

static uint32_t height(const node *tree)
{
    if (!tree)
        return 0;
    uint32_t left = height(tree->children[0]), right = height(tree->children[1]);
    return 1 + (left > right ? left : right);
}

static uint32_t grow_tree(uint32_t *state)
{
    node *nodes = calloc(WORDS, sizeof *nodes), *root = NULL;
    for (size_t i = 0; nodes && i < WORDS; i++) {
        node **place = &root;
        nodes[i].key = next_random(state);
        while (*place)
            place = &(*place)->children[(*place)->key < nodes[i].key];
        *place = &nodes[i];
    }
    uint32_t result = height(root);
    free(nodes);
    return result;
}

uint64_t LOOPS(void)
{
    uint32_t state = 1;
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        sum += sort_words(&state) + count_primes();
        sum += square_matrix(&state);
        sum += grow_tree(&state);
    }
    return sum;
}
