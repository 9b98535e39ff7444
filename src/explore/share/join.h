/* Joins the reports of a search's shards into one. */
#ifndef EXPLORE_SHARE_JOIN_H
#define EXPLORE_SHARE_JOIN_H

#include "explore/context.h"

/* As sx_merge_shards(), on arguments that have been checked. */
sx_verdict join_folders(sx_context *cx, const char *const *folders, size_t count);

#endif
