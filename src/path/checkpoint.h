/* Lets a child start from where it was forked, and not from the top of the body. That is for an
 * interpreter whose whole state can be saved. */
#ifndef PATH_CHECKPOINT_H
#define PATH_CHECKPOINT_H

#include "path/path.h"

/* Whether a checkpoint would be of use: the path can fork, and is not following its trail. */
bool path_wants_checkpoint(const path *p);

/* From now on a child runs the body with the path's memory and inputs as they are here, and with
 * `saved`, which is taken over. The body must then repeat exactly what followed this call.
 * Sharing the memory ends the use of its pages in place. */
void path_checkpoint(path *p, guest *saved);

/* Says that nothing forks before the next checkpoint, so that this one stops sharing the memory.
 * It does nothing while the path follows its trail. */
void path_end_checkpoint(path *p);

/* The state that this run of the body must go on from; NULL to start at the top. */
const guest *path_resumed_guest(const path *p);

/* For this layer and the drivers. */
typedef struct checkpoint {
    uint32_t references;
    progress then;
    guest *saved;
} checkpoint;

checkpoint *checkpoint_share(checkpoint *c);
void checkpoint_release(heap *h, checkpoint *c);

/* Readies a queued child to run. */
void path_rewind(path *p);

#endif
