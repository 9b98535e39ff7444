/* Fuzz targets for the system's libraries, each with a small valid seed. */
#ifndef TESTS_BENCH_REPLAY_TARGETS_H
#define TESTS_BENCH_REPLAY_TARGETS_H

#include <stddef.h>
#include <stdint.h>

enum { MOST_SEED_BYTES = 4096 };

typedef struct {
    const char *name;                             /* NULL ends the list */
    int (*run)(const uint8_t *data, size_t size); /* aborts unless the library accepts the data */
    size_t (*make_seed)(uint8_t seed[MOST_SEED_BYTES]);
} replay_target;

extern const replay_target replay_targets[];

#endif
