/* Checks the public structures that start with their size, so that later versions can grow them. */
#ifndef SUPPORT_STRUCTURE_H
#define SUPPORT_STRUCTURE_H

#include <stdbool.h>
#include <stddef.h>

/* One that claims more was never filled in, and is not read that far. */
enum { LARGEST_STRUCTURE = 1024 };

static inline bool structure_size_is_set(size_t size, size_t least)
{
    return size >= least && size <= LARGEST_STRUCTURE && size % sizeof(void *) == 0;
}

/* Ignoring what a later version's field asks for could prove the wrong thing. */
static inline bool structure_sets_newer_field(const void *structure, size_t size, size_t known)
{
    for (size_t at = known; at < size; at++)
        if (((const char *)structure)[at])
            return true;
    return false;
}

#endif
