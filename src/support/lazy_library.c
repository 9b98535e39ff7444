#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include "support/lazy_library.h"

#include <errno.h>
#include <string.h>

#include "support/fork_guard.h"

#if LOADS_Z3 || LOADS_LIBDW
#include <dlfcn.h>
#endif

/* Z3's constructors end the process if they cannot allocate, and code takes address space. */
static const struct {
    const char *soname, *path, *any_function;
    size_t room;
} libraries[LAZY_LIBRARY_COUNT] = {
    [LIBRARY_Z3] = {Z3_SONAME, Z3_PATH, "Z3_mk_config", 64 << 20},
    [LIBRARY_LIBDW] = {LIBDW_SONAME, LIBDW_PATH, "dwarf_begin", 4 << 20}};

const char *lazy_library_name(lazy_library which) { return libraries[which].soname; }

#if LOADS_Z3 || LOADS_LIBDW
static bool look_up(lazy_library which, const lazy_function *functions, size_t count)
{
    /* The command links these itself, since dlopen() would call a program's own malloc(). */
    void *library = dlsym(RTLD_NEXT, libraries[which].any_function)
                        ? RTLD_NEXT
                        : dlopen(libraries[which].soname, RTLD_LAZY);
    if (!library)
        library = dlopen(libraries[which].path, RTLD_LAZY);
    bool found = library;
    for (size_t i = 0; found && i < count; i++) {
        void *address = dlsym(library, functions[i].name);
        memcpy(functions[i].pointer, &address, sizeof address);
        found = address;
    }
    if (!found)
        dlerror();
    return found;
}
#else
static bool look_up(lazy_library which, const lazy_function *functions, size_t count)
{
    (void)which, (void)functions, (void)count;
    return false;
}
#endif

bool lazy_library_load(heap *h, lazy_library which, const lazy_function *functions, size_t count,
                       atomic_bool *is_ready)
{
    if (*is_ready || !*lazy_library_name(which))
        return true;
    int host_error = errno; /* compiled code under test shares it with the library */
    fork_guard_lock();
    if (!*is_ready)
        *is_ready = heap_has_room(h, libraries[which].room) && look_up(which, functions, count);
    fork_guard_unlock();
    errno = host_error;
    return *is_ready;
}
