#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/text.h"

enum { FIRST_READ_BYTES = 4096, PATH_BYTES = 4096, TEMPORARY_NAMES = 1000 };

sx_status file_error(error_record *error, const char *action, const char *name)
{
    int cause = errno;
    char words[128] = "unknown error";
    (void)strerror_r(cause, words, sizeof words);
    error_set(error, cause == ENOMEM ? SX_ERROR_MEMORY : SX_ERROR_IO, "cannot %s %s: %s", action,
              excerpt_of(name).text, words);
    errno = cause;
    return error->status;
}

/* Fails with EFBIG past the limit. The caller frees `*contents` in any case. */
static bool read_to_end(int descriptor, size_t limit, char **contents, size_t *size)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    uintmax_t expected = S_ISREG(status.st_mode) ? (uintmax_t)status.st_size : 0;
    size_t capacity = 0;
    for (*size = 0; expected <= limit && *size <= limit;) {
        if (*size == capacity) {
            capacity = capacity ? capacity * 2 : (size_t)expected + FIRST_READ_BYTES;
            capacity = capacity > limit ? limit + 1 : capacity;
            char *grown = realloc(*contents, capacity);
            if (!grown) {
                errno = ENOMEM;
                return false;
            }
            *contents = grown;
        }
        ssize_t count = read(descriptor, *contents + *size, capacity - *size);
        if (count > 0) {
            *size += (size_t)count;
        } else if (count == 0) {
            (*contents)[*size] = '\0';
            return true;
        } else if (errno != EINTR) {
            return false;
        }
    }
    errno = EFBIG;
    return false;
}

char *file_read(const char *name, size_t limit, size_t *size, error_record *error)
{
    char *contents = NULL;
    int descriptor = open(name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || !read_to_end(descriptor, limit, &contents, size)) {
        if (errno == EFBIG)
            error_set(error, SX_ERROR_FORMAT, "%s is too large: the limit is %zu bytes",
                      excerpt_of(name).text, limit);
        else
            file_error(error, "read", name);
        free(contents);
        contents = NULL;
    }
    if (descriptor >= 0)
        close(descriptor);
    return contents;
}

/* Returns 0, or the cause of the failure. */
static int write_all(int descriptor, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count == 0 ? ENOSPC : errno;
    }
    return 0;
}

static void discard_signal(int number)
{
    sigset_t pending, wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, number);
    if (sigpending(&pending) == 0 && sigismember(&pending, number))
        sigwait(&wanted, &number);
}

void file_hold_signals(sigset_t *usual)
{
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGXFSZ);
    sigaddset(&held, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &held, usual);
}

void file_release_signals(const sigset_t *usual) { pthread_sigmask(SIG_SETMASK, usual, NULL); }

bool file_write_and_close_held(int descriptor, const void *bytes, size_t size,
                               const sigset_t *usual)
{
    int cause = size > LARGEST_STORED_FILE ? EFBIG : write_all(descriptor, bytes, size);
    if (!cause)
        return close(descriptor) == 0;
    int raised = cause == EFBIG ? SIGXFSZ : cause == EPIPE ? SIGPIPE : 0;
    if (raised && !sigismember(usual, raised))
        discard_signal(raised);
    close(descriptor);
    errno = cause;
    return false;
}

bool file_write_and_close(int descriptor, const void *bytes, size_t size)
{
    sigset_t usual;
    file_hold_signals(&usual);
    bool written = file_write_and_close_held(descriptor, bytes, size, &usual);
    file_release_signals(&usual);
    return written;
}

/* Creates a new file in the folder of `name`, since a rename cannot cross file systems. */
static int create_beside(const char *name, char temporary[PATH_BYTES])
{
    const char *slash = strrchr(name, '/');
    for (unsigned attempt = 0; attempt < TEMPORARY_NAMES; attempt++) {
        writer w = writer_to_buffer(temporary, PATH_BYTES);
        write_bytes(&w, name, slash ? (size_t)(slash + 1 - name) : 0);
        write_format(&w, TEMPORARY_PREFIX "%ld-%u", (long)getpid(), attempt);
        if (w.length >= PATH_BYTES) {
            errno = ENAMETOOLONG;
            break;
        }
        int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

bool file_replace(const char *name, const void *bytes, size_t size)
{
    struct stat status;
    if (lstat(name, &status) == 0 && !S_ISREG(status.st_mode)) {
        int target = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        return target >= 0 && file_write_and_close(target, bytes, size);
    }
    char temporary[PATH_BYTES];
    int descriptor = create_beside(name, temporary);
    if (descriptor < 0)
        return false;
    if (file_write_and_close(descriptor, bytes, size) && rename(temporary, name) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}
