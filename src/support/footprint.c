#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RUSAGE_THREAD and syscall() */
#include "support/footprint.h"

#if defined(__linux__) && defined(__GNUC__)
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WHOLE = 1024, LINE_BYTES = 256 };

/* Positions in the files of proc(5); the last counts from the end of the command's name. */
enum { STATM_RESIDENT = 1, STATM_SHARED = 2, STAT_MINOR_FAULTS = 8 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier): sanitizers that replace malloc() define it. */
extern size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static bool read_line(const char *file, char line[LINE_BYTES])
{
    int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t size = read(descriptor, line, LINE_BYTES - 1);
    close(descriptor);
    line[size > 0 ? size : 0] = '\0';
    return size > 0;
}

static uint64_t field(const char *text, unsigned index)
{
    for (; text && index > 0; index--)
        text = strchr(text + 1, ' ');
    return text ? strtoull(text, NULL, 10) : 0;
}

static uint64_t faults(int who)
{
    struct rusage usage;
    return getrusage(who, &usage) == 0 ? (uint64_t)usage.ru_minflt : 0;
}

bool footprint_update(footprint *f, uint64_t helper_faults)
{
    char line[LINE_BYTES];
    if (__sanitizer_get_current_allocated_bytes || !read_line("/proc/self/statm", line))
        return false;
    /* Pages of files, such as code and debug information, can be dropped and are left out. */
    uint64_t pages = field(line, STATM_RESIDENT) - field(line, STATM_SHARED);
    uint64_t resident = pages * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t own = faults(RUSAGE_THREAD) + helper_faults, all = faults(RUSAGE_SELF);
    if (!f->started) {
        *f = (footprint){.started = true, .resident = resident, .share = WHOLE};
    } else if (all > f->all_faults) {
        uint64_t part = own > f->own_faults ? own - f->own_faults : 0, whole = all - f->all_faults;
        f->share = part < whole ? (WHOLE * part + whole / 2) / whole : WHOLE;
    }
    f->growth += ((int64_t)resident - (int64_t)f->resident) / WHOLE * (int64_t)f->share;
    f->resident = resident;
    f->own_faults = own;
    f->all_faults = all;
    return true;
}

long footprint_thread(void) { return syscall(SYS_gettid); }

uint64_t footprint_faults_of(long thread)
{
    char file[LINE_BYTES], line[LINE_BYTES];
    snprintf(file, sizeof file, "/proc/self/task/%ld/stat", thread);
    return read_line(file, line) ? field(strrchr(line, ')'), STAT_MINOR_FAULTS) : 0;
}
#else
bool footprint_update(footprint *f, uint64_t helper_faults)
{
    (void)f, (void)helper_faults;
    return false;
}

long footprint_thread(void) { return 0; }

uint64_t footprint_faults_of(long thread)
{
    (void)thread;
    return 0;
}
#endif
