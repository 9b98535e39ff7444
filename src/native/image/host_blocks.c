/* The sizes of blocks that the host's allocator made. malloc_usable_size() would crash on an
 * address that is no block's, so glibc's headers are read and checked here. */
#include <malloc.h>
#include <string.h>

#include "native/image/image.h"
#include "native/layout.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): a sanitizer's allocator has these */
__attribute__((weak)) int __sanitizer_get_ownership(const volatile void *block);
__attribute__((weak)) size_t __sanitizer_get_allocated_size(const volatile void *block);
/* NOLINTEND(bugprone-reserved-identifier) */

/* A chunk starts with two words: the size of what lies before it, and its own with three flags. */
enum { HEADER_BYTES = 2 * WORD_BYTES, LEAST_CHUNK_BYTES = 2 * HEADER_BYTES };
enum { PREVIOUS_IN_USE = 1, MAPPED_ALONE = 2, CHUNK_FLAGS = 7 };

static bool read_header(image *im, uint64_t chunk, uint64_t header[2])
{
    const uint8_t *bytes = chunk % HEADER_BYTES == 0 ? image_page(im, chunk) : NULL;
    if (bytes)
        memcpy(header, bytes + chunk % HOST_PAGE_BYTES, HEADER_BYTES);
    return bytes;
}

static bool size_in_glibc(image *im, uint64_t address, uint64_t *size)
{
    uint64_t chunk = address - HEADER_BYTES, header[2], next[2];
    if (!read_header(im, chunk, header))
        return false;
    uint64_t bytes = header[1] & ~(uint64_t)CHUNK_FLAGS;
    if (bytes < LEAST_CHUNK_BYTES || bytes - 1 > image_mapping_at(im, chunk).addresses.most - chunk)
        return false;
    if (header[1] & MAPPED_ALONE) {
        *size = bytes - HEADER_BYTES;
        return (chunk - header[0]) % HOST_PAGE_BYTES == 0 && (chunk + bytes) % HOST_PAGE_BYTES == 0;
    }
    *size = bytes - WORD_BYTES; /* it has the use of the next chunk's first word */
    return read_header(im, chunk + bytes, next) && next[1] & PREVIOUS_IN_USE;
}

bool image_block_size(image *im, uint64_t address, uint64_t *size)
{
    if (!__sanitizer_get_ownership)
        return image_module_role(im, (uintptr_t)malloc_usable_size) == MODULE_RUNTIME &&
               size_in_glibc(im, address, size);
    if (!__sanitizer_get_ownership((const void *)address))
        return false;
    *size = __sanitizer_get_allocated_size((const void *)address);
    return true;
}
