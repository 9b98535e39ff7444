/* Decides whether a classic BPF program is safe to interpret. */
#ifndef BPF_VALIDATE_H
#define BPF_VALIDATE_H

#include "filter.h"

/* NULL for a valid program; else what is wrong with the instruction `at`.
 *
 * Beyond bpf_validate() of libpcap 1.10, this refuses what that version's interpreter cannot run:
 * opcodes that it aborts on, and constant shifts by 32 or more, which C leaves undefined. */
const char *find_flaw(const filter *code, unsigned *at);

#endif
