/* Searches of all 32-bit inputs, as plain C loops that the compiler may vectorise. Each tells
 * whether any input is a counterexample; none is. */
#ifndef TESTS_BENCH_EXHAUSTION_LOOPS_H
#define TESTS_BENCH_EXHAUSTION_LOOPS_H

#include <stdbool.h>

bool loop_hash(void);
bool loop_square_root(void);
bool loop_wide_product(void);
bool loop_division(void);

#endif
