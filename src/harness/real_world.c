/* The inputs of the outside world in a real call. None makes or changes a real file. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/real_run.h"
#include "support/file.h"
#include "support/size_limits.h"

#ifdef __linux__
#include <stdio_ext.h>
#endif

static size_t padded_size(dealt_bytes dealt, size_t least)
{
    return dealt.size < least ? least : dealt.size;
}

DISTINCT char *sx_any_string(const char *name, size_t least, size_t most)
{
    sx_given(least <= most && least <= LARGEST_INPUT);
    dealt_bytes dealt = real_run_deal(name, least, most);
    loan *string = real_run_borrow(padded_size(dealt, least) + 1);
    if (string && dealt.size)
        memcpy(string->text, dealt.bytes, dealt.size);
    return string ? string->text : NULL;
}

DISTINCT void sx_any_packet(size_t least, size_t most)
{
    sx_given(least <= most);
    real_run_deal(PACKET_INPUT, least, most);
}

/* Returns a descriptor at the file's start, or -1. */
static int file_in_memory(const char *input, size_t least, size_t most)
{
    sx_given(least <= most);
    dealt_bytes dealt = real_run_deal(input, least, most);
#ifdef __linux__
    int file = memfd_create("symexe", MFD_CLOEXEC);
    if (file < 0 ||
        (file_write_and_close(dup(file), dealt.bytes, dealt.size) &&
         ftruncate(file, (off_t)padded_size(dealt, least)) == 0 && lseek(file, 0, SEEK_SET) == 0))
        return file;
    close(file);
#endif
    (void)dealt;
    return -1;
}

static void close_file(loan *file) { close(file->descriptor); }

DISTINCT const char *sx_any_file(const char *name, size_t least, size_t most)
{
    enum { ROOM = sizeof "/proc/self/fd/-2147483648" };
    char input[LONGEST_NAME + 1];
    snprintf(input, sizeof input, FILE_INPUT_PREFIX "%s", name && name[0] ? name : UNNAMED_INPUT);
    int descriptor = file_in_memory(input, least, most);
    loan *file = descriptor < 0 ? NULL : real_run_borrow(ROOM);
    if (!file) {
        close(descriptor);
        return ""; /* which names no file, whereas `name` might */
    }
    file->give_back = close_file;
    file->descriptor = descriptor;
    snprintf(file->text, ROOM, "/proc/self/fd/%d", descriptor);
    return file->text;
}

/* Takes the descriptor over. -1 closes standard input. */
static void replace_standard_input(int descriptor)
{
    if (descriptor != STDIN_FILENO) {
        dup2(descriptor, STDIN_FILENO);
        close(descriptor < 0 ? STDIN_FILENO : descriptor);
    }
#ifdef __linux__
    __fpurge(stdin);
#endif
    clearerr(stdin);
}

static void restore_standard_input(loan *earlier) { replace_standard_input(earlier->descriptor); }

DISTINCT void sx_any_stdin(size_t least, size_t most)
{
    loan *earlier = real_run_borrow(0);
    if (earlier) {
        earlier->give_back = restore_standard_input;
        earlier->descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    int descriptor = file_in_memory(STANDARD_INPUT, least, most);
    if (earlier)
        replace_standard_input(descriptor);
    else
        close(descriptor);
}
