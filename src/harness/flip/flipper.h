/* What the parts of the back end share. It lives in the context, so that its storage serves every
 * seed and a callback that leaves by longjmp leaks nothing. */
#ifndef HARNESS_FLIP_FLIPPER_H
#define HARNESS_FLIP_FLIPPER_H

#include "explore/context.h"
#include "harness/flip/edges.h"
#include "harness/flip/rations.h"
#include "memory/interval.h"
#include "path/trace.h"
#include "solver/base/column.h"

/* Stands for the data's size among the offsets of its bytes. */
#define THE_SIZE UINT32_MAX

/* The part of the input that a term depends on. */
typedef struct {
    uint32_t first, count; /* its offsets' place in the flipper's `offsets` */
    uint32_t cost;         /* of its circuit, in adders */
    bool has_size;
    bool has_others; /* variables that no fuzzer sets, such as unwritten memory */
    bool is_wide;    /* too large to list, so the rest is only a part */
} support;

typedef struct {
    uint64_t words[BYTE_VALUES / 64];
} byte_set;

typedef struct {
    uint32_t event;
    uint32_t rank;    /* the lowest goes first */
    term wanted;      /* TERM_NONE for other values of the event's subject */
    uint64_t edge;    /* one side of a site, wherever it is met */
    uint64_t variant; /* the same, with the constant that it is compared to */
    uint64_t meeting; /* the same, in its context */
} goal;

/* Ranks. Each is the lowest of its class. */
enum {
    RANK_UNREACHED,
    RANK_OBSTACLE,
    RANK_NEW_CONSTANT,
    RANK_RETRY, /* an unreached edge or a new constant that was aimed at once before */
    RANK_CHECK,
    RANK_LATE_RETRY,
    RANK_NEW_PIN = RANK_LATE_RETRY + 7,
    RANK_RARE,
};

typedef struct {
    uint32_t lowest, highest; /* of the offsets that it covers */
    term holds;
    bool is_trusted; /* a repair was seen to work, so its field is no part of what it sums */
} checksum;

typedef struct {
    extension extension;
    heap *heap;
    edges edges;
    rations rations;
    map covered_code;     /* that the fuzzer has told of */
    uint64_t collections; /* the context's, at the last trace */

    /* The current seed. */
    path *path;
    term_pool *pool;
    uint64_t code, seed_hash;
    const char *name;
    const uint8_t *seed;
    size_t size, most;
    bool is_text;
    term size_term;
    uint32_t first_variable, first_size_variable, size_variables;
    trace trace;
    cpu_budget time;
    uint64_t inputs, skipped, postponed, relaxed, repaired;
    const goal *pursued; /* if it is a promising one */
    struct {
        uint64_t aim;           /* the edge that the seed was made for; else 0 */
        uint64_t passed;        /* how many obstacles it has been taken past */
        uint32_t first_novelty; /* the first event at which it does what no seed did */
    } mending;
    uint64_t undecided; /* a running count of such queries */

    VECTOR(support) supports; /* by event */
    numbers offsets;
    VECTOR(uint64_t) readers; /* an offset above an event that depends on it, in order */
    VECTOR(checksum) checksums;
    VECTOR(goal) goals;
    VECTOR(goal) hard_goals;
    map made; /* the hashes of the inputs that have been delivered */

    /* Working space. */
    map meetings, set_of_event;
    VECTOR(byte_set) sets;
    numbers pending, neighbours;
    marks seen, chosen;
    VECTOR(uint8_t) draft;
} flipper;

static inline const trace_event *event_at(const flipper *f, uint32_t index)
{
    return &f->trace.events.items[index];
}

#endif
