/* Reading and writing through a pointer's targets, at any offset and of any length. The caller has
 * ruled out every hazard, so each access lies inside its region wherever its guard holds, and
 * targets with NO_REGION are passed over. The cost follows the bytes touched, not the size. */
#ifndef MEMORY_ACCESS_H
#define MEMORY_ACCESS_H

#include <string.h>

#include "memory/page.h"
#include "memory/pointer.h"

/* A read at a symbolic offset lists the BACKING_OUTSIDE bytes at every offset that its range and
 * known bits allow, but for those well inside blank pages. More offsets than this count as running
 * out of memory, so narrow the range. */
enum { MOST_OUTSIDE_PLACES = 1 << 20 };

/* Little-endian, of 1 to 64 bytes. A value that is read has a tag where all its bytes agree on one.
 */
tagged memory_read(memory *m, const memory_host *host, const targets *from, unsigned bytes);
tagged memory_read_at(memory *m, const memory_host *host, object_id object, uint64_t offset,
                      unsigned bytes);
void memory_write(memory *m, const memory_host *host, const targets *to, tagged value);

typedef struct {
    term size;
    uint64_t most; /* no input on the path makes the size larger */
} length;

/* As memmove(), tags included, and memset(). */
void memory_copy(memory *m, const memory_host *host, const targets *to, const targets *from,
                 length n);
void memory_fill(memory *m, const memory_host *host, const targets *to, term byte, length n);

/* Writes constant bytes at a constant offset. */
void memory_write_bytes(memory *m, const memory_host *host, object_id object, uint64_t offset,
                        const uint8_t *bytes, size_t size);

/* Makes bytes arbitrary, whatever the backing, as for a stack frame that ended. They are new bytes,
 * for which `fresh_byte` is asked, and have no tags. */
void memory_forget(memory *m, const memory_host *host, object_id object, uint64_t offset,
                   uint64_t size);

#endif
