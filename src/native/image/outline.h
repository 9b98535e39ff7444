/* All the code of a module, by function and line, whether it runs or not. Addresses here are the
 * file's: without the module's bias. Everything lives as long as the image. */
#ifndef NATIVE_IMAGE_OUTLINE_H
#define NATIVE_IMAGE_OUTLINE_H

#include "native/image/module.h"

/* Consecutive instructions of one function and one line. */
typedef struct {
    interval addresses;
    const char *file; /* NULL if the line is not known */
    unsigned line;
    sx_frame function;  /* its declaration and its entry */
    const char *folder; /* that the names of files are relative to, or NULL */
} code_run;

typedef VECTOR(code_run) code_outline;

/* What the debug information describes, which may be nothing. NULL when memory runs out. */
const code_outline *module_outline(image *im, module *m);

/* The whole function around `offset`, by its symbol or else by its unwind table. */
bool module_function_extent(image *im, module *m, uint64_t offset, code_run *out);

#endif
