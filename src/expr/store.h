/* The pool's private state, shared by the files of this folder. */
#ifndef EXPR_STORE_H
#define EXPR_STORE_H

#include "expr/wide.h"
#include "support/map.h"
#include "support/vector.h"

/* Kept beside each node, so that evaluation and collection need no allocation. It is not written
 * until one of them needs it, and so takes no resident memory until then. */
typedef struct {
    uint64_t stamp, value; /* the low word of its value under the model with that stamp */
    term link;             /* the next on a walk's stack */
    uint32_t wide_index;   /* over 64 bits: where its whole value is, constant or remembered */
} term_scratch;

/* A term, below as many of its hash's top bits as there is room for. An empty one is 0. */
typedef uint32_t table_slot;

static inline table_slot slot_of(term t, uint64_t hash)
{
    return (uint32_t)(hash >> 32) >> TERM_ID_BITS << TERM_ID_BITS | t;
}

static inline term term_in(table_slot slot) { return slot & ((UINT32_C(1) << TERM_ID_BITS) - 1); }

/* A call of a constructor. `detail` holds the operation, the width and an extract's lowest bit. */
typedef struct {
    term operands[3];
    uint32_t detail;
} memo_key;

typedef struct {
    memo_key key;
    term result;
} memo_slot;

#define STAMP_OF_ZEROS UINT64_C(1)

struct term_store {
    term_scratch *scratch;
    uint32_t stamped; /* the ids below this have a valid `stamp` */
    uint32_t capacity, live, sweep_at;
    unsigned doublings; /* of the fewest terms that are worth a sweep */
    uint64_t sweeps;
    uint64_t calls; /* of constructors, since the last sweep */
    uint32_t freed_sample[1024];
    term unused;          /* the first in a list of ids, which goes on in their nodes' `value` */
    bool has_stale_marks; /* of a collection that was cut short */

    table_slot *table;
    uint32_t table_size, grow_table_at; /* a power of two, and a count of live nodes */

    VECTOR(wide) wides;
    uint32_t unused_wide; /* one more than an index; the first word there holds the next */

    memo_slot *memo;
    uint32_t memo_count, memo_capacity;
    uint64_t memo_nodes; /* made since the memo was last emptied or pruned, or grew large */

    /* Both last until the next sweep. */
    map expansions; /* of deferred terms */
    struct remembered_read **table_reads;

    /* Rules hold pointers to nodes while they build, so outgrown arrays outlive the rewrite. */
    term_node *outgrown[TERM_ID_BITS];
    unsigned outgrown_count;
    unsigned depth, fuel;
    bool failed;           /* memory ran out during this rewrite */
    const char *last_rule; /* the name of the last rule that applied to an outermost call */

    uint64_t last_stamp;
    uint64_t overread_stamp; /* the newest model under which a variable past `count` was read */
};

/* An operation on operands that exist, before it is simplified or stored. */
typedef struct {
    term_op op;
    unsigned width, lowest_bit; /* the second is an OP_FLOAT's `value` too */
    term a, b, c;               /* TERM_NONE where the operation has fewer */
    const term_node *x, *y, *z; /* their nodes */
    const term_facts *facts;    /* of the result, while rules look at it */
} shape;

/* The node for exactly this shape, or the constant that its facts leave. */
term store_operation(term_pool *pool, const shape *s);
void store_release_outgrown(term_pool *pool);

/* Between rewrites, when no rule holds a pointer to a node. */
void store_make_room(term_pool *pool);

/* Long passes over a table ask the heap this often whether to go on. */
enum { SLOTS_BETWEEN_POLLS = 1 << 15 };

static inline bool store_may_go_on(const term_pool *pool, uint32_t position)
{
    return (position + 1) % SLOTS_BETWEEN_POLLS != 0 || heap_allows(pool->heap, 0);
}

static inline void store_enter(const term_pool *pool, table_slot *table, uint32_t size, term t)
{
    uint64_t hash = term_hash(pool, t);
    uint32_t i = (uint32_t)hash & (size - 1);
    while (table[i])
        i = (i + 1) & (size - 1);
    table[i] = slot_of(t, hash);
}

enum { MARK_REACHED = 1, MARK_PERMANENT = 2 };

static inline wide *store_wide(const term_pool *pool, term t)
{
    return &pool->store->wides.items[pool->store->scratch[t].wide_index];
}

static inline wide constant_wide(const term_pool *pool, term t)
{
    return term_width(pool, t) > 64 ? *store_wide(pool, t) : wide_from(term_value(pool, t));
}

#endif
