#include "solver/base/z3_library.h"

#include "support/lazy_library.h"
#include "support/vector.h"

#if LOADS_Z3
z3_functions z3;
#else
#define ADDRESS_OF(name) Z3_##name,
z3_functions z3 = {Z3_FUNCTIONS(ADDRESS_OF)};
#endif

#define ENTRY(name) {"Z3_" #name, &z3.name},

bool z3_load(heap *h)
{
    static const lazy_function functions[] = {Z3_FUNCTIONS(ENTRY)};
    static atomic_bool is_ready;
    return lazy_library_load(h, LIBRARY_Z3, functions, COUNT_OF(functions), &is_ready);
}
