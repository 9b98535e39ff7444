/* Code whose branches are merged, built once for each optimisation level. */
#ifndef TESTS_NATIVE_MERGE_SUBJECTS_H
#define TESTS_NATIVE_MERGE_SUBJECTS_H

#include <symexe/symexe.h>

typedef struct {
    sx_property *counts_bits, *miscounts_bits, *faults_in_one_side, *allocates_in_one_side;
    sx_property *chooses_a_float, *reads_what_one_side_wrote;
    /* Asserts that mixer(x) differs from the number at `user`. */
    sx_property *avoids;
    uint32_t (*mixer)(uint32_t x);
    /* The first two raise a global flag, one for each parity of x, and the third reads it. */
    void (*flags_odd)(uint32_t x), (*flags_even)(uint32_t x);
    uint32_t (*read_flag)(void);
    sx_property *chooses_a_seed;
    /* Writes past a block of the stack if x has the parity at `user`, and else within one. */
    sx_property *divides_the_stack;
    /* Writes none, one or two bytes for each two bits of x, and hashes them. */
    uint32_t (*packer)(uint32_t x);
} subjects;

extern const subjects subjects_O0, subjects_O2;

#endif
