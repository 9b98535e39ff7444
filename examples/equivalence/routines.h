/* Pairs of functions that should agree, each with a version that has a planted slip. */
#ifndef EXAMPLES_EQUIVALENCE_ROUTINES_H
#define EXAMPLES_EQUIVALENCE_ROUTINES_H

#include <stddef.h>
#include <stdint.h>

uint32_t from_network_with_slip(uint32_t word);

uint32_t popcount_by_branches(uint32_t word);
uint32_t popcount_by_tricks(uint32_t word);
uint32_t popcount_with_slip(uint32_t word);

/* The table-driven steps need this first. */
void make_crc_tables(void);
uint32_t crc_step_by_bits(uint32_t crc, uint8_t byte);
uint32_t crc_step_by_table(uint32_t crc, uint8_t byte);
uint32_t crc_step_with_slip(uint32_t crc, uint8_t byte);

/* Three builds of brighten.c. */
typedef void brightener(uint8_t *pixels, size_t count, uint8_t gain);
brightener brighten_at_O0, brighten_at_O3, brighten_with_slip;

#endif
