#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): for nftw() */

#include "common/scratch.h"

#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/text.h"

static char scratch[4096];

int enter_scratch(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/symexe-XXXXXX",
             parent && *parent == '/' ? parent : "/tmp");
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *name, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(name);
}

int leave_scratch(void **state)
{
    enum { OPEN_FOLDERS = 8 };
    (void)state;
    return chdir("..") || nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void put_file(const char *name, const void *bytes, size_t size)
{
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void put_text_file(const char *name, const char *text) { put_file(name, text, strlen(text)); }

const char *file_contents(const char *name, size_t *size)
{
    static char contents[1 << 16];
    FILE *file = fopen(name, "rb");
    assert_non_null(file);
    size_t length = fread(contents, 1, sizeof contents - 1, file);
    fclose(file);
    contents[length] = '\0';
    if (size)
        *size = length;
    return contents;
}

const char *folder_listing(const char *name)
{
    static const char *const patterns[] = {".[!.]*", "*"};
    static char listing[4096];
    writer w = writer_to_buffer(listing, sizeof listing);
    for (size_t i = 0; i < 2; i++) {
        char pattern[256];
        glob_t found;
        snprintf(pattern, sizeof pattern, "%s/%s", name, patterns[i]);
        if (glob(pattern, 0, NULL, &found) != 0)
            continue;
        for (size_t at = 0; at < found.gl_pathc; at++)
            write_format(&w, "%s ", found.gl_pathv[at] + strlen(name) + 1);
        globfree(&found);
    }
    return listing;
}

void pretend_disk_is_full(bool full)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = full ? 2 : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}
