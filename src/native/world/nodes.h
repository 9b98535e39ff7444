/* Files and their like, apart from any name: their bytes, and how long they last. */
#ifndef NATIVE_WORLD_NODES_H
#define NATIVE_WORLD_NODES_H

#include "native/world/calls.h"

typedef enum {
    KIND_NONE,
    KIND_FILE,
    KIND_FOLDER,
    KIND_PIPE,
    KIND_SOCKET,
    KIND_OUTPUT, /* where stdout and stderr lead at first */
    KIND_NULL,
    KIND_ZERO,
    KIND_RANDOM,
    KIND_POLLER, /* of epoll */
} node_kind;

/* The bits of NODE_STATE. */
enum {
    SOCKET_LISTENS = 1,
    SOCKET_CONNECTED = 2,
    SOCKET_SENT_ALL = 4,
    SOCKET_RECEIVED_ALL = 8,
    SOCKET_TIMES_OUT = 16,
};

enum { USUAL_FILE_MODE = 0644, USUAL_FOLDER_MODE = 0755, PERMISSION_BITS = 07777 };

/* Bytes in the path's memory. In place of a count there may be a failure. */
typedef struct {
    value address, count;
} span;

row new_node(machine *m, node_kind kind, uint64_t mode);

static inline node_kind kind_of(machine *m, row node) { return number_in(m, NODE_KIND, node); }

/* As in st_mode. */
unsigned file_type(node_kind kind);

/* Comes after something has let go of it. */
void forget_node_if_unused(machine *m, row node);

/* The node borrows the bytes until it is first written. */
void set_contents(machine *m, row node, span contents);

/* As many as it has from `offset` on, up to `wanted`. It forks on whether they are enough. */
span node_read(machine *m, row node, value offset, value wanted);
void node_write(machine *m, row node, value offset, span bytes);
void node_resize(machine *m, row node, value size);

/* The same number, which is a constant if it has few values. */
value constant_if_few(machine *m, value count);

/* A shared mapping is a copy. These bring its file up to date with it, and it with its file. */
void store_mapping(machine *m, row mapping);
void load_mapping(machine *m, row mapping);

#endif
