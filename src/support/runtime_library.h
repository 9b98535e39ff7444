/* Tells the run-time libraries of C, C++, the sanitizers and cmocka from the code under test. */
#ifndef SUPPORT_RUNTIME_LIBRARY_H
#define SUPPORT_RUNTIME_LIBRARY_H

#include <stdbool.h>

/* `name` is a binary's soname, or its file's name if it has none. */
bool is_runtime_library(const char *name);

#endif
