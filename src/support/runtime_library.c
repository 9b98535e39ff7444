#include "support/runtime_library.h"

#include <string.h>

/* glibc's names carry their versions, since a project may well call its own library libm.so or
 * librt.so. Stored fingerprints depend on this list, so it takes no name that is in use today. */
static const char *const prefixes[] = {
    "ld-linux",    "libc.so.6",   "libm.so.6",    "libmvec.so.1", "libpthread.so.0", "libdl.so.2",
    "librt.so.1",  "libgcc_s.so", "libstdc++.so", "libc++.so",    "libc++abi.so",    "libasan.so",
    "libubsan.so", "liblsan.so",  "libtsan.so",   "libclang_rt.", "libcmocka.so"};

bool is_runtime_library(const char *name)
{
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}
