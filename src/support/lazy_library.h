/* Shared libraries that many runs never call, and that are loaded only when one does. The build
 * finds their names. Where it cannot, or the system is not Linux, they are linked as usual. */
#ifndef SUPPORT_LAZY_LIBRARY_H
#define SUPPORT_LAZY_LIBRARY_H

#include <stdatomic.h>

#include "lazy_locations.h"
#include "support/heap.h"

typedef enum { LIBRARY_Z3, LIBRARY_LIBDW, LAZY_LIBRARY_COUNT } lazy_library;

/* The name by which it is loaded; "" if it is linked. */
const char *lazy_library_name(lazy_library which);

typedef struct {
    const char *name;
    void *pointer; /* to a pointer to a function, which gets its address */
} lazy_function;

/* Loads it for good, and looks the functions up unless `*is_ready` says that this has been done.
 * Not between fork_guard_lock() and its unlocking. A lack of memory shows in the heap. */
bool lazy_library_load(heap *h, lazy_library which, const lazy_function *functions, size_t count,
                       atomic_bool *is_ready);

#endif
