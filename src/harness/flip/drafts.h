/* Makes a model, or an edit of the seed, into an input, and hands each over once. */
#ifndef HARNESS_FLIP_DRAFTS_H
#define HARNESS_FLIP_DRAFTS_H

#include "harness/flip/flipper.h"

/* These two fill in `draft`, and return false if they cannot. The first takes the model over, and
 * repairs the checksums that it breaks. */
bool draft_model(flipper *f, model *m);
bool draft_splice(flipper *f, size_t offset, size_t removed, const uint8_t *inserted, size_t count);

/* NULL when memory runs out. */
sx_input *draft_as_input(flipper *f);

/* The callback may leave by longjmp, so the caller holds nothing else. */
void draft_deliver(flipper *f);

/* The key of `made`. */
uint64_t draft_hash(const uint8_t *bytes, size_t size);

#endif
