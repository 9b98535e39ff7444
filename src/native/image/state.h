/* What an image remembers, for the files that implement it. */
#ifndef NATIVE_IMAGE_STATE_H
#define NATIVE_IMAGE_STATE_H

#include "native/image/image.h"
#include "native/image/spans.h"
#include "support/map.h"
#include "support/vector.h"

typedef struct module module;

typedef struct {
    map by_address;            /* to the copy, or to 0 for a page that cannot be read */
    VECTOR(uint8_t *) buffers; /* kept over a refresh */
    size_t buffers_in_use;
    bool through_pipe; /* process_vm_readv() was refused */
} page_cache;

typedef struct {
    span_vector list;  /* without the holes; each one's owner is its permissions */
    VECTOR(char) text; /* of /proc/self/maps */
    bool current;
    span_vector queried; /* those asked for singly, while the list is not current */
    bool cannot_query;
} mapping_cache;

typedef VECTOR(module *) module_vector;

enum { RECENT_SEGMENTS = 256 };

typedef struct {
    module *module;
    image_mapping mapping;
} module_segment;

typedef struct {
    module_vector loaded; /* in the loader's order, so the executable comes first */
    module_vector known;  /* owns them; what was handed out of an unloaded one must stay valid */
    unsigned long long loads, unloads; /* the loader's counts when `loaded` was made */
    bool listed;
    bool changed;                           /* since the last refresh */
    bool held;                              /* see image_hold_modules() */
    module_segment recent[RECENT_SEGMENTS]; /* by a hash of the page that was asked about */
    uint64_t outside[16]; /* one more than the start of pages found in no module during this hold */
} module_list;

struct image {
    heap *heap;
    page_cache pages;
    mapping_cache mappings;
    module_list modules;
    map substrings; /* from where one starts in a longer string to its copy */
    map demangled;  /* from a symbol's address to its name in the source */
    const struct member_query *member_query;           /* the one that is being answered */
    const struct declaration_query *declaration_query; /* likewise */
    VECTOR(void *) kept;                               /* blocks that live as long as the image */
    struct {
        size_t used; /* of the heap, when it was last found to have room for libdw */
        unsigned questions_left;
    } probe;
};

/* These two give copies that live as long as the image, or NULL when memory runs out. */
void *image_keep(image *im, const void *bytes, size_t size);
/* `start` must itself live that long, and always be given with the same `length`. */
const char *image_substring(image *im, const char *start, size_t length);

static inline uint64_t page_floor(uint64_t address) { return address & -(uint64_t)HOST_PAGE_BYTES; }
static inline uint64_t page_ceiling(uint64_t address)
{
    return page_floor(address + HOST_PAGE_BYTES - 1);
}

void pages_forget(image *im);
void pages_free(image *im);

/* Brings the given bytes of the copied pages up to date. They must be readable. */
void pages_update(image *im, uint64_t start, uint64_t size);

void mappings_forget(image *im);

/* Writes the path of the file that is mapped at `address`, if there is one. */
bool mapped_file_path(image *im, uint64_t address, char *path, size_t capacity);

#endif
