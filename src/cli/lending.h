/* In a program, the C++ library allocates with the program's operator new and malloc(). The command
 * needs that library for its solver, so it has the user's only while constructors run for real. The
 * engine's models do the same on paths. */
#ifndef CLI_LENDING_H
#define CLI_LENDING_H

#include "cli/loaded.h"

/* NULL if the process has none. */
const loaded_object *cxx_library(void);

/* Binds the C++ library to the allocation functions that `object` defines. */
void lend_allocator(const loaded_object *object);

/* Binds it as it was. */
void reclaim_allocator(void);

#endif
