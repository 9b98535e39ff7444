/* Finds the terms that waiting paths still hold, so that the rest can be swept. */
#ifndef PATH_COLLECT_H
#define PATH_COLLECT_H

#include "path/path.h"

typedef struct {
    workspace *shared;
    uint32_t round; /* new for each collection */
    map visited;    /* what several paths share */
} collection;

void collection_keep(collection *c, const path *p);

/* Sweeps every term that is neither permanent nor kept. Returns false if that was cut short. */
bool collection_finish(collection *c);

#endif
