/* What an executor remembers only to be quick. A child must ask the questions that its parent
 * asked, so a hit in any of these gives what its miss would. */
#ifndef NATIVE_EXECUTOR_CACHES_H
#define NATIVE_EXECUTOR_CACHES_H

#include "memory/interval.h"
#include "memory/page.h"

enum { TLB_ENTRIES = 4096, BOUNDS_ENTRIES = 256, GLOBAL_ENTRIES = 256, ORIGIN_ENTRIES = 1024 };
enum { TLB_ROW_ENTRIES = TLB_ENTRIES / 64 };

typedef struct {
    uint64_t key; /* the page's address, plus the epoch */
    page *page;
} tlb_entry;

/* Where a tag allows an access without any question. */
typedef struct {
    uint64_t key; /* the tag, and the epoch above it */
    interval bytes;
    uint64_t frame;
    uint32_t depth;
    bool writable;
    bool scoped; /* its frame must also be at an instruction of `scope` */
    interval scope;
} bounds_entry;

/* The tag for a pointer that is first used in one of the host's variables or gaps. */
typedef struct {
    interval bytes;
    uint64_t source; /* the pointer or its origin, on which a named variable's tag depends */
    uint64_t run;
    term tag;
    bool named;
} global_entry;

typedef struct {
    uint64_t run, tlb_epoch, bounds_epoch;
    uint64_t lowest_stack_page; /* that either table below may have */
    uint64_t used_rows;         /* a bit for each 64th of those tables that is not all zeros */
    bool has_parts;             /* of objects, among the bounds */
    tlb_entry readable[TLB_ENTRIES], writable[TLB_ENTRIES];
    bounds_entry bounds[BOUNDS_ENTRIES];
    bounds_entry meant[BOUNDS_ENTRIES]; /* the same in checked code, where an origin has some too */
    global_entry globals[GLOBAL_ENTRIES];
} access_caches;

/* The tag for an address that an instruction took. All executors share these. */
typedef struct {
    uint64_t instruction, address;
    uint64_t frame; /* its identity; for a pointer that was loaded from `address`, that pointer */
    term tag;
    bool exact;
    bool nested; /* unoptimised code took it from a variable of an inner block */
} origin_entry;

#endif
