/* Code for the native engine, built without sanitizers. */
#ifndef TESTS_EMBEDDING_COMPILED_H
#define TESTS_EMBEDDING_COMPILED_H

#include <stdint.h>

/* These never end. The last is refuted at once, but a real call of it hangs. */
void loop_concretely(void *unused);
void loop_in_libc(void *unused);
void loop_over_blocks(void *unused);
void wait_for_a_signal(void *unused);
void hang_after_a_fault(void *unused);

/* Divides by zero for just one input, and uses a thread-local variable and floating point. */
void divide_by_difference(void *unused);

/* Aborts if getpagesize(), for which there is no model, gives a positive number. */
void abort_after_a_real_call(void *unused);

uint8_t halve_by_shifting(uint8_t x);
uint8_t halve_by_dividing(uint8_t x);
uint8_t halve_wrongly(uint8_t x);

#endif
