/* The calls by which a harness written for KLEE makes its inputs, so that it builds unchanged.
 * The symexe command provides them; another program links symexe-harnesses. */
#ifndef SYMEXE_KLEE_H
#define SYMEXE_KLEE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each makes a new input of that name. */
void klee_make_symbolic(void *bytes, size_t size, const char *name);
int klee_int(const char *name);

/* From `begin` up to, but not including, `end`. */
int klee_range(int begin, int end, const char *name);

/* From 0 up to, but not including, `count`. */
uintptr_t klee_choose(uintptr_t count);

/* Leaves out the inputs that make the condition false. */
void klee_assume(uintptr_t condition);

/* Ends the path with no fault and no test case. */
__attribute__((noreturn)) void klee_silent_exit(int status);

/* Each is a fault. */
__attribute__((noreturn)) void klee_abort(void);
__attribute__((noreturn)) void klee_report_error(const char *file, int line, const char *message,
                                                 const char *suffix);

/* Unlike assert(), it is checked under NDEBUG too. */
#define klee_assert(condition)                                                                     \
    ((condition) ? (void)0 : klee_report_error(__FILE__, __LINE__, #condition, "assert.err"))

/* Hints and messages for KLEE itself, which change nothing here. */
void klee_prefer_cex(void *object, uintptr_t condition);
void klee_warning(const char *message);
void klee_warning_once(const char *message);
void klee_print_expr(const char *message, ...);

#ifdef __cplusplus
}
#endif

#endif
