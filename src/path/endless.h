/* A path that has come back to a state which it was in before, and so never ends. */
#ifndef PATH_ENDLESS_H
#define PATH_ENDLESS_H

#include "path/path.h"

/* Ends the path, with a gap that gives an input. `reported` has the functions that have one. */
void path_end_in_endless_loop(path *p, map *reported);

#endif
