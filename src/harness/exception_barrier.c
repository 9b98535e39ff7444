/* It is compiled with -fexceptions, so that unwinding runs the cleanup. */
#include "harness/exception_barrier.h"

#include <stdbool.h>
#include <stdlib.h>

static void abort_unless(const bool *returned)
{
    if (!*returned)
        abort();
}

void call_aborting_on_exception(void (*function)(void *user, void *state), void *user, void *state)
{
    __attribute__((cleanup(abort_unless))) bool returned = false;
    function(user, state);
    returned = true; /* NOLINT(clang-analyzer-deadcode.DeadStores): the cleanup reads it */
}
