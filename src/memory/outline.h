/* The shape of a long stretch of an object, without reading it: the few places where its bytes stop
 * being alike, and the large inputs that fill the rest. Places are indices from an origin. */
#ifndef MEMORY_OUTLINE_H
#define MEMORY_OUTLINE_H

#include "memory/interval.h"
#include "memory/memory.h"

enum { MOST_LANDMARKS = 256, MOST_SOURCES = 4 };

/* The byte at an index may be the input's at that index plus `shift`. */
typedef struct {
    uint32_t input; /* the object's `origin` */
    term shift;
} outline_source;

typedef struct {
    term landmarks[MOST_LANDMARKS];
    outline_source sources[MOST_SOURCES];
    size_t landmark_count, source_count;
    bool has_backing; /* some bytes may be the host's, or a small input's, which are not marked */
    bool overflowed;
} outline;

/* Adds to `out`. `span` holds the offsets that matter, and `origin` is the offset of index 0. */
void memory_outline(const memory *m, term_pool *pool, object_id id, interval span, term origin,
                    outline *out);

#endif
