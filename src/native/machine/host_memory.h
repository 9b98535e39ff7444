/* The host's memory as the backing of a path's, and how a path sees the host's later changes. */
#ifndef NATIVE_MACHINE_HOST_MEMORY_H
#define NATIVE_MACHINE_HOST_MEMORY_H

#include "native/machine/state.h"

/* As memory_host.outside_page, with the path as `user`. */
const uint8_t *host_page(void *user, uint64_t address);

/* For a path that may make further calls. Unless `surely`, only some inputs write each byte. */
void note_host_write(thread *t, interval addresses, bool surely);

/* Gives the bytes that the path has not written the values that the host has now. */
void show_host_changes(thread *t);

#endif
