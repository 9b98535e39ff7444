/* A pile is a series of writes at symbolic offsets to the elements of one array, with nothing else
 * done to that array in between. Once it is high, its writes are also kept as a log, and a read of
 * an element is one lookup in that, and not a choice for each write. */
#ifndef MEMORY_PILE_H
#define MEMORY_PILE_H

#include "memory/layer.h"

/* For a LAYER_WRITE that is about to be pushed: puts it on the pile below, or starts one. */
void pile_add(term_pool *pool, const contents *c, layer *write);

/* Whether the access is to a whole element of the pile that `write` is on. */
bool pile_holds(const term_pool *pool, const layer *write, const split_offset *at, unsigned bytes);

/* What the log knows that element by. */
term pile_position(term_pool *pool, const layer *write, const split_offset *at);

#endif
