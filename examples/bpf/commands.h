/* What bpf-check can do, and how it words the results. */
#ifndef BPF_COMMANDS_H
#define BPF_COMMANDS_H

#include "packet.h"

/* Exit statuses, ordered so that the greatest of several sums them up. */
typedef enum { STATUS_OK, STATUS_DIFFERENT, STATUS_UNDECIDED, STATUS_ERROR } status;

typedef struct {
    sx_context *cx;
    packet_scope scope;
    int link_type;
    bool optimize;
} settings;

/* The operands end with NULL. */
typedef status command(const settings *with, const char *const *operands);

command command_paths, command_equiv, command_optimizer, command_demo;

#endif
