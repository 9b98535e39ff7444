/* The host's memory as the backing of a path's, and how a path sees the host's later changes. */
#ifndef NATIVE_EXECUTOR_HOST_MEMORY_H
#define NATIVE_EXECUTOR_HOST_MEMORY_H

#include "native/executor/executor.h"

/* As memory_host.outside_page, with the path as `user`. */
const uint8_t *host_page(void *user, uint64_t address);

/* Adds the page that holds the address to `written_pages`. */
void note_written_page(engine *e, uint64_t address);

/* For a path that may make further calls. Unless `surely`, only some inputs write each byte. */
void note_host_write(executor *ex, interval addresses, bool surely);

/* Gives the bytes that the path has not written the values that the host has now. */
void show_host_changes(executor *ex);

#endif
