/* Bytes that a load took from past the end of its object, where a compiler may have meant no harm.
 *
 * gcc loads a 6-byte structure as one word if it knows the address to be aligned, since such a load
 * cannot reach another page. That looks the same as an overrun. So the extra bytes are unwritten
 * memory, and the load is a fault only once something depends on them. */
#ifndef PATH_OVERREAD_H
#define PATH_OVERREAD_H

#include "path/path.h"

/* Gives `count` such bytes, the lowest first. `load` describes it for a fault, and is copied. */
void path_overread(path *p, unsigned count, const char *load, term *bytes);

/* A fault if such bytes can change `x`. `use` is "a branch". Returns whether the path lives on. */
bool path_check_overread(path *p, term x, const char *use);

#endif
