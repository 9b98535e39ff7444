/* The current process, as the engine may see it: its memory, its modules, their symbols and their
 * debug information. Nothing here writes to the process or crashes on a wild address. Everything
 * is loaded on first need. Strings live as long as the image. */
#ifndef NATIVE_IMAGE_IMAGE_H
#define NATIVE_IMAGE_IMAGE_H

#include <symexe/report.h>

#include "memory/interval.h"
#include "support/heap.h"

typedef struct image image;

enum { HOST_PAGE_BYTES = 4096 };
enum { MAY_READ = 1, MAY_WRITE = 2, MAY_EXECUTE = 4 };

image *image_new(heap *h); /* NULL when memory runs out */
void image_free(image *im);

/* Forgets the copied pages. Returns whether modules were loaded or unloaded, in which case what
 * the caller knows of code addresses is void. */
bool image_refresh(image *im);

/* While code runs, a module that it refers to cannot be unloaded. The loader is then asked only
 * about addresses that lie in no known module. */
void image_hold_modules(image *im, bool held);

/* A copy of the page that holds `address`, as it was when first asked for, valid until the next
 * refresh; NULL if it cannot be read. */
const uint8_t *image_page(image *im, uint64_t address);

typedef struct {
    interval addresses;
    unsigned permissions; /* none for a hole, whose extent is given too */
} image_mapping;

/* Neighbours with the same permissions count as one. A module's code and constants are taken from
 * its program headers; the kernel is asked about anything else, again after each refresh. */
image_mapping image_mapping_at(image *im, uint64_t address);

/* The usable size of the host's heap block that starts at `address`. False if none seems to, or if
 * the allocator is neither glibc's nor a sanitizer's. */
bool image_block_size(image *im, uint64_t address, uint64_t *size);

/* What __tls_get_addr() gives the calling thread; 0 if there is no such module. The loader
 * allocates the block if the thread has none yet, and the copied pages then show it. */
uint64_t image_thread_local(image *im, uint64_t module_id, uint64_t offset);

typedef enum {
    MODULE_NONE,
    MODULE_USER,
    MODULE_RUNTIME, /* libc, libm, the loader, the compiler's libraries, cmocka, libsymexe.so */
    MODULE_VDSO,
} module_role;

module_role image_module_role(image *im, uint64_t address);

/* Visits every name of the function that starts at `address`, until `visit` returns true. That
 * includes the public name of a routine that an IFUNC chose, and static functions. */
bool image_function_names(image *im, uint64_t address, bool (*visit)(const char *name, void *user),
                          void *user);

/* Whether it is inside a sanitizer's wrapper of a library's function. */
bool image_in_interceptor(image *im, uint64_t address);

/* Whether `slot` is a PLT slot. If so, gives its symbol's name and where it leads, by name and
 * version if it is not yet bound; 0 if nothing defines it. A function's entry in the global offset
 * table (-fno-plt) counts too. The name is empty for an IFUNC that has none. */
bool image_plt_slot(image *im, uint64_t slot, const char **name, uint64_t *target);

/* Whether `slot` is where the loader put the address of a variable or a function (GLOB_DAT). */
bool image_got_slot(image *im, uint64_t slot);

/* An address in each loaded module, by index; 0 past the last. */
uint64_t image_module_start(image *im, size_t index);

/* Whether it is in the command symexe, whose code calls the entry and the destructors. */
bool image_in_command(image *im, uint64_t address);

/* These two ask the user's module that holds `address`: where it defines a name that it exports, or
 * else 0; and whether it needs that name of another module. */
uint64_t image_export(image *im, uint64_t address, const char *name);
bool image_imports(image *im, uint64_t address, const char *name);

/* Where a name is defined in the module at `address` or those that it needs; failing that, in any
 * module. 0 if nowhere. */
uint64_t image_definition_for(image *im, uint64_t address, const char *name);

/* Where glibc defines a name, or 0. */
uint64_t image_c_library_symbol(image *im, const char *name);

/* The frames of an instruction, inlined ones first. Always at least one, and at most `capacity`.
 * For a caller's frames, pass an address inside the call instruction. */
size_t image_frames(image *im, uint64_t address, sx_frame *frames, size_t capacity);

typedef struct {
    const char *name;
    interval addresses;
} image_global;

/* The variable that holds `address`, thread-local ones included. If there is none, `out` has no
 * name and gives the gap between its neighbours, within the mapping. A section that
 * code walks from its __start_ symbol is one variable. */
bool image_global_at(image *im, uint64_t address, image_global *out);

/* Whether the module at `address` has a full symbol table, which lists its static variables. */
bool image_has_all_symbols(image *im, uint64_t address);

typedef struct {
    const char *name;
    int64_t offset; /* from the canonical frame address, the stack pointer before the call */
    uint64_t size;
    bool aggregate; /* an array, a structure or a union */
    bool transient; /* its value is here at this instruction, but the slot may be another's */
    bool nested;    /* it is declared in an inner block, and so ends before its frame */
    interval block; /* the instructions outside of which it has surely ended, in this process */
    unsigned line;  /* of its declaration, or 0 */
    /* In a realigned frame it is lower, by the bits of this mask in the stack pointer that the
     * prologue rounds, which is `pushed` below the canonical frame address. */
    uint32_t rounded_bits, pushed;
} image_local;

typedef struct {
    const image_local *locals; /* by offset; variables that share a slot may overlap */
    size_t count;
    bool described; /* the function has debug information */
    bool complete;  /* every variable in memory is listed, but for an optimised scalar */
    bool optimized; /* or not known to be unoptimised */
    bool dense;     /* as gcc lays it out: only alignment parts variables, and spills lie below */
    /* Those and the function's other variables, whose scope is elsewhere. Even at -O0, gcc lets
     * large variables of disjoint blocks share a slot. */
    const image_local *all;
    size_t all_count;
    bool has_canary;          /* its unit was built with a stack protector */
    uint64_t saved_bytes;     /* the frame's top part, which holds no variable */
    uint64_t saved_below_gap; /* the same, from the gap of a realigned frame on */
} image_frame_layout;

/* What the debug information says of how the function at an address was built. */
typedef struct {
    bool described;       /* it has debug information, variables included */
    bool checked;         /* with the flags of a checked build */
    bool has_aggregates;  /* among its variables, or those of what it has inlined */
    bool unit_has_arrays; /* as variables, as members, or behind pointers */
} image_function;

image_function image_function_at(image *im, uint64_t address);

/* Whether any of the module at `address` has debug information. */
bool image_has_debug_information(image *im, uint64_t address);

/* The line of an instruction and the column in it; 0 for what is not known. */
typedef struct {
    unsigned line, column;
} image_position;

image_position image_position_of(image *im, uint64_t address);

/* The stack variables that are in scope at an instruction. Valid as long as the image. */
image_frame_layout image_locals(image *im, uint64_t address);

#endif
