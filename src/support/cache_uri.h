/* The spellings with which "solver.cache" names a store that processes share. */
#ifndef SUPPORT_CACHE_URI_H
#define SUPPORT_CACHE_URI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { CACHE_LMDB, CACHE_REDIS_HOST, CACHE_REDIS_SOCKET } cache_kind;

typedef struct {
    cache_kind kind;
    const char *name; /* inside the text; a file's or a socket's runs to its end */
    size_t name_length;
    uint16_t port;
} cache_uri;

/* Takes "lmdb:FILE", "redis://HOST", "redis://HOST:PORT" and "redis+unix:SOCKET". */
bool cache_uri_parse(const char *text, cache_uri *uri);

/* The Meson feature that the text needs and this build lacks, or NULL. */
const char *cache_uri_missing_feature(const char *text);

#endif
