#include "support/file_name.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

const char *file_name_join(const char *folder, const char *name, char *buffer, size_t capacity)
{
    bool joins = folder && *folder && *name != '/';
    int size = snprintf(buffer, capacity, "%s%s%s", joins ? folder : "", joins ? "/" : "", name);
    if (size < 0 || (size_t)size >= capacity)
        return name;
    char *start = buffer + (*buffer == '/'), *end = start;
    size_t removable = 0;
    for (const char *part = start; *(part += strspn(part, "/"));) {
        size_t length = strcspn(part, "/");
        bool is_parent = length == 2 && strncmp(part, "..", length) == 0;
        if (is_parent && removable > 0) {
            removable--;
            while (end > start && *--end != '/')
                continue;
        } else if (length != 1 || *part != '.') {
            removable += !is_parent;
            if (end > start)
                *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part += length;
    }
    *end = '\0';
    return buffer;
}
