/* Arbitrary bytes in a heap block of their exact size, whose ends the engine and a sanitizer both
 * guard. */
#ifndef ANY_BLOCK_H
#define ANY_BLOCK_H

#include <stdlib.h>
#include <string.h>

#include <symexe/property.h>

/* `size` may be symbolic, up to `most`. The caller frees the block. */
static inline void *any_block(const char *name, size_t size, size_t most)
{
    void *all = malloc(most), *block = malloc(size);
    if (!all || !block)
        abort();
    sx_any_bytes(name, all, most);
    memcpy(block, all, size);
    free(all);
    return block;
}

#endif
