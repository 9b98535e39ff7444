/* Small systems of linear inequalities over bounded integers. */
#ifndef SOLVER_LINEAR_INEQUALITIES_H
#define SOLVER_LINEAR_INEQUALITIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

__extension__ typedef __int128 whole;

enum { MOST_UNKNOWNS = 32, MOST_ROWS = 192, LARGEST_FACTOR = 1 << 20 };

typedef struct {
    whole least, most;
} whole_range;

/* A sum of multiples of the unknowns, and a constant. */
typedef struct {
    whole constant;
    uint32_t used; /* a bit for each factor that is not zero; the others mean nothing */
    bool is_zero;  /* as a row, it says that the sum is zero, and otherwise at least zero */
    int32_t factors[MOST_UNKNOWNS];
} linear_sum;

typedef struct {
    whole_range ranges[MOST_UNKNOWNS];
    linear_sum rows[MOST_ROWS];
    size_t count;
} inequalities;

/* Makes `a` into a * p + b * q. Returns false, with `a` spoiled, if that is too large. */
bool sum_combine(linear_sum *a, int64_t p, const linear_sum *b, int64_t q);

bool sums_have_same_factors(const linear_sum *a, const linear_sum *b);
whole_range sum_range(const linear_sum *sum, const whole_range *ranges);

static inline whole whole_floor(whole a, whole divisor) { return a / divisor - (a % divisor < 0); }

/* True only if no integers in the ranges meet all the rows. It uses the system up. */
bool inequalities_contradict(inequalities *s);

#endif
