/* Reading and writing, whatever a descriptor stands for. */
#ifndef NATIVE_WORLD_TRANSFER_H
#define NATIVE_WORLD_TRANSFER_H

#include "native/world/descriptors.h"

enum { PIPE_CAPACITY = 65536 };

/* The caller's memory for one call. */
typedef struct {
    const span *parts;
    size_t count;
    value total; /* a failure if the list is wrong */
} buffers;

buffers one_buffer(machine *m, value address, value size);

/* From an array of struct iovec. */
buffers listed_buffers(machine *m, value list, value count);

/* Both return the number of bytes, or a failure. The flags are those of recv() and send(). */
value receive_into(machine *m, row opening, buffers to, int flags);
value send_from(machine *m, row opening, buffers from, int flags);

value bytes_in_pipe(machine *m, row node);

#endif
