/* Finds the compilation unit and the function that DWARF gives for an instruction. Addresses here
 * are the file's: without the module's bias. */
#ifndef NATIVE_IMAGE_DEBUG_H
#define NATIVE_IMAGE_DEBUG_H

#include "native/image/module.h"

typedef struct debug_function debug_function;

typedef struct {
    Dwarf_Die skeleton; /* has the line table; with -gsplit-dwarf, little else */
    Dwarf_Die root;
    enum { UNIT_UNREAD, UNIT_TOP_LEVEL_READ, UNIT_READ } progress;
    bool has_types;     /* which -g1 leaves out, along with the variables */
    span_vector ranges; /* owned by functions */
    VECTOR(debug_function *) functions;
} debug_unit;

typedef struct debug_index {
    Dwarf *dwarf; /* NULL if the module has no debug information */
    Dwarf *shared;
    Elf *shared_file;
    Dwarf_CFI *unwind_tables;
    VECTOR(debug_unit) units;
    span_vector ranges; /* owned by units */
    /* The answers so far, by address. */
    map frames, locals;
} debug_index;

/* NULL when memory runs out. */
debug_index *module_debug(image *im, module *m);
void debug_free(heap *h, debug_index *index);

/* Sets NULL for what there is none of. This and the next return false when memory runs out. */
bool debug_find(image *im, const module *m, uint64_t address, debug_unit **unit,
                debug_function **function);

/* Appends the address ranges of an entry, but not those of code that the linker dropped. */
bool debug_add_ranges(heap *h, const module *m, Dwarf_Die *entry, uint64_t owner, span_vector *to);

/* These two follow abstract origins and specifications. They give NULL or 0 for what is missing. */
const char *debug_string(Dwarf_Die *entry, unsigned attribute);
uint64_t debug_number(Dwarf_Die *entry, unsigned attribute);

#endif
