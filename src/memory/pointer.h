/* From a pointer to the places that it may name, and to the conditions under which using it is a
 * fault. */
#ifndef MEMORY_POINTER_H
#define MEMORY_POINTER_H

#include "expr/model.h"
#include "memory/memory.h"
#include "support/fault_kind.h"
#include "support/vector.h"

/* Addresses below this, or as far below zero, are null plus a displacement. */
#define NULL_REACH (UINT64_C(1) << 16)

/* A value of whole bytes with the tag that they all have; as a pointer, 64 bits wide. */
typedef struct {
    term value, tag;
} tagged;

typedef struct {
    term guard; /* the guards of a pointer's targets exclude each other and cover all inputs */
    region_id region; /* NO_REGION where it names no object */
    object_id object;
    term offset;    /* in the object; the address itself for NO_REGION */
    interval range; /* holds the offset wherever the guard does; the caller may tighten it */
    uint64_t end;   /* unless 0, no access through it reaches this offset */
} target;

typedef VECTOR(target) targets;

/* Replaces `out`. Where the tag names a region, that is the target, wherever the address lies.
 * Elsewhere the address decides, as in memory_object_at(); `range` bounds it on this path. */
bool pointer_resolve(const memory *m, const memory_host *host, tagged pointer, interval range,
                     targets *out);

/* One step of that: the condition of a choice in the tag or, if there is no tag, in the value; and
 * the pointer where it is false and where it is true. TERM_NONE if there is no such choice. */
term pointer_split(term_pool *pool, tagged pointer, tagged sides[2]);

/* A pointer's tag, and the address and size of its region, as terms over all its targets.
 * Each is zero for NO_REGION. */
typedef struct {
    term tag, base, size;
} extent;

extent targets_extent(const memory *m, const memory_host *host, const targets *list);

/* What can be asked of a pointer without using it. */
typedef struct {
    term object;   /* the address at which its block or variable starts; 0 for none */
    term room;     /* how many bytes can be read from it on */
    term writable; /* a condition */
} pointer_reach;

/* For a target with a region, leaving its guard aside. */
pointer_reach target_reach(const memory *m, term_pool *pool, const target *t);
pointer_reach reach_of_nothing(term_pool *pool);
pointer_reach reach_ite(term_pool *pool, term condition, pointer_reach then,
                        pointer_reach otherwise);

/* How many bytes of [0, size) there are from `offset` on. */
term room_from(term_pool *pool, term offset, term size);

typedef enum { USE_READ, USE_WRITE, USE_FREE } pointer_use;

/* Two conditions. The first is for a read or a write. */
term reach_allows(term_pool *pool, pointer_reach r, term size, pointer_use use);
term reach_is_shared(term_pool *pool, pointer_reach a, pointer_reach b);

/* The condition that two ranges of addresses have a byte in common. */
term bytes_overlap(term_pool *pool, term a, term a_size, term b, term b_size);

typedef struct {
    fault_kind kind;
    term occurs;
    /* Narrower conditions for a more telling input, best first: just past the end, just before the
     * start, near either. TERM_NONE ends the list. Only when `telling` is asked for. */
    term telling[4];
} hazard;

enum { MOST_HAZARDS = 4 };

/* The ways in which using `size` bytes at a target may fail, its guard included, leaving out those
 * that are plainly impossible. They exclude each other. Reading or writing no bytes never fails,
 * nor does freeing null; only STORAGE_HEAP and STORAGE_INPUT can be freed. Returns their number. */
size_t target_hazards(const memory *m, const memory_host *host, const target *t, term size,
                      pointer_use use, bool telling, hazard out[MOST_HAZARDS]);

/* Words a hazard as it occurs for `witness`: "1-byte read at offset 8 of the 8-byte object data".
 */
void hazard_describe(const memory *m, const memory_host *host, const target *t, term size,
                     pointer_use use, fault_kind kind, const model *witness, char *text,
                     size_t capacity);

#endif
