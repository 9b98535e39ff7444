/* Memory for code that is made at run time. It is never writable and executable at once. A system
 * may refuse either, and the caller then does without generated code. */
#ifndef SUPPORT_CODE_MEMORY_H
#define SUPPORT_CODE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *start; /* NULL for none */
    size_t size;
} code_memory;

/* It starts writable. Pages cost nothing until they are written. */
bool code_memory_map(code_memory *m, size_t size);

bool code_memory_make_executable(const code_memory *m);
bool code_memory_make_writable(const code_memory *m);

void code_memory_unmap(code_memory *m);

#endif
