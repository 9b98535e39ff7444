#include "disk_failures/failing_disk.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static pid_t victim;
static long steps_left;
static disk_failure planned;

void disk_fail_after(long steps, disk_failure kind)
{
    victim = getpid();
    steps_left = steps;
    planned = kind;
}

bool disk_repair(void)
{
    victim = 0;
    return steps_left < 0;
}

static bool is_due(bool needs_room)
{
    if (victim != getpid())
        return false;
    steps_left--;
    return steps_left == -1 || (steps_left < 0 && planned == STAY_FULL && needs_room);
}

static int strike(void)
{
    if (planned == KILL)
        raise(SIGKILL);
    errno = planned == STAY_FULL ? ENOSPC : EIO;
    return -1;
}

static bool creates(int flags) { return flags & O_CREAT; }

static bool is_written_file(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names */
ssize_t __real_write(int descriptor, const void *bytes, size_t size);
ssize_t __wrap_write(int descriptor, const void *bytes, size_t size)
{
    if (!is_written_file(descriptor) || !is_due(true))
        return __real_write(descriptor, bytes, size);
    __real_write(descriptor, bytes, size / 2);
    return strike();
}

/* As on a network file system, which finds out late that it could not keep the bytes. */
int __real_close(int descriptor);
int __wrap_close(int descriptor)
{
    if (!is_written_file(descriptor) || !is_due(true))
        return __real_close(descriptor);
    if (planned != KILL && ftruncate(descriptor, lseek(descriptor, 0, SEEK_END) / 2) != 0)
        raise(SIGABRT);
    __real_close(descriptor);
    return strike();
}

#define WRAP(name, parameters, arguments, due)                                                     \
    int __real_##name parameters;                                                                  \
    int __wrap_##name parameters { return due ? strike() : __real_##name arguments; }

WRAP(open, (const char *name, int flags, mode_t mode), (name, flags, mode),
     creates(flags) && is_due(true))
WRAP(open64, (const char *name, int flags, mode_t mode), (name, flags, mode),
     creates(flags) && is_due(true))
WRAP(openat, (int at, const char *name, int flags, mode_t mode), (at, name, flags, mode),
     creates(flags) && is_due(true))
WRAP(openat64, (int at, const char *name, int flags, mode_t mode), (at, name, flags, mode),
     creates(flags) && is_due(true))
WRAP(rename, (const char *from, const char *to), (from, to), is_due(true))
WRAP(renameat, (int at, const char *from, int in, const char *to), (at, from, in, to), is_due(true))
WRAP(unlink, (const char *name), (name), is_due(false))
WRAP(unlinkat, (int at, const char *name, int flags), (at, name, flags), is_due(false))
WRAP(mkdir, (const char *name, mode_t mode), (name, mode), is_due(true))
WRAP(mkdirat, (int at, const char *name, mode_t mode), (at, name, mode), is_due(true))
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */
