/* A re-creation of Linux's socket filter, not Linux's code. Unless CORRECTED is defined, it has the
 * defect that EXE found: the bounds check of a load overflows. Like Linux, it is built with signed
 * arithmetic that wraps. */
#ifndef LINUX_FILTER_H
#define LINUX_FILTER_H

#include "classic_bpf.h"

/* A packet's first bytes lie in its header, and the rest in a fragment elsewhere. */
typedef struct {
    const uint8_t *header, *fragment;
    int header_length, fragment_length;
} socket_buffer;

bool linux_check_filter(const instruction *filter, uint32_t count);

/* Runs a checked filter. Returns how many bytes of the packet to keep. */
uint32_t linux_run_filter(const instruction *filter, const socket_buffer *packet);

#endif
