/* No branch leads to this overflow: only one value of a word makes the index too large. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint8_t *table;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    table = calloc(1, 16);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t word;
    if (size < sizeof word)
        return 0;
    memcpy(&word, data, sizeof word);
    volatile uint8_t *copy = malloc(16);
    if (!copy)
        return 0;
    copy[((uint64_t)(word * 2654435761U) + 1) >> 28] = table[0];
    free((void *)copy);
    return 0;
}
