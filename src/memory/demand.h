/* The unwritten bytes of a BACKING_ON_DEMAND object, and forgotten ones. Each new offset gets a
 * fresh byte, which counts only for the inputs where no earlier offset is equal to it. */
#ifndef MEMORY_DEMAND_H
#define MEMORY_DEMAND_H

#include "memory/object.h"

extern const leaf_kind demand_leaves;

/* `certain` says that the offset is in its range for every input, not only where it matters. */
term demand_byte(memory *m, const memory_host *host, object_id id, uint32_t generation,
                 const split_offset *at, bool certain);

/* Whether a byte of the generation within `span` may have been read, or may be through a copy. */
bool demand_exposed(const stored_object *o, uint32_t generation, interval span);

/* Whether `all` has read on demand whatever `part` has, and got the same terms. */
bool demands_include(term_pool *pool, const stored_object *all, const stored_object *part);

#endif
