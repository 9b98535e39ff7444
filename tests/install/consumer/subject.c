/* Code under test, for the command, the Python package and libFuzzer. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

uint32_t times_nine(uint32_t x) { return x * 9; }
uint32_t shift_and_add(uint32_t x) { return (x << 3) + x; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t word;
    if (size < sizeof word)
        return 0;
    memcpy(&word, data, sizeof word);
    if (word * 0x9e3779b97f4a7c15 >> 1 == 0x1234567890abcdef)
        abort();
    return 0;
}
