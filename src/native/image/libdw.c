#include "native/image/libdw.h"

#include "support/lazy_library.h"
#include "support/vector.h"

#if LOADS_LIBDW
libdw_functions libdw;
#else
#define ADDRESS_OF(name) name,
libdw_functions libdw = {LIBDW_FUNCTIONS(ADDRESS_OF)};
#endif

#define ENTRY(name) {#name, &libdw.name},

bool libdw_load(heap *h)
{
    static const lazy_function functions[] = {LIBDW_FUNCTIONS(ENTRY)};
    static atomic_bool is_ready;
    return lazy_library_load(h, LIBRARY_LIBDW, functions, COUNT_OF(functions), &is_ready);
}
