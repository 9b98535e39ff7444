/* Joins two memories that grew from one, so that a condition chooses between them. */
#ifndef MEMORY_MERGE_H
#define MEMORY_MERGE_H

#include "memory/memory.h"

/* Makes `into` hold what `other` does wherever `condition` holds. That works where they differ only
 * in a few plain bytes, or a few writes at symbolic offsets. Otherwise it returns false, and `into`
 * is fit only to be released. */
bool memory_merge(memory *into, memory *other, const memory_host *host, term condition);

#endif
