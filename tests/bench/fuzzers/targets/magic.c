/* Four magic numbers in a row: the gate that comparison logging was made for. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint64_t magic[] = {0x1a0a0d474e5089, 0xfeedfacecafebeef, 0x0123456789abcdef,
                                     0x5ca1ab1e0ddba11};
    if (size < sizeof magic)
        return 0;
    for (size_t i = 0; i < sizeof magic / sizeof *magic; i++) {
        uint64_t word;
        memcpy(&word, data + i * sizeof word, sizeof word);
        if (word != magic[i])
            return 0;
    }
    abort();
}
