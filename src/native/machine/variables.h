/* The variables of compiled code, on the stack and in modules, and the tags that name them.
 *
 * Their tags are those of regions that no memory has, in a table that all paths share and that only
 * grows. Taking a variable's address so changes nothing on the path; a region is made only for an
 * access that may fail. */
#ifndef NATIVE_MACHINE_VARIABLES_H
#define NATIVE_MACHINE_VARIABLES_H

#include "native/machine/registry.h"

typedef enum {
    /* An address that code has computed, in `start`. Compilers fold offsets into it, so it names
     * nothing until it is used. */
    GRIP_ORIGIN,
    GRIP_UNBOUNDED, /* memory that has no symbol: an access elsewhere is no fault */
    GRIP_FIRST_USE, /* the variable that the pointer was first used to access */
    GRIP_EXACT,     /* the variable whose address was taken */
} grip;

typedef struct {
    const char *name;
    uint64_t start, size;
    /* What else the pointer may have been meant for: one variable's end is the next one's start. */
    uint64_t other_start, other_size;
    uint64_t frame; /* the identity of the frame at `depth`, which it lives as long as */
    uint32_t depth;
    grip grip;
    bool is_area; /* a part of a frame that may hold several things */
} variable;

typedef struct {
    variable variable;
    term tag; /* permanent */
} listed_variable;

typedef struct {
    VECTOR(listed_variable) all;
    map by_content, by_tag; /* to an index */
} variable_table;

/* What the symbols and the debug information say of an address. */
typedef struct {
    variable variable; /* if it has no name, the gap between its neighbours */
    bool aggregate;    /* it may well be indexed */
    bool unoptimized;  /* it is in a frame whose code names each variable by its own address */
    bool padding;      /* nothing is kept there */
    bool parameter;    /* it lies among its function's arguments */
    bool nested;       /* its block ends before its frame does */
} sighting;

/* Whether the C library's code, or its like, is using its own data, which is taken on trust. */
bool is_runtimes_own(const thread *t, uint64_t address);

/* The size is 0 where there is nothing, and for heap blocks and inputs. */
sighting look_at(thread *t, uint64_t address);

/* The bounds for a pointer that is first used there. */
variable bounds_of_sighting(thread *t, const sighting *s);

/* The nearest named variable that starts above `address`, within `reach`; else one of size 0. */
sighting look_above(thread *t, uint64_t address, uint64_t reach);

/* These two run around an instruction that moves rsp by a register, or by exactly a page. */
void note_stack_seam(machine *m, const instruction *self);
void note_stack_probe(machine *m, const instruction *self);

/* TERM_NONE once the table is full. */
term variable_tag(engine *e, const variable *v);

/* NULL for any other tag. Valid until the next call of variable_tag(). */
const variable *variable_of_tag(const engine *e, term tag);

void variable_table_free(heap *h, variable_table *table);

static inline bool variable_holds(const variable *v, uint64_t address)
{
    return address - v->start < v->size;
}

static inline bool is_firm(const variable *v) { return v->grip >= GRIP_FIRST_USE; }

#endif
