/* Answers that need no solver: each of a few bytes is tried at its 256 values, and a
 * keyword is copied to where it was looked for. Text also gets insertions and deletions, since
 * overwriting would spoil what follows. */
#ifndef HARNESS_FLIP_GUESSES_H
#define HARNESS_FLIP_GUESSES_H

#include "harness/flip/flipper.h"

/* Forgets what was worked out for the last seed. */
void guesses_start(flipper *f);

/* The values that the subject of an event on one byte can take. Returns their number. */
size_t guess_choices(flipper *f, uint32_t event, uint64_t values[BYTE_VALUES]);

typedef enum {
    GUESS_NONE,
    GUESS_IMPOSSIBLE,
    GUESS_RELAXED, /* it leaves the seed's path before the goal */
    GUESS_EXACT,
} byte_guess;

/* These deliver what they find. */
byte_guess guess_byte(flipper *f, const goal *g);
answer guess_other_values(flipper *f, const goal *g);
void guess_text(flipper *f, const goal *g);

#endif
