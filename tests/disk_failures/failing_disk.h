/* Stands between the library and the system calls that change files, and spoils one of them. */
#ifndef TESTS_DISK_FAILURES_FAILING_DISK_H
#define TESTS_DISK_FAILURES_FAILING_DISK_H

#include <stdbool.h>

/* A write that meets one of these gets half of its bytes through first. */
typedef enum {
    FAIL_ONCE,
    STAY_FULL, /* from then on only removals work */
    KILL
} disk_failure;

/* Lets `steps` changes pass. Child processes are left alone. */
void disk_fail_after(long steps, disk_failure kind);

/* Returns whether the failure came. */
bool disk_repair(void);

#endif
