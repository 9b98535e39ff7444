/* A harness that the engine cannot always follow, and that has no defect. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile double sink;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = malloc(size + 1);
    if (!text)
        return 0;
    memcpy(text, data, size);
    text[size] = '\0';
    if (text[0] == 'S')
        sink = access("/", F_OK);
    else if (text[0] == 'F')
        sink = strtod(text + 1, NULL);
    for (size_t i = 0; i < size; i++)
        if ((data[i] * data[size - 1 - i]) % 251 == 17)
            sink = sink / 3 + data[i];
    free(text);
    return 0;
}
