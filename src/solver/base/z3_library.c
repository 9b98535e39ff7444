#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include "solver/base/z3_library.h"

#include "solver/z3_location.h"

#ifdef Z3_SONAME
#include <dlfcn.h>
#include <errno.h>

#include "support/fork_guard.h"

/* Its constructors end the process if they cannot allocate, and its code takes address space. */
enum { ROOM_TO_LOAD = 64 << 20 };

z3_functions z3;

#define LOOK_UP(name) found &= (z3.name = (__typeof__(z3.name))dlsym(library, "Z3_" #name)) != NULL;

static bool open_library(void)
{
    /* Even for a library that is there, dlopen() would call a program's own malloc(). */
    void *library = dlsym(RTLD_NEXT, "Z3_mk_config") ? RTLD_NEXT : dlopen(Z3_SONAME, RTLD_LAZY);
    if (!library)
        library = dlopen(Z3_FOLDER "/" Z3_SONAME, RTLD_LAZY);
    bool found = library;
    if (library) {
        Z3_FUNCTIONS(LOOK_UP)
    }
    if (!found)
        dlerror();
    return found;
}

bool z3_load(heap *h)
{
    static bool is_loaded;
    int host_error = errno; /* compiled code under test shares it with the library */
    fork_guard_lock();
    bool is_ready = is_loaded = is_loaded || (heap_has_room(h, ROOM_TO_LOAD) && open_library());
    fork_guard_unlock();
    errno = host_error;
    return is_ready;
}

const char *z3_library_name(void) { return Z3_SONAME; }
#else
#define ADDRESS_OF(name) Z3_##name,
z3_functions z3 = {Z3_FUNCTIONS(ADDRESS_OF)};

bool z3_load(heap *h)
{
    (void)h;
    return true;
}

const char *z3_library_name(void) { return ""; }
#endif
