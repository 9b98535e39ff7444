/* Regions of the input space, as bytes: see docs/formats.md. */
#ifndef EXPLORE_SHARE_SHARD_H
#define EXPLORE_SHARE_SHARD_H

#include "explore/paths.h"
#include "support/codec.h"

/* Each holds a reference. */
typedef VECTOR(chain *) region_list;

bool region_list_add(heap *h, region_list *list, chain *region);
void region_list_free(heap *h, region_list *list);

/* Regions that are the same list are written once. */
void put_regions(encoder *e, term_pool *pool, chain *const *regions, size_t count);

/* Appends them to `out`. Terms that it builds are not kept from a collection. */
void take_regions(decoder *d, term_pool *pool, region_list *out);

#endif
