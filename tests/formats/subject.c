/* The code behind the stored report and its frontier. Its lines must stay where they are. */
#include <stddef.h>
#include <stdint.h>

static int option_length(const uint8_t *data, size_t at) { return data[at + 1]; }

__attribute__((section(".subject"))) int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || (data[0] != 'T' && data[0] != 'W'))
        return 0;
    if (size > 9)
        return 1;
    return option_length(data, size - 1);
}
