/* The id that a linker gives to a binary, as found among its ELF notes. */
#ifndef SUPPORT_BUILD_ID_H
#define SUPPORT_BUILD_ID_H

#include <stddef.h>
#include <stdint.h>

enum { LONGEST_BUILD_ID = 64 };

typedef struct {
    size_t size; /* 0 if there is none */
    uint8_t bytes[LONGEST_BUILD_ID];
} build_id;

/* Reads a PT_NOTE segment, given with its size and alignment. If that has no id, or too long a one,
 * `id` stays as it is. */
void build_id_read(const void *notes, uint64_t size, uint64_t alignment, build_id *id);

#endif
