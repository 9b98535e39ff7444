/* A table of byte strings in a file or on a server. Stores run only in a helper process (helper.h),
 * which opens one and is killed when it is no longer needed. So they may block, crash or leak. */
#ifndef SOLVER_SHARED_STORE_H
#define SOLVER_SHARED_STORE_H

#include "support/cache_uri.h"

enum { STORE_KEY_BYTES = 32, STORE_MOST_BYTES = 1 << 24 };

typedef enum {
    STORE_DONE,
    STORE_ABSENT,
    STORE_FOREIGN, /* the key has a value of a kind or size that no entry has */
    STORE_REFUSED, /* this request failed, but others may not */
    STORE_BROKEN,
    STORE_STATUS_COUNT
} store_status;

typedef struct {
    store_status status;
    const void *bytes; /* the value, or the cause of a failure; valid until the next request */
    size_t size;
} store_reply;

typedef struct {
    /* Sets `*store` for the other two. `name` is the URI's, terminated. */
    store_reply (*open)(void **store, const cache_uri *uri, const char *name);
    store_reply (*get)(void *store, const char *key);
    store_reply (*put)(void *store, const char *key, const void *value, size_t size);
} store_driver;

extern const store_driver lmdb_driver, redis_driver;

store_reply store_failure(store_status status, const char *cause);

#endif
