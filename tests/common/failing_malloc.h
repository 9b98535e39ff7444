/* Makes one chosen allocation fail, in the code that is linked statically with the test.
 * Link with `failing_malloc_dep`. */
#ifndef TESTS_COMMON_FAILING_MALLOC_H
#define TESTS_COMMON_FAILING_MALLOC_H

#include <stdbool.h>

/* Lets `count` allocations succeed and fails the next; with `for_good`, all that follow too. */
void fail_allocation_after(long count, bool for_good);

/* Ends the failures, and returns whether any happened. */
bool stop_failing_allocations(void);

/* Blocks allocated and not yet freed. */
long live_allocations(void);

#endif
