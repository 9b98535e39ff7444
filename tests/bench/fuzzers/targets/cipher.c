/* A password that is stored under a rolling key, and compared a byte at a time. */
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint8_t stored[] = {0x3c, 0x91, 0x5e, 0xd7, 0x08, 0xa3, 0x6b, 0xf2,
                                     0x47, 0x1d, 0xc9, 0x80, 0x35, 0xee, 0x72, 0x9a,
                                     0x24, 0xb8, 0x53, 0x0f, 0xe1, 0x66, 0xad, 0x19};
    if (size < sizeof stored)
        return 0;
    uint8_t key = 0x5a;
    for (size_t i = 0; i < sizeof stored; i++) {
        if ((data[i] ^ key) != stored[i])
            return 0;
        key = (uint8_t)(key * 5 + data[i]);
    }
    abort();
}
