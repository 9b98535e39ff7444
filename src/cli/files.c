#include "cli/files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/complain.h"

void make_folders_for(const char *name)
{
    char folder[PATH_MAX];
    for (const char *slash = name; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - name), name);
        mkdir(folder, S_IRWXU | S_IRWXG | S_IRWXO);
    }
}

static FILE *start_file(const char *name)
{
    make_folders_for(name);
    return fopen(name, "w");
}

static bool end_file(FILE *file, bool is_written, const char *name)
{
    return (file && fclose(file) == 0 && is_written) ||
           complain("cannot write %s: %s", name, strerror(errno));
}

bool file_create(const char *name, const void *bytes, size_t size)
{
    FILE *file = start_file(name);
    return end_file(file, file && (!size || fwrite(bytes, 1, size, file) == size), name);
}

bool file_copy(const char *from, const char *to)
{
    FILE *source = fopen(from, "r"), *file = source ? start_file(to) : NULL;
    char block[BUFSIZ];
    bool is_written = file;
    for (size_t size; is_written && (size = fread(block, 1, sizeof block, source));)
        is_written = fwrite(block, 1, size, file) == size;
    if (source)
        fclose(source);
    return end_file(file, is_written, to);
}
