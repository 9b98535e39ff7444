/* Skips the pages of zeros in a block. A huge input is mostly zeros, which take no memory as long
 * as nothing writes them. */
#ifndef SUPPORT_ZEROS_H
#define SUPPORT_ZEROS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* `size` is at least 1. */
static inline bool is_all_equal(const uint8_t *bytes, size_t size, uint8_t byte)
{
    return *bytes == byte && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* NULL stands for zeros. */
static inline bool is_all_zeros(const uint8_t *bytes, size_t size)
{
    return !bytes || is_all_equal(bytes, size, 0);
}

/* Moves `*at` on, by pages of `step` bytes, to the next one that is not all zeros. Returns the size
 * of that page, which is less for the last one, or 0 if there is none. */
static inline size_t next_nonzero_page(const uint8_t *bytes, size_t size, size_t step, size_t *at)
{
    for (; *at < size; *at += step) {
        size_t count = size - *at < step ? size - *at : step;
        if (!is_all_zeros(bytes + *at, count))
            return count;
    }
    return 0;
}

#endif
