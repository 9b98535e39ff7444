/* The host's code, as single instructions and as the blocks that have been decoded. */
#ifndef NATIVE_EXECUTOR_CODE_H
#define NATIVE_EXECUTOR_CODE_H

#include "native/executor/registry.h"
#include TARGET_HEADER

enum { NOTHING_TO_LIST = 0, LISTED_ALONE = UINT8_MAX, LISTING_COUNT };

/* What every visit needs comes first, to share a line of the cache. */
typedef struct block {
    uint64_t address;
    struct block *successors[2]; /* the latest first */
    const void *head, *body;     /* of its generated code, or NULL: see machine/hot_code.h */
    uint32_t count;
    uint8_t listing;    /* shared by the blocks of its module that have its blind spot */
    uint8_t blind_spot; /* see assumptions.h */
    bool foreign;       /* not the user's code: a library's, a model or a PLT stub */
    bool writable;      /* so the path may have changed its bytes */
    bool checked;       /* it belongs to a checked build */
    bool is_in_batch;
    uint8_t runs; /* before it joined one */
    struct resume_point *entries;
    bound_model model;  /* without a name for ordinary code */
    const char *import; /* for a PLT stub, the symbol that it leads to */
    uint64_t listed_in; /* the engine's run in which it was last a gap, under `strict` */
    uint32_t *probes;   /* one for each instruction, in the coverage that has this serial */
    uint64_t coverage_serial;
    instruction instructions[];
} block;

typedef struct {
    struct generated_code *generated; /* NULL until a block is hot */
    map by_address;
    VECTOR(block *) all;
    map notes;        /* see machine_code_notes() */
    map direct_calls; /* whether there is one at an address, once that has been asked */
    map listings;     /* from a module and a blind spot to their number */
    uint64_t listed_in[LISTING_COUNT]; /* the engine's run in which each was last listed */
    bool outside_modules; /* some code belongs to no module, and so may change unnoticed */
} block_cache;

/* NULL if it has not been decoded. */
const block *block_known_at(const block_cache *cache, uint64_t address);

/* Decodes one instruction of the host's code. */
void decode_host_instruction(engine *e, uint64_t address, instruction *out);

void block_cache_clear(heap *h, block_cache *cache);

#endif
