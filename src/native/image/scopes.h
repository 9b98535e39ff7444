/* A function's blocks, inlined calls and variables, flattened so that a question about one
 * instruction need not walk DWARF again. */
#ifndef NATIVE_IMAGE_SCOPES_H
#define NATIVE_IMAGE_SCOPES_H

#include "native/image/debug.h"
#include "native/image/frame_rule.h"
#include "native/image/location.h"
#include "native/prologue.h"

typedef struct {
    Dwarf_Die entry;
    size_t parent; /* always earlier; the function itself is scope 0 */
    bool inlined;
    bool has_code;
    bool omits_aggregate; /* that its abstract origin declares; set along with the variables */
    bool active;          /* at the address last given to function_enter() */
} debug_scope;

typedef struct {
    Dwarf_Die entry;
    size_t scope;
    /* The rest is filled in when a layout is first asked for. */
    image_local local;
    bool sized;
    location where; /* at the last instruction asked about, if it is transient */
} debug_variable;

typedef struct {
    const image_local *items;
    size_t count;
} local_list;

struct debug_function {
    Dwarf_Die entry;
    VECTOR(debug_scope) scopes; /* empty until it is read */
    span_vector ranges;         /* owned by scopes, in their order; not settled */
    VECTOR(debug_variable) variables;
    bool variables_described;
    image_function facts;
    bool facts_known;
    frame_rule body_rule;
    bool body_rule_known;
    stack_realignment realignment; /* known along with that rule */
    VECTOR(local_list) lists;      /* the distinct ones so far */
};

debug_function *function_new(heap *h, const Dwarf_Die *entry); /* NULL when memory runs out */
void function_free(heap *h, debug_function *function);

/* Reads the scopes, once. Returns false when memory runs out. */
bool function_read(heap *h, const module *m, debug_function *function);

/* Marks the scopes that hold `address` as active, and returns the innermost. */
size_t function_enter(debug_function *function, uint64_t address);

#endif
