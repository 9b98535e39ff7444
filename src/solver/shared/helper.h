/* Reaches a store through a child process. LMDB trusts its file, and crashes on a damaged one;
 * hiredis raises SIGPIPE, and resolves names with no time limit. In a child none of that can harm
 * the host, and each context has its own LMDB environment, as LMDB's locks require. */
#ifndef SOLVER_SHARED_HELPER_H
#define SOLVER_SHARED_HELPER_H

#include <sys/types.h>

#include "solver/base/query.h"
#include "solver/shared/store.h"
#include "support/process.h"
#include "support/vector.h"

typedef VECTOR(uint8_t) byte_string;

/* A zeroed one has no process. Nor has the copy that fork() leaves in another process. */
typedef struct {
    pid_t owner;
    child_process process;
    byte_string received;
} helper;

typedef struct {
    cache_uri uri;     /* for a helper that must be started */
    const char *key;   /* shorter than STORE_KEY_BYTES */
    const void *value; /* to put; NULL to get one */
    size_t size;
    const solver_limits *limits;
} store_request;

/* Takes a bounded time. After STORE_BROKEN the process is gone. The cause of a failure is also
 * terminated. */
store_reply helper_ask(heap *h, helper *self, const store_request *request);

/* Ends the process, if there is one, and leaves a zeroed helper. */
void helper_stop(heap *h, helper *self);

#endif
