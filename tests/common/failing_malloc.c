#include "common/failing_malloc.h"

#include <stddef.h>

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
/* NOLINTEND(bugprone-reserved-identifier) */
