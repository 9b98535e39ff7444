/* Packets: the symbolic one that stands for all, and the concrete ones that the solver finds. */
#ifndef BPF_PACKET_H
#define BPF_PACKET_H

#include <symexe/symexe.h>

enum { LONGEST_PACKET = 1514 };

/* Which packets a question is about. */
typedef struct {
    unsigned least_length; /* of the captured part */
    bool truncated;        /* whether a packet may have been longer on the wire */
    unsigned max_loops;    /* a path that jumps backward more often is left unexplored */
} packet_scope;

typedef struct {
    sx_ptr bytes; /* its bounds are the captured length */
    sx_expr wire_length;
} symbolic_packet;

typedef struct {
    uint32_t captured_length, wire_length;
    uint8_t bytes[LONGEST_PACKET];
} packet;

symbolic_packet any_packet(sx_path *path, const packet_scope *scope);

/* The packet in a test case of a body that called any_packet(). */
packet packet_from_input(const sx_input *input);

#endif
