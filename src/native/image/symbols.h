/* A module's symbols, from its dynamic table and, where there is one, its full table. */
#ifndef NATIVE_IMAGE_SYMBOLS_H
#define NATIVE_IMAGE_SYMBOLS_H

#include "native/image/module.h"

typedef enum { SYMBOL_FUNCTION, SYMBOL_VARIABLE, SYMBOL_THREAD_LOCAL, SYMBOL_KINDS } symbol_kind;

typedef struct symbol_index symbol_index;

/* NULL when memory runs out. */
symbol_index *module_symbols(image *im, module *m);
void symbols_free(heap *h, symbol_index *index);

bool symbols_include_statics(const symbol_index *index);

/* A lasting copy of a string of the dynamic table. */
const char *symbols_dynamic_string(const symbol_index *index, size_t offset);

/* The settled extents of one kind of symbol: addresses, or offsets in the thread-local block.
 * NULL when memory runs out. */
const span_vector *symbol_extents(image *im, symbol_index *index, symbol_kind kind);

/* The name in the source of an extent's symbol, without what the compiler and the linker added. */
const char *symbol_source_name(image *im, const symbol_index *index, const span *extent);

/* The name of the IFUNC that has this resolver, or NULL. */
const char *symbol_of_resolver(const symbol_index *index, uint64_t resolver);

#endif
