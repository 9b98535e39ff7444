/* The spellings with which "solver.cache" names a store that processes share. */
#ifndef SUPPORT_CACHE_PLACE_H
#define SUPPORT_CACHE_PLACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { PLACE_LMDB, PLACE_REDIS_HOST, PLACE_REDIS_SOCKET } place_kind;

typedef struct {
    place_kind kind;
    const char *name; /* inside the text; a file's or a socket's runs to its end */
    size_t name_length;
    uint16_t port;
} cache_place;

/* Takes "lmdb:FILE", "redis://HOST", "redis://HOST:PORT" and "redis+unix:SOCKET". */
bool cache_place_parse(const char *text, cache_place *place);

/* The Meson feature that the text needs and this build lacks, or NULL. */
const char *cache_place_missing_feature(const char *text);

#endif
