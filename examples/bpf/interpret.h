/* A classic BPF interpreter whose registers are symbolic. It is an ordinary interpreter, except
 * that it computes with sx_* operators and asks sx_branch() wherever C would say `if`. */
#ifndef BPF_INTERPRET_H
#define BPF_INTERPRET_H

#include "filter.h"

/* Runs a valid program, and returns the 32 bits that pcap_offline_filter() would. A path that needs
 * more than `max_loops` backward jumps is given up, which leaves the body and rules out a proof.
 *
 * libpcap 1.10 leaves scratch memory uninitialised, so to read an unwritten word is a fault. */
sx_expr interpret(sx_path *path, const filter *code, symbolic_packet input, unsigned max_loops);

#endif
