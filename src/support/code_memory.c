#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "support/code_memory.h"

#include <errno.h>
#include <sys/mman.h>

/* The code under test may be reading the host's errno, so a refusal leaves it alone. */
bool code_memory_map(code_memory *m, size_t size)
{
    int host_errno = errno;
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = host_errno;
    *m = start == MAP_FAILED ? (code_memory){0} : (code_memory){start, size};
    return m->start != NULL;
}

static bool protect(const code_memory *m, int permission)
{
    int host_errno = errno;
    bool done = mprotect(m->start, m->size, PROT_READ | permission) == 0;
    errno = host_errno;
    return done;
}

bool code_memory_make_executable(const code_memory *m) { return protect(m, PROT_EXEC); }
bool code_memory_make_writable(const code_memory *m) { return protect(m, PROT_WRITE); }

void code_memory_unmap(code_memory *m)
{
    if (m->start)
        munmap(m->start, m->size);
    *m = (code_memory){0};
}
