/* A path's objects and regions. Copying a memory takes constant time; the copies share whatever
 * neither has changed. This layer yields terms and conditions, and asks no solver.
 *
 * Beside its value, each byte has a tag: a 32-bit term that names the region which a pointer was
 * derived from. Tags are scrambled numbers, so that they can be added and subtracted like the
 * values they belong to: p + (q - p) has the tag of q, and p + q almost surely has no region's.
 * TERM_NONE, like the constant 0, is no tag.
 *
 * When memory runs out, a function returns false or TERM_NONE, or does part of its work; the memory
 * can still be released. */
#ifndef MEMORY_MEMORY_H
#define MEMORY_MEMORY_H

#include "expr/term.h"

typedef uint32_t object_id; /* from 1, in the order of creation, and never reused */
typedef uint32_t region_id; /* likewise */

enum { NO_OBJECT = 0, NO_REGION = 0, TAG_BITS = 32, PAGE_BYTES = 256 };

/* An object with no address of its own gets a slot above every address of a process. It starts
 * SLOT_MARGIN into the slot, so that its address does not depend on any size. */
#define FIRST_SLOT (UINT64_C(1) << 48)
#define SLOT_BYTES (UINT64_C(1) << 40)
#define SLOT_MARGIN (UINT64_C(1) << 38)
#define LARGEST_ADDRESSABLE (SLOT_BYTES / 2)
#define MOST_OBJECTS ((UINT32_C(1) << 23) - 512) /* keeps addresses positive */

/* What the bytes of an object are until they are written. */
typedef enum {
    BACKING_ZEROS,
    BACKING_VARIABLES, /* byte i is the variable `first_variable` + i, for i below `capacity` */
    BACKING_ON_DEMAND, /* arbitrary: each byte that is read gets a term from `fresh_byte` */
    BACKING_OUTSIDE,   /* constant bytes that `outside_page` supplies */
} backing;

/* What a memory needs from its owner. */
typedef struct {
    term_pool *pool;
    void *user;
    /* Asked once for each distinct offset, which is the term `offset`, or else `constant`. The
     * memory makes equal offsets read alike: the byte that was asked for first wins. The forgotten
     * bytes of an input are NO_OBJECT's. */
    term (*fresh_byte)(void *user, object_id object, term offset, uint64_t constant);
    /* PAGE_BYTES bytes that stay as they are, or NULL for bytes that read as zeros. */
    const uint8_t *(*outside_page)(void *user, uint64_t address);
} memory_host;

typedef enum {
    STORAGE_HEAP,
    STORAGE_INPUT,
    STORAGE_STACK,
    STORAGE_STATIC,
    STORAGE_ARBITRARY, /* its bytes may be anything, yet are neither inputs nor unwritten */
} storage;

/* A path may have millions, so the members are in an order that needs no padding. */
typedef struct {
    const char *name;  /* outlives the memory */
    uint64_t capacity; /* no input on the path makes the size larger */
    uint64_t address;
    uint64_t origin; /* the maker's own note, such as where it was allocated */
    term size;
    uint32_t first_variable;
    storage storage : 8;
    backing backing : 8;
    uint8_t allocator;       /* for a maker that has several */
    bool placed : 1;         /* `address` is the maker's: below FIRST_SLOT, and a page's first */
    bool only_constants : 1; /* its maker reads cells in place, so no merge may make one symbolic */
    /* The memory sets the rest. */
    region_id whole;
    term freed, read_only; /* conditions, since a pointer may name several objects */
} object_info;

/* A range that a pointer may touch. An access must fit every enclosing region too. */
typedef struct {
    const char *name; /* outlives the memory */
    object_id object : 31;
    bool is_transient : 1; /* it was made for one check, and no tag names it */
    region_id enclosing;   /* NO_REGION for a whole object */
    term start, size;      /* `start` is an offset in the object */
} region_info;

typedef struct memory_state memory_state;

/* A zeroed one is empty. */
typedef struct {
    memory_state *state;
} memory;

memory memory_share(const memory *m);
void memory_release(heap *h, memory *m);

/* Marks every term that the memory holds. `round` is new for each sweep, so that what several
 * memories share is visited once. */
void memory_mark(const memory *m, term_pool *pool, uint32_t round);

object_id memory_add_object(memory *m, const memory_host *host, const object_info *info);
region_id memory_add_region(memory *m, const memory_host *host, const region_info *info);
uint32_t memory_object_count(const memory *m);
uint32_t memory_region_count(const memory *m);

/* The pointers are valid until the memory next changes, and NULL for an id that is not in use. */
const object_info *memory_object(const memory *m, object_id id);
const region_info *memory_region(const memory *m, region_id id);

/* The object whose slot, or whose capacity if it was placed, holds the address; or NO_OBJECT.
 * Where placed objects overlap, the newest wins; none holds an address within NULL_REACH. */
object_id memory_object_at(const memory *m, uint64_t address);

uint32_t region_tag(region_id id);
region_id memory_region_of_tag(const memory *m, uint32_t tag); /* or NO_REGION */

/* Gives an object what has been written to `from`, which has the same backing, in place of what
 * was written to itself; for NO_OBJECT, nothing. */
void memory_set_contents(memory *m, const memory_host *host, object_id id, object_id from);

/* Each takes effect for the inputs that meet `guard`. */
void memory_free_object(memory *m, const memory_host *host, object_id id, term guard);
void memory_protect_object(memory *m, const memory_host *host, object_id id, term guard);

#endif
