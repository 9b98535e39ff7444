/* 64-bit FNV-1a, for what is stored: checksums, keys and fingerprints. It can never change. */
#ifndef SUPPORT_DIGEST_H
#define SUPPORT_DIGEST_H

#include <stdint.h>
#include <string.h>

#define EMPTY_DIGEST UINT64_C(0xcbf29ce484222325)

static inline uint64_t digest_add_byte(uint64_t digest, uint8_t byte)
{
    return (digest ^ byte) * UINT64_C(0x100000001b3);
}

static inline uint64_t digest_add(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = digest_add_byte(digest, ((const uint8_t *)bytes)[i]);
    return digest;
}

static inline uint64_t digest_of(const void *bytes, size_t size)
{
    return digest_add(EMPTY_DIGEST, bytes, size);
}

/* As eight bytes, least significant first. */
static inline uint64_t digest_add_number(uint64_t digest, uint64_t number)
{
    for (unsigned shift = 0; shift < 64; shift += 8)
        digest = digest_add_byte(digest, (uint8_t)(number >> shift));
    return digest;
}

/* With its terminator. NULL counts as empty. */
static inline uint64_t digest_add_text(uint64_t digest, const char *text)
{
    return digest_add_byte(text ? digest_add(digest, text, strlen(text)) : digest, 0);
}

#endif
