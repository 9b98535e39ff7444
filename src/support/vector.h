/* Growable arrays. A zeroed one is empty. The macros evaluate `v` more than once. */
#ifndef SUPPORT_VECTOR_H
#define SUPPORT_VECTOR_H

#include "support/heap.h"

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

/* Returns the grown array; on failure the old one, with `capacity` unchanged. */
void *vector_grow(heap *h, void *items, size_t *capacity, size_t wanted, size_t item_size);

/* These two yield false when memory runs out. */
#define vector_reserve(h, v, wanted)                                                               \
    ((wanted) <= (v)->capacity ||                                                                  \
     ((v)->items = vector_grow((h), (v)->items, &(v)->capacity, (wanted), sizeof *(v)->items),     \
      (wanted) <= (v)->capacity))
#define vector_push(h, v, ...)                                                                     \
    (vector_reserve((h), (v), (v)->count + 1)                                                      \
         ? ((v)->items[(v)->count] = (__VA_ARGS__), (v)->count++, true)                            \
         : false)

#define vector_last(v) ((v)->items[(v)->count - 1])
#define vector_pop(v) ((v)->items[--(v)->count])
#define vector_free(h, v)                                                                          \
    (heap_free((h), (v)->items), (v)->items = NULL, (void)((v)->count = (v)->capacity = 0))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
