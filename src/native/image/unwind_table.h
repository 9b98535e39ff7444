/* A module's .eh_frame, read in place as an unwinder does. libdw is of no use here: it tells
 * neither a function's personality routine nor the size of the arguments that it has pushed. */
#ifndef NATIVE_IMAGE_UNWIND_TABLE_H
#define NATIVE_IMAGE_UNWIND_TABLE_H

#include "native/image/image.h"
#include TARGET_NUMBERS

/* Where a function keeps its caller's value of a register. */
typedef struct {
    enum { NOT_SAVED, SAVED_IN_FRAME, SAVED_BY_REGISTER, SAVED_OTHERWISE } how;
    unsigned base;  /* for SAVED_BY_REGISTER, by DWARF's number */
    int64_t offset; /* from that register, or from the canonical frame address */
} saved_register;

typedef struct {
    interval addresses;
    uint64_t personality;    /* the routine that knows its language's handlers, or 0 */
    uint64_t handlers;       /* that routine's table, the "language-specific data area"; or 0 */
    uint64_t argument_bytes; /* pushed for the call, which a landing pad expects to be popped */
    saved_register saved[DWARF_REGISTER_COUNT];
} unwind_entry;

typedef enum {
    UNWIND_FOUND,
    UNWIND_ABSENT, /* so a real unwinder would stop here too */
    UNWIND_NOT_UNDERSTOOD,
} unwind_lookup;

/* The entry of the function that holds an instruction, as it stands there. */
unwind_lookup image_unwind_entry(image *im, uint64_t address, unwind_entry *out);

#endif
