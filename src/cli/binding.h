/* Opens the user's object so that it uses its own definitions, as a program linked from it would.
 *
 * The loader looks in the command's libraries first, so an object's own strncpy(), or a variable
 * called `stat`, would be glibc's. RTLD_DEEPBIND turns that order round, but also for what the
 * object does not define: it would get a sanitizer's malloc() while libc keeps its own, and a stale
 * copy of `environ`. So the loader binds as usual, and what should have stayed among the user's
 * objects is bound again before any constructor runs. */
#ifndef CLI_BINDING_H
#define CLI_BINDING_H

#include "cli/loaded.h"

/* A plain name may also be a file of the working folder. Binding is lazy, so that a function that
 * is missing matters only to the paths that call it. Returns NULL after complaining. */
loaded_object *open_library(const char *name);

/* The same for an object that is loaded already, with no complaint. */
loaded_object *find_library(const char *name);

#endif
