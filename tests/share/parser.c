/* A target with 4^size paths, some through a jump table, and no fault. */
#include <stddef.h>
#include <stdint.h>

static int doubled(int x) { return 2 * x; }
static int negated(int x) { return -x; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static int (*const steps[])(int) = {doubled, negated};
    int total = 1;
    for (size_t i = 0; i < size; i++) {
        total = steps[data[i] & 1](total);
        if (data[i] > 100)
            total++;
    }
    return total;
}
