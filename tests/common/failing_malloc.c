#include "common/failing_malloc.h"

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static long successes_left = -1, live;
static bool lasting, failed;

void fail_allocation_after(long count, bool for_good)
{
    successes_left = count;
    lasting = for_good;
    failed = false;
}

bool stop_failing_allocations(void)
{
    successes_left = -1;
    return failed;
}

long live_allocations(void) { return live; }

static bool must_fail(void)
{
    if (successes_left < 0)
        return false;
    if (successes_left > 0) {
        successes_left--;
        return false;
    }
    successes_left = lasting ? 0 : -1;
    errno = ENOMEM;
    return failed = true;
}

static void *counted(void *block)
{
    live += block != NULL;
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

void *__wrap_malloc(size_t size) { return must_fail() ? NULL : counted(__real_malloc(size)); }

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size)
{
    if (!block)
        return __wrap_malloc(size);
    return must_fail() ? NULL : __real_realloc(block, size);
}

void __wrap_free(void *block)
{
    live -= block != NULL;
    __real_free(block);
}

/* The C library allocates for these itself, and the caller frees. */
FILE *__real_open_memstream(char **text, size_t *size);
ssize_t __real_getdelim(char **line, size_t *room, int delimiter, FILE *from);

FILE *__wrap_open_memstream(char **text, size_t *size)
{
    return must_fail() ? NULL : counted(__real_open_memstream(text, size));
}

ssize_t __wrap_getdelim(char **line, size_t *room, int delimiter, FILE *from)
{
    if (!*line && must_fail())
        return -1;
    live -= *line != NULL;
    ssize_t length = __real_getdelim(line, room, delimiter, from);
    counted(*line);
    return length;
}

ssize_t __wrap___getdelim(char **line, size_t *room, int delimiter, FILE *from)
{
    return __wrap_getdelim(line, room, delimiter, from);
}

ssize_t __wrap_getline(char **line, size_t *room, FILE *from)
{
    return __wrap_getdelim(line, room, '\n', from);
}

/* So does libdw, which not every build has. */
__attribute__((weak)) int __real_dwarf_cfi_addrframe(void *tables, uint64_t address, void **frame);

int __wrap_dwarf_cfi_addrframe(void *tables, uint64_t address, void **frame)
{
    int error = __real_dwarf_cfi_addrframe(tables, address, frame);
    live += !error;
    return error;
}
/* NOLINTEND(bugprone-reserved-identifier) */
