/* Turns an object's cells, layers and backing into the term for one read. */
#ifndef MEMORY_READ_H
#define MEMORY_READ_H

#include "memory/object.h"

/* All the bytes must be within the object's capacity wherever `at` is in its range. For `certain`,
 * see demand_byte(). The object's contents stay as they are. */
tagged object_read(memory *m, const memory_host *host, object_id id, split_offset at,
                   unsigned bytes, bool certain);

#endif
