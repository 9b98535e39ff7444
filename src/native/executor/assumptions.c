#include "native/executor/assumptions.h"

#include <stdio.h>

static const char *const wordings[] = {
    [ASSUMED_STACK_BOUNDS] = "stack bounds are partial: an access that lands in a neighbouring "
                             "variable, in padding or in an ended block may be missed (bounds are "
                             "best with -O0 -g)",
    [ASSUMED_GLOBAL_BOUNDS] = "global bounds are partial: an access that lands wholly in a "
                              "neighbouring variable, or in data with no symbol, may be missed",
    [ASSUMED_HOST_BOUNDS] = "memory that the host allocated has no bounds",
    [ASSUMED_SCOPES] = "no variable of an inner block is used after that block has ended",
    [ASSUMED_HEAP_ADDRESSES] = "nothing depends on the order of heap addresses, on their reuse, "
                               "or on more alignment than the allocator promises",
};

void note_assumption(executor *ex, assumption_kind which)
{
    if (is_noted(ex, which))
        return;
    ex->noted |= 1U << which;
    path_note_assumption(executor_path(ex), wordings[which]);
    if (which != ASSUMED_HEAP_ADDRESSES && executor_path(ex)->shared->options.strict) {
        char reason[MESSAGE_BYTES];
        snprintf(reason, sizeof reason, "%s (strict)", wordings[which]);
        path_note_gap(executor_path(ex), reason);
    }
}
