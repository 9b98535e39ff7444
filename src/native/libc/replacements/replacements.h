/* Plain C that the engine executes in place of a library function. It suits functions that call
 * back, since the child of a fork in the callback resumes there. */
#ifndef NATIVE_LIBC_REPLACEMENTS_REPLACEMENTS_H
#define NATIVE_LIBC_REPLACEMENTS_REPLACEMENTS_H

#include <stddef.h>

typedef int element_order(const void *first, const void *second, void *context);

/* Also serves as qsort(), whose comparison ignores the register that holds the context. */
void replacement_qsort_r(void *base, size_t count, size_t size, element_order *order,
                         void *context);

int replacement_pthread_once(int *state, void (*initialize)(void));

#endif
