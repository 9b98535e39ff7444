/* How much the process's memory has really grown through one thread's work. No count of allocations
 * tells that: the back ends allocate for themselves, and malloc() has overhead and gaps. The kernel
 * counts pages only for the whole process, so a change is shared among the threads in proportion to
 * their page faults. */
#ifndef SUPPORT_FOOTPRINT_H
#define SUPPORT_FOOTPRINT_H

#include <stdbool.h>
#include <stdint.h>

/* A zeroed one starts measuring at its first update. */
typedef struct {
    bool started;
    int64_t growth; /* in bytes */
    uint64_t resident, own_faults, all_faults;
    uint64_t share; /* of the latest faults, in 1024ths */
} footprint;

/* `helper_faults` is a running count for the threads that work on the caller's behalf. Returns
 * false where the system does not tell, and under a sanitizer, whose own memory would be counted.
 */
bool footprint_update(footprint *f, uint64_t helper_faults);

/* The calling thread's number, and the page faults so far of the thread with a number. Both are 0
 * where the system does not tell. */
long footprint_thread(void);
uint64_t footprint_faults_of(long thread);

#endif
