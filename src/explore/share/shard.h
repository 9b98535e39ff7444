/* Subspaces of the input space, as bytes: see docs/formats.md. */
#ifndef EXPLORE_SHARE_SHARD_H
#define EXPLORE_SHARE_SHARD_H

#include "explore/paths.h"
#include "support/codec.h"

/* Each holds a reference. */
typedef VECTOR(chain *) subspace_list;

bool subspace_list_add(heap *h, subspace_list *list, chain *subspace);
void subspace_list_free(heap *h, subspace_list *list);

/* Subspaces that are the same list are written once. */
void put_subspaces(encoder *e, term_pool *pool, chain *const *subspaces, size_t count);

/* Appends them to `out`. Terms that it builds are not kept from a collection. */
void take_subspaces(decoder *d, term_pool *pool, subspace_list *out);

#endif
