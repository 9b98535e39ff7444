/* Stands in for libFuzzer: runs a target on each file, and on beginnings of it. */
#include <stdio.h>

#include "parsers/targets.h"

enum { MOST_CUTS = 200 };

int main(int argc, char **argv)
{
    static uint8_t data[1 << 16];
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 2; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file);
        size_t size = fread(data, 1, sizeof data, file);
        REQUIRE(feof(file) && fclose(file) == 0);
        for (size_t cut = 0; cut <= size; cut += 1 + size / MOST_CUTS)
            LLVMFuzzerTestOneInput(data, size - cut);
    }
    return 0;
}
