/* The current process, as the engine may see it: its memory, its modules, their symbols and their
 * debug information. Nothing here writes to the process or crashes on a wild address. Everything
 * is loaded on first need. Strings live as long as the image. */
#ifndef NATIVE_IMAGE_IMAGE_H
#define NATIVE_IMAGE_IMAGE_H

#include <symexe/report.h>

#include "support/heap.h"

typedef struct image image;

enum { HOST_PAGE_BYTES = 4096 };
enum { MAY_READ = 1, MAY_WRITE = 2, MAY_EXECUTE = 4 };

image *image_new(heap *h); /* NULL when memory runs out */
void image_free(image *im);

/* Forgets the copied pages. Returns whether modules were loaded or unloaded, in which case what
 * the caller knows of code addresses is void. */
bool image_refresh(image *im);

/* A copy of the page that holds `address`, as it was when first asked for, valid until the next
 * refresh; NULL if it cannot be read. */
const uint8_t *image_page(image *im, uint64_t address);

typedef struct {
    uint64_t start, end;
    unsigned permissions; /* none for a hole, whose extent is given too */
} image_mapping;

image_mapping image_mapping_at(image *im, uint64_t address);

/* The fs base of the calling thread. */
uint64_t image_thread_pointer(void);

typedef enum {
    MODULE_NONE,
    MODULE_USER,
    MODULE_RUNTIME, /* libc, libm, the loader, libgcc, cmocka, a sanitizer, the shared libsymexe */
    MODULE_VDSO,
} module_role;

module_role image_module_role(image *im, uint64_t address);

/* Visits every name of the function that starts at `address`, until `visit` returns true. That
 * includes the public name of a routine that an IFUNC chose, and static functions. */
bool image_function_names(image *im, uint64_t address, bool (*visit)(const char *name, void *user),
                          void *user);

/* Whether `slot` is a PLT slot. If so, gives its symbol's name and where it leads, by name and
 * version if it is not yet bound; 0 if nothing defines it. */
bool image_plt_slot(image *im, uint64_t slot, const char **name, uint64_t *target);

/* The frames of an instruction, inlined ones first. Always at least one. */
size_t image_frames(image *im, uint64_t address, sx_frame *frames, size_t capacity);

typedef struct {
    const char *name;
    uint64_t start, size;
} image_global;

/* The variable that holds `address`, thread-local ones included. If there is none, `out` has no
 * name and gives the gap between its neighbours, within the mapping. */
bool image_global_at(image *im, uint64_t address, image_global *out);

typedef struct {
    const char *name;
    int64_t offset; /* from the canonical frame address, which is rsp before the call */
    uint64_t size;
    bool aggregate; /* an array, a structure or a union */
} image_local;

typedef struct {
    const image_local *locals; /* by offset; variables that share a slot may overlap */
    size_t count;
    bool described; /* the function has debug information */
    bool complete;  /* every variable that it keeps in memory is listed */
    bool optimized; /* or not known to be unoptimised */
} image_frame_layout;

/* The stack variables that are in scope at an instruction. Valid as long as the image. */
image_frame_layout image_locals(image *im, uint64_t address);

#endif
