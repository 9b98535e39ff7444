#include "explore/guesser.h"

#include <string.h>

#include "memory/interval.h"
#include "report/input.h"
#include "support/hash.h"

enum { SHORTEST_GUESS = 256, LONGEST_GUESS = 1 << 20, MOST_SYMBOLS = 6, REPEATED_BYTES = 256 };
enum { FIRST_STEPS = 1 << 18 };

static const uint8_t boundary_bytes[] = {0x00, 0xff, 0x01, 0x7f, 0x80, 0xfe, 0x02, 0x40};

void guesser_learn(guesser *g, const model *m)
{
    for (uint32_t i = 0; m && i < m->count; i++) {
        if (!g->is_in_alphabet[m->bytes[i]])
            g->alphabet[g->alphabet_size++] = m->bytes[i];
        g->is_in_alphabet[m->bytes[i]] = true;
    }
}

static uint64_t below(guesser *g, uint64_t limit) { return random_next(&g->random) % limit; }

static uint8_t any_symbol(guesser *g)
{
    uint64_t source = below(g, 4);
    if (source == 0)
        return boundary_bytes[below(g, sizeof boundary_bytes)];
    return source == 1 || !g->alphabet_size ? (uint8_t)below(g, 256)
                                            : g->alphabet[below(g, g->alphabet_size)];
}

static void fill_with_symbols(guesser *g, uint8_t *bytes, size_t size, bool in_order)
{
    uint8_t symbols[MOST_SYMBOLS];
    size_t count = 2 + below(g, MOST_SYMBOLS - 1);
    for (size_t i = 0; i < count; i++)
        symbols[i] = any_symbol(g);
    for (size_t at = 0; at < size; at++)
        bytes[at] = symbols[in_order ? at % count : below(g, count)];
}

/* Powers of two, their neighbours and their negatives, in words of one width. */
static void fill_with_boundaries(guesser *g, uint8_t *bytes, size_t size)
{
    unsigned width = 2U << below(g, 3);
    uint64_t word = 0;
    for (size_t at = 0; at < size; at++, word >>= 8) {
        if (at % width == 0) {
            uint64_t power = below(g, 2) ? 8 * width - 1 : below(g, (uint64_t)8 * width);
            word = (below(g, 3) ? UINT64_C(1) << power : 0) + below(g, 3) - 1;
            word = below(g, 4) ? word : -word;
        }
        bytes[at] = (uint8_t)word;
    }
}

static void fill(guesser *g, uint8_t *bytes, size_t size)
{
    enum { ODD_STRIDE = 167 };
    if (g->count < sizeof boundary_bytes) {
        memset(bytes, boundary_bytes[g->count], size);
    } else if (g->count % 2 && g->count / 2 < REPEATED_BYTES + sizeof boundary_bytes) {
        memset(bytes, (uint8_t)(g->count / 2 * ODD_STRIDE), size);
    } else {
        uint64_t kind = below(g, 6);
        if (kind < 2)
            fill_with_symbols(g, bytes, size, kind);
        else if (kind == 2)
            fill_with_boundaries(g, bytes, size);
        for (size_t at = 0; kind > 2 && at < size; at++)
            bytes[at] = kind == 3 ? any_symbol(g) : (uint8_t)random_next(&g->random);
    }
}

trial guesser_try(sx_context *cx, guesser *g)
{
    size_t size = (size_t)lesser(2 * g->longest + SHORTEST_GUESS, LONGEST_GUESS);
    if (g->count >= sizeof boundary_bytes && g->count % 8 == 0)
        size = below(g, g->longest + 1);
    sx_input *input = input_new(&(input_part){"", SX_VOID, NULL, size}, 1);
    if (!input) {
        cx->shared.heap.exhausted = true;
        return (trial){0};
    }
    fill(g, input_part_bytes(input, 0), size);
    input_set_loose(input);
    /* One guess in 2^k may run 2^k times as long. */
    g->count++;
    uint64_t most_steps = FIRST_STEPS * (g->count & -g->count);
    cx->trial_input = input;
    trial result = run_trial(cx, input, DRIVE_CONCRETE, most_steps);
    if (result.context_was_reset)
        return result;
    cx->trial_input = NULL;
    sx_input_free(input);
    g->longest = (size_t)greater(g->longest, result.bytes_taken);
    return result;
}
