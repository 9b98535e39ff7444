/* Terms that have so few values that each may get a path of its own. What follows is then on
 * constants: memory needs no choice among its bytes, and a function of the host can be called. */
#ifndef PATH_FEW_VALUES_H
#define PATH_FEW_VALUES_H

#include "path/path.h"

/* Whether `x` has at most `most` values, as far as its range and its input bytes show. */
bool path_has_few_values(path *p, term x, uint64_t most);

#endif
