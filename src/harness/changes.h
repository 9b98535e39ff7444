/* What a path has changed in the host's memory, which the host itself never sees. */
#ifndef HARNESS_CHANGES_H
#define HARNESS_CHANGES_H

#include "native/executor/executor.h"

/* In the page at `offset` of an object: the first cell from `cell` on that may differ from
 * `original`, which is NULL for zeros; else PAGE_BYTES. */
unsigned find_change(executor *ex, object_id id, uint64_t offset, const uint8_t *original,
                     unsigned cell);

typedef struct {
    uint64_t address;  /* of a byte that may differ from the host's */
    const char *name;  /* NULL for memory with no symbol */
    interval variable; /* or else the gap between its neighbours */
} host_change;

/* Calls `visit` at least once for each variable that the path may have changed. If it returns true,
 * it may be spared that variable for the rest of the run, so that a large array costs no time. */
typedef bool change_visitor(executor *ex, const host_change *c, void *user);
void visit_host_changes(executor *ex, change_visitor *visit, void *user);

#endif
