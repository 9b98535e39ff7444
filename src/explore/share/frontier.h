/* Saves what is left of a search now and then, so that a run which is killed can be resumed. */
#ifndef EXPLORE_SHARE_FRONTIER_H
#define EXPLORE_SHARE_FRONTIER_H

#include "explore/share/search.h"

/* Between paths: if a save is due, puts the subspaces of all that wait, and returns true. */
bool frontier_put_if_due(sx_context *cx, search *s, encoder *out);

/* Replaces the folder's ledger, and its shards with these. */
void frontier_save(sx_context *cx, search *s, const shard_list *shards);

/* The hook `between_paths` of a search with no workers. */
void frontier_save_if_due(search_hooks *hooks);

#endif
