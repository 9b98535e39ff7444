/* Three fields that are compared only after arithmetic, so no operand appears in the input. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t field[3];
    if (size < sizeof field)
        return 0;
    memcpy(field, data, sizeof field);
    if (field[0] * 2654435761U + 12345 != 0x600df00d)
        return 0;
    if ((field[1] ^ field[1] >> 7) - field[0] != 0x0badcafe)
        return 0;
    if (field[2] * 3 + field[1] * 5 != 0x12345678)
        return 0;
    abort();
}
