#include "native/image/demangle.h"

#include <stdlib.h>
#include <string.h>

#include "native/image/state.h"

/* Weak, since a C host need not link C++'s library. Z3 brings it into the process. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((weak)) char *__cxa_demangle(const char *name, char *to, size_t *size, int *status);

char *demangle(const char *mangled)
{
    int status;
    return __cxa_demangle ? __cxa_demangle(mangled, NULL, NULL, &status) : NULL;
}

const char *image_demangled(image *im, const char *symbol)
{
    if (strncmp(symbol, "_Z", strlen("_Z")) != 0)
        return symbol;
    uint64_t *known = map_insert(im->heap, &im->demangled, (uintptr_t)symbol);
    if (known && !*known) {
        char *name = demangle(symbol);
        *known = (uintptr_t)(name ? image_keep(im, name, strlen(name) + 1) : symbol);
        free(name);
    }
    return known && *known ? (const char *)*known : symbol;
}
