/* CBMC's built-in functions, which its harnesses call without declaring them. Where the compiler
 * insists on declarations, give it -include symexe/cprover.h. Since 1.1.
 *
 * The symexe command provides them; another program links symexe-harnesses. */
#ifndef SYMEXE_CPROVER_H
#define SYMEXE_CPROVER_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): CBMC fixes the names. */
#ifdef __cplusplus
extern "C" {
typedef bool __CPROVER_bool;
#else
typedef _Bool __CPROVER_bool;
#endif
typedef size_t __CPROVER_size_t;
typedef ptrdiff_t __CPROVER_ssize_t;

/* Leaves out the inputs that make the condition false. */
void __CPROVER_assume(uintptr_t condition);

/* The inputs that make the condition false are a fault with that description. */
void __CPROVER_assert(uintptr_t condition, const char *description);
void __CPROVER_precondition(uintptr_t condition, const char *description);
void __CPROVER_postcondition(uintptr_t condition, const char *description);

/* Whether the bytes lie in one live object, which can be read, or written. */
int __CPROVER_r_ok(const void *start, size_t size);
int __CPROVER_w_ok(const void *start, size_t size);
int __CPROVER_rw_ok(const void *start, size_t size);

/* Of the object that a pointer means. A dynamic one is on the heap. */
size_t __CPROVER_OBJECT_SIZE(const void *pointer);
ptrdiff_t __CPROVER_POINTER_OFFSET(const void *pointer);
int __CPROVER_DYNAMIC_OBJECT(const void *pointer);
int __CPROVER_same_object(const void *first, const void *second);

/* Each overwrites memory with a new input. */
void __CPROVER_havoc_object(void *pointer);
void __CPROVER_havoc_slice(void *start, size_t size);

/* A block of the heap, which is never null. */
void *__CPROVER_allocate(size_t size, int zeroed);

/* For CBMC's traces, coverage and threads. They change nothing here. */
void __CPROVER_input(const char *name, ...);
void __CPROVER_output(const char *name, ...);
void __CPROVER_printf(const char *format, ...);
void __CPROVER_cover(uintptr_t condition);
void __CPROVER_atomic_begin(void);
void __CPROVER_atomic_end(void);

#ifdef __cplusplus
}
#endif

/* A condition may be of any scalar type. */
#define __CPROVER_assume(...) __CPROVER_assume((__VA_ARGS__) ? 1 : 0)
#define __CPROVER_assert(condition, ...) __CPROVER_assert((condition) ? 1 : 0, __VA_ARGS__)
#define __CPROVER_precondition(condition, ...)                                                     \
    __CPROVER_precondition((condition) ? 1 : 0, __VA_ARGS__)
#define __CPROVER_postcondition(condition, ...)                                                    \
    __CPROVER_postcondition((condition) ? 1 : 0, __VA_ARGS__)
#define __CPROVER_cover(...) __CPROVER_cover((__VA_ARGS__) ? 1 : 0)
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
