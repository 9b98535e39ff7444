/* What passes over the socket between a solver and its helper: a header, then `size` bytes. */
#ifndef SOLVER_SHARED_WIRE_H
#define SOLVER_SHARED_WIRE_H

#include "solver/shared/store.h"

typedef struct {
    char key[STORE_KEY_BYTES];
    uint32_t size; /* of the value to put; 0 to get one */
} request_header;

typedef struct {
    uint32_t status, size;
} reply_header;

/* The whole life of a helper, from just after fork(), with all signals blocked. */
_Noreturn void serve_requests(int socket, const cache_uri *uri);

#endif
