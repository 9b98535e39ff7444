/* From any address to the checked targets of an access. */
#ifndef NATIVE_MACHINE_RESOLVE_H
#define NATIVE_MACHINE_RESOLVE_H

#include "native/executor/access.h"

/* Records the faults that the access can have, goes on with the other inputs, and replaces `out`
 * with narrow targets for them. Returns the most bytes that it can touch. */
uint64_t resolve_access(executor *ex, access_request request, targets *out);

#endif
