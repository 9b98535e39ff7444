/* Deals the bytes of a test case out to the inputs that a path makes. */
#ifndef PATH_SEED_H
#define PATH_SEED_H

#include "report/input.h"
#include "support/map.h"
#include "support/vector.h"

/* Gives each input a name of its own: "x", "x#2", ... A zeroed one has given none. */
typedef struct {
    map uses;
    VECTOR(char *) numbered;
} namer;

/* Valid as long as `name` and the namer. */
const char *namer_next(heap *h, namer *n, const char *name);
bool namer_has_given(const namer *n, const char *name);
void namer_free(heap *h, namer *n);

typedef struct {
    const uint8_t *bytes;
    size_t size; /* may be less than was asked for: the rest are zeros */
} dealt_bytes;

typedef struct seed {
    sx_input *input;
    namer names;
    size_t parts_dealt, raw_dealt;
    bool is_guess;    /* its test case is what was dealt, with numbers as they were taken */
    bool may_give_up; /* with no gap, since the verdict need not cover what it runs */
    VECTOR(dealt_bytes) dealt;     /* by the input's index */
    VECTOR(uint8_t *) completions; /* what stands there for numbers that the input cut short */
    /* The seed is a fuzz target's data alone, so the time and the like are no inputs. */
    bool is_only_data;
    uint32_t outside_values; /* how many the target has asked for */
} seed;

static inline bool seed_is_guess(const seed *s) { return s && s->is_guess; }

/* Copies the input. Returns NULL when memory runs out. */
seed *seed_new(heap *h, const sx_input *input);
void seed_free(heap *h, seed *s);

/* Appends to `dealt` the part of that name or else the next raw bytes, at most `most` of them.
 * Returns false, with the cause in `misfit`, if that was not from `least` to `most` bytes. */
bool seed_deal(heap *h, seed *s, const char *name, uint64_t least, uint64_t most,
               error_record *misfit);

/* A number outside the range becomes least + number % (most - least + 1). */
uint64_t dealt_number(dealt_bytes dealt, const number_type *type, uint64_t least, uint64_t most);

/* Puts a number in place of the bytes that were last dealt. */
void seed_correct_number(heap *h, seed *s, const number_type *type, uint64_t number);

/* What is left of the part at `index`; its `bytes` is NULL if it has all been dealt. */
input_part seed_leftover(const seed *s, size_t index);

#endif
