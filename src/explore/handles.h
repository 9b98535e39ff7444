/* What an `sx_path *` is: the address of a slot that the context never frees, plus a generation in
 * the low bits. So a stale handle can be told from a live one, and still names its context. */
#ifndef EXPLORE_HANDLES_H
#define EXPLORE_HANDLES_H

#include <symexe/path.h>

#include "support/vector.h"

typedef struct handle_slot handle_slot;

/* A zeroed one is empty. */
typedef struct {
    VECTOR(void *) blocks;
    handle_slot *oldest_free, *newest_free;
    size_t free_count;
    char *unused;
    size_t unused_count;
} handle_table;

/* Returns NULL when memory runs out. */
sx_path *handle_new(heap *h, handle_table *table, sx_context *cx, void *owner);
void handle_retire(handle_table *table, sx_path *handle);
void handle_table_free(heap *h, handle_table *table);

/* Neither takes NULL. */
sx_context *handle_context(const sx_path *handle);
void *handle_owner(const sx_path *handle); /* NULL if it is stale */

#endif
