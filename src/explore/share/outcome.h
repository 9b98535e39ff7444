/* What one process found, as bytes, so that another can add it to its own report. */
#ifndef EXPLORE_SHARE_OUTCOME_H
#define EXPLORE_SHARE_OUTCOME_H

#include "explore/paths.h"
#include "support/codec.h"

void put_input(encoder *e, const sx_input *input);

/* Returns NULL if the decoder has failed, which a lack of memory makes it do. */
sx_input *take_input(decoder *d, heap *h);

/* Taking a fault announces it, unless the report has it already. */
void put_fault(encoder *e, const findings *f, size_t index);
void take_fault(decoder *d, sx_context *cx);

/* The assumptions, warnings and gaps, without the limit that stopped the run: what that left out is
 * handed on as subspaces. */
void put_remarks(encoder *e, sx_context *cx);
void take_remarks(decoder *d, sx_context *cx);

/* Only between a worker and its parent: no ledger holds them. */
void put_obligations(encoder *e, const sx_context *cx);
void take_obligations(decoder *d, sx_context *cx);
void put_hot_spots(encoder *e, sx_context *cx);
void take_hot_spots(decoder *d, sx_context *cx);

/* Taking them adds them to the context's own; "seconds" too, unless the two ran `at_once`. */
void put_statistics(encoder *e, sx_context *cx);
void take_statistics(decoder *d, sx_context *cx, bool at_once);

#endif
