#include "native/machine/premises.h"

#include <stdio.h>

static const char *const wordings[] = {
    [PREMISE_STACK_BOUNDS] = "stack bounds are partial: an access that lands in a neighbouring "
                             "variable, in padding or in an ended block may be missed (bounds are "
                             "best with -O0 -g)",
    [PREMISE_GLOBAL_BOUNDS] = "global bounds are partial: an access that lands wholly in a "
                              "neighbouring variable, or in data with no symbol, may be missed",
    [PREMISE_HOST_BOUNDS] = "memory that the host allocated has no bounds",
    [PREMISE_SCOPES] = "no variable of an inner block is used after that block has ended",
    [PREMISE_HEAP_ADDRESSES] = "nothing depends on the order of heap addresses, on their reuse, "
                               "or on more alignment than the allocator promises",
};

void note_premise(thread *t, premise which)
{
    if (is_noted(t, which))
        return;
    t->noted |= 1U << which;
    path_note_assumption(thread_path(t), wordings[which]);
    if (which != PREMISE_HEAP_ADDRESSES && thread_path(t)->shared->options.strict) {
        char reason[MESSAGE_BYTES];
        snprintf(reason, sizeof reason, "%s (strict)", wordings[which]);
        path_note_gap(thread_path(t), reason);
    }
}
