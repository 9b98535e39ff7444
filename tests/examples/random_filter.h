/* Seeded random BPF programs and packets, drawn so that the edge cases are common. */
#ifndef TESTS_EXAMPLES_RANDOM_FILTER_H
#define TESTS_EXAMPLES_RANDOM_FILTER_H

#include "bpf/filter.h"

enum { MOST_INSTRUCTIONS = 16 };

uint32_t random_below(uint64_t *seed, uint64_t limit);

/* Every opcode that libpcap's interpreter knows. */
bool is_known_opcode(unsigned code);

/* Its opcode is known, but its operands may be invalid. */
struct bpf_insn random_instruction(uint64_t *seed);

/* A valid program, kept in `storage`, that has no loop and writes scratch words before it reads
 * them. */
filter random_filter(uint64_t *seed, struct bpf_insn storage[MOST_INSTRUCTIONS]);

packet random_packet(uint64_t *seed);

#endif
