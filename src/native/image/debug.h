/* Finds the compilation unit and the function that DWARF gives for an instruction. Addresses here
 * are the file's: without the module's bias. */
#ifndef NATIVE_IMAGE_DEBUG_H
#define NATIVE_IMAGE_DEBUG_H

#include "native/image/outline.h"

typedef struct debug_function debug_function;
typedef VECTOR(image_local) local_vector;
typedef enum {
    QUESTION_FRAMES,
    QUESTION_LOCALS,
    QUESTION_FUNCTION,
    QUESTION_POSITION,
    QUESTION_MEMBER,
    QUESTION_OUTLINE,
    QUESTION_DECLARATION,
    QUESTION_PROTOTYPE,
    QUESTION_KINDS
} question_kind;

typedef struct {
    Dwarf_Die skeleton; /* has the line table; with -gsplit-dwarf, little else */
    Dwarf_Die root;
    enum { UNIT_UNREAD, UNIT_TOP_LEVEL_READ, UNIT_READ } progress;
    bool has_types; /* which -g1 leaves out, along with the variables */
    bool has_arrays, arrays_sought;
    span_vector ranges; /* owned by functions */
    VECTOR(debug_function *) functions;
} debug_unit;

typedef struct debug_index {
    Dwarf *dwarf; /* NULL if the module has no debug information */
    Dwarf *shared;
    Elf *shared_file, *reopened;
    Dwarf_CFI *unwind_tables;
    VECTOR(debug_unit) units;
    span_vector ranges;          /* owned by units */
    map answers[QUESTION_KINDS]; /* by address */
    code_outline outline;
    /* Working space, kept here so that a question that is cut short leaks nothing. */
    VECTOR(Dwarf_Die) parents;
    VECTOR(sx_frame) frames;
    local_vector in_scope, all;
    struct debug_index *next_abandoned;
} debug_index;

/* Gives something that lives as long as the image, or NULL when memory runs out. */
typedef const void *debug_finder(image *im, module *m, uint64_t address);

/* The only way into libdw: runs `find` once for each address, with the module's index ready. */
const void *debug_answer(image *im, module *m, question_kind kind, uint64_t address,
                         debug_finder *find);

void debug_free(heap *h, module *m);

/* Sets NULL for what there is none of. This and the next return false when memory runs out. */
bool debug_find(image *im, const module *m, uint64_t address, debug_unit **unit,
                debug_function **function);

/* Appends the address ranges of an entry, but not those of code that the linker dropped. */
bool debug_add_ranges(heap *h, const module *m, Dwarf_Die *entry, uint64_t owner, span_vector *to);

/* Returns false if it is not a constant. */
bool debug_type_size(Dwarf_Die *type, Dwarf_Word *size);

/* These two follow abstract origins and specifications. They give NULL or 0 for what is missing. */
const char *debug_string(Dwarf_Die *entry, unsigned attribute);
uint64_t debug_number(Dwarf_Die *entry, unsigned attribute);

/* False for no module, and for one that has been found to have no debug information. */
static inline bool may_be_described(const module *m) { return m && (!m->debug || m->debug->dwarf); }

#endif
