/* The numbers by which a path's code refers to what it has opened. */
#ifndef NATIVE_WORLD_DESCRIPTORS_H
#define NATIVE_WORLD_DESCRIPTORS_H

#include "native/world/nodes.h"

/* The opening that a descriptor stands for, or 0 if it is closed. The path gives up at one that it
 * did not open, other than the standard three, since that may be one of the host's. */
row opening_of(machine *m, value descriptor);

/* Its node, or 0. */
row node_of(machine *m, value descriptor);

/* Opens the node with the flags of open(), and returns the lowest free descriptor. */
value open_node(machine *m, row node, int flags);

bool may_read(machine *m, row opening);

/* Whether a call with these flags of recv() waits until it can go on. */
bool may_wait(machine *m, row opening, int flags);

/* Whether anything is open for reading from the node, and for writing to it. */
bool has_reader(machine *m, row node);
bool has_writer(machine *m, row node);

#endif
