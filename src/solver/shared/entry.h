/* A query with its answer, in the frozen form that docs/formats.md specifies. */
#ifndef SOLVER_SHARED_ENTRY_H
#define SOLVER_SHARED_ENTRY_H

#include "solver/shared/canonical.h"
#include "solver/shared/helper.h"

/* A zeroed one is empty. */
typedef struct {
    canonical order;
    encoder out;
    char key[STORE_KEY_BYTES];
} shared_entry;

/* Writes the query and its key into an empty entry. Fails as canonical_arrange() does. */
bool entry_begin(shared_entry *e, problem *p);

/* The answer in a stored value, with its model in the problem's candidate, not yet verified, or its
 * core in the problem's. ANSWER_UNDECIDED unless the value is whole and holds this very query. */
answer entry_read(const shared_entry *e, problem *p, const uint8_t *value, size_t size);

/* Appends the problem's answer and the checksum. Returns false when memory runs out. */
bool entry_finish(shared_entry *e, const problem *p, answer found);

void entry_free(heap *h, shared_entry *e); /* leaves an empty one */

#endif
