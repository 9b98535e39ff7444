/* The executable and the shared objects that are loaded. Listing one costs little: its symbols,
 * files and debug information are read when they are first needed. */
#ifndef NATIVE_IMAGE_MODULE_H
#define NATIVE_IMAGE_MODULE_H

#include "native/image/dynamic.h"
#include "native/image/elf_file.h"
#include "native/image/state.h"
#include "support/build_id.h"

struct module {
    const char *path;
    bool executable;
    uint64_t bias;      /* an address in the process, less the same in the file */
    interval addresses; /* of its segments, in whole pages */
    const Elf64_Phdr *segments;
    size_t segment_count;
    build_id id;
    dynamic_tables dynamic;
    module_role role;

    module_files files;
    struct symbol_index *symbols;
    struct debug_index *debug, *abandoned_debug;
    map slots; /* from a PLT slot to its relocation */
    bool slots_listed;
    span_vector checked_globals; /* with their red zones; each is owned by its checked_global */
    bool checked_globals_listed;
    map sanitized_frames; /* from the address of a description to its parsed form */
};

/* Follows the loader, which takes a few nanoseconds if nothing was loaded or unloaded. No module's
 * memory may be read without it. When memory runs out, it leaves the list empty. */
void modules_update(image *im);
void modules_free(image *im);

/* Updates the list, and gives the module that holds `address`, or NULL. */
module *module_at(image *im, uint64_t address);

/* The same without asking the loader about a segment that was met lately. Its module may have been
 * unloaded since the last refresh, so the module's own memory must not be read. */
const module_segment *segment_at(image *im, uint64_t address);

/* The mapping that the program headers ask for; without permissions between segments. */
image_mapping module_mapping(const module *m, uint64_t address);

/* Whether it is the symexe command, whose own few instructions lead up to the entry. */
bool module_is_the_command(const module *m);

/* The name that other modules need it by. */
const char *module_soname(const module *m);

#endif
