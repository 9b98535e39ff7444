/* The variables of compiled code, on the stack and in modules, and the tags that name them.
 *
 * Their tags are those of regions that no memory has, in a table that all paths share and that only
 * grows. Taking a variable's address so changes nothing on the path; a region is made only for an
 * access that may fail. */
#ifndef NATIVE_EXECUTOR_VARIABLES_H
#define NATIVE_EXECUTOR_VARIABLES_H

#include "memory/interval.h"
#include "native/executor/registry.h"

/* How much a tag says about the bounds of its pointer. */
typedef enum {
    /* Only the address that code computed, in `origin`. Compilers fold offsets into it, so it names
     * nothing until it is used. */
    BINDING_ORIGIN,
    BINDING_UNBOUNDED, /* memory that has no symbol: an access elsewhere is no fault */
    BINDING_FIRST_USE, /* the variable that the pointer was first used to access */
    BINDING_EXACT,     /* the variable whose address was taken */
} binding;

typedef struct {
    const char *name;
    interval bytes;
    /* What else the pointer may have been meant for: one variable's end is the next one's start. */
    interval alternative;
    /* For an origin, its address. Else 0, or the instruction that took an address which has an
     * alternative, so that each such instruction has a tag of its own. */
    uint64_t origin;
    interval scope;     /* it has ended while its frame is at any other instruction */
    term size;          /* if the input decides it; `bytes` then has the most. Permanent. */
    term earlier_block; /* for a block on the stack, the tag of the one before it in its frame */
    uint64_t frame;     /* the identity of the frame at `depth`, which it lives as long as */
    uint32_t depth;
    binding binding;
    bool is_area;   /* a part of a frame that may hold several things */
    bool is_block;  /* a variable-length array, or from alloca() */
    bool is_marked; /* a checked build marks it in the shadow when its block ends */
} variable;

static inline variable variable_of(const char *name, interval bytes, binding how)
{
    return (variable){.name = name,
                      .bytes = bytes,
                      .alternative = NO_OFFSET,
                      .scope = EVERY_OFFSET,
                      .binding = how};
}

#define NO_VARIABLE variable_of(NULL, NO_OFFSET, BINDING_UNBOUNDED)

static inline bool is_firm(const variable *v) { return v->binding >= BINDING_FIRST_USE; }

/* Its bytes; for an origin, that one address. */
static inline interval variable_extent(const variable *v)
{
    return v->binding == BINDING_ORIGIN ? interval_of_bytes(v->origin, 1) : v->bytes;
}

typedef struct {
    variable variable;
    term tag; /* permanent */
} listed_variable;

typedef struct {
    VECTOR(listed_variable) all;
    map by_content; /* to an index */
    /* By a tag's low bits, one more than the index of the newest that has them; or 0. */
    uint32_t newest[4096];
    map by_tag; /* to the index of each that a newer one hides there */
} variable_table;

/* TERM_NONE once the table is full. */
term variable_tag(engine *e, const variable *v);

/* NULL for any other tag. Valid until the next call of variable_tag(). */
const variable *variable_of_tag(const engine *e, term tag);

/* 0 unless the tag is an origin's. */
uint64_t origin_of_tag(const engine *e, term tag);

void variable_table_clear(variable_table *table);
void variable_table_free(heap *h, variable_table *table);

#endif
