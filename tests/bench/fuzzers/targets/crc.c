/* A chunk whose CRC-32 is checked before its type and length are looked at. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 16 };

static uint32_t crc32(const uint8_t *bytes, size_t size)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
    }
    return ~crc;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t stored, length;
    if (size < CHUNK + sizeof stored)
        return 0;
    memcpy(&stored, data + CHUNK, sizeof stored);
    if (stored != crc32(data, CHUNK) || memcmp(data, "IHDR", 4) != 0)
        return 0;
    memcpy(&length, data + 4, sizeof length);
    if (length == 0x00c0ffee)
        abort();
    return 0;
}
