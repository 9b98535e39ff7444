/* Signed whole numbers of a fixed capacity. They allocate nothing, so no operation can fail; the
 * caller keeps them in range, by storing none above INTEGER_STORED_BITS and multiplying no more
 * than two such. */
#ifndef SOLVER_WORDS_INTEGER_H
#define SOLVER_WORDS_INTEGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { INTEGER_LIMBS = 30, INTEGER_STORED_BITS = 416, INTEGER_TEXT_BYTES = 10 * INTEGER_LIMBS + 2 };

/* The top limb in use is not zero, and zero is not negative. */
typedef struct {
    uint32_t limbs[INTEGER_LIMBS];
    uint32_t length;
    bool negative;
} integer;

integer integer_from(int64_t value);
integer integer_from_words(const uint64_t *words, unsigned count);
integer power_of_two(unsigned exponent);

/* Of the magnitude. */
unsigned integer_bits(integer x);

/* The low bits, in two's complement. */
uint64_t integer_low_word(integer x);

static inline int integer_sign(integer x) { return x.negative ? -1 : x.length > 0; }

static inline integer integer_negate(integer x)
{
    x.negative = x.length && !x.negative;
    return x;
}

static inline bool integer_is_unit(integer x) { return x.length == 1 && x.limbs[0] == 1; }
static inline bool integer_is_one(integer x) { return integer_is_unit(x) && !x.negative; }

int integer_compare(integer a, integer b);
static inline bool integer_less(integer a, integer b) { return integer_compare(a, b) < 0; }
static inline bool integer_equal(integer a, integer b) { return integer_compare(a, b) == 0; }
static inline integer integer_min(integer a, integer b) { return integer_less(b, a) ? b : a; }
static inline integer integer_max(integer a, integer b) { return integer_less(a, b) ? b : a; }

integer integer_add(integer a, integer b);
integer integer_multiply(integer a, integer b);

static inline integer integer_subtract(integer a, integer b)
{
    return integer_add(a, integer_negate(b));
}

static inline integer integer_plus(integer a, int64_t b) { return integer_add(a, integer_from(b)); }

/* The divisor is not zero. The first rounds down, and the last gives what that leaves. */
integer integer_floor(integer a, integer divisor);
integer integer_ceiling(integer a, integer divisor);
integer integer_modulo(integer a, integer divisor);

/* Never negative. */
integer integer_gcd(integer a, integer b);

/* In decimal. Reading returns false for any other text, or a number too large to store. */
void integer_write(integer x, char text[INTEGER_TEXT_BYTES]);
bool integer_read(const char *text, integer *x);

#endif
