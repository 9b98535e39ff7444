/* A classic BPF interpreter whose registers are symbolic. It is an ordinary interpreter, except
 * that it computes with sx_* operators and asks sx_branch() wherever C would say `if`. */
#ifndef BPF_INTERPRET_H
#define BPF_INTERPRET_H

#include "filter.h"

/* Why a question stays open when interpret() has returned false. */
#define LOOP_LIMIT_REASON "a path loops more often than --max-loops allows"

/* Runs a valid program and stores the 32 bits that pcap_offline_filter() would return. Returns
 * false instead if the path needs more than `max_loops` backward jumps.
 *
 * libpcap 1.10 leaves scratch memory uninitialised, so to read an unwritten word is a fault. */
bool interpret(sx_path *path, const filter *code, symbolic_packet input, unsigned max_loops,
               sx_expr *result);

#endif
