/* Small compiled functions for the engine to run, built without sanitizers. */
#ifndef TESTS_MISUSE_SUBJECTS_H
#define TESTS_MISUSE_SUBJECTS_H

#include <stddef.h>
#include <stdint.h>

uint64_t larger_of(uint64_t a, uint64_t b);
uint64_t smaller_of(uint64_t a, uint64_t b);
uint64_t smaller_by_mask(uint64_t a, uint64_t b);

/* Writes to the second byte if the first is odd, and returns the second's address. */
uint8_t *poke(uint8_t *bytes);

/* A property that is false. */
void larger_is_never_200(void *user);

/* A fuzz target that reads past the end of "HI". */
int parse_header(const uint8_t *data, size_t size);

/* A property that overruns a block, and uses the heap, strings and printf on the way. */
void format_a_name(void *user);

/* A property that takes as many frames of 1 MiB as `user` points to, as a size_t. */
void recurse(void *user);

/* A property with an input of as many bytes as `user` points to, as a size_t. */
void ask_for_bytes(void *user);

/* A property whose input is named by the string `user`. */
void ask_by_name(void *user);

#endif
