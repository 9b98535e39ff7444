#ifndef TESTS_BENCH_PEAK_MEMORY_H
#define TESTS_BENCH_PEAK_MEMORY_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Linux's VmHWM, or -1. getrusage() would include the process that started this one. */
static inline long peak_kilobytes(void)
{
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return -1;
    long peak = -1;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, label, sizeof label - 1) == 0)
            peak = strtol(line + sizeof label - 1, NULL, 10);
    fclose(status);
    return peak;
}

#endif
