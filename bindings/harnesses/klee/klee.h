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

/* What klee_assert() calls in KLEE's own header. Since 1.1. */
__attribute__((noreturn)) void klee_assert_fail(const char *text, const char *file, unsigned line,
                                                const char *function);

/* Unlike assert(), it is checked under NDEBUG too. */
#define klee_assert(condition)                                                                     \
    ((condition) ? (void)0 : klee_report_error(__FILE__, __LINE__, #condition, "assert.err"))

/* Whether the value depends on an input. The answer is saved as an input of this name, so that a
 * replay goes the same way. Since 1.1. */
unsigned klee_is_symbolic(uintptr_t value);

/* Always 0, for the same reason. Since 1.1. */
unsigned klee_is_replay(void);

/* Each keeps the path to one value. If there were others, nothing can be proved. Since 1.1. */
float klee_get_valuef(float value);
double klee_get_valued(double value);
long klee_get_valuel(long value);
long long klee_get_valuell(long long value);
int32_t klee_get_value_i32(int32_t value);
int64_t klee_get_value_i64(int64_t value);

/* The size of the object that a pointer means; 0 in a real call. Since 1.1. */
size_t klee_get_obj_size(void *pointer);

/* A fault unless the bytes can be read. Since 1.1. */
void klee_check_memory_access(const void *start, size_t size);

/* Gives errno. Since 1.1. */
int klee_get_errno(void);

/* A path that calls one of these gives up, and a real call aborts. Since 1.1. */
void klee_define_fixed_object(void *start, size_t size);
void klee_alias_function(const char *name, const char *new_name);

/* Hints and messages for KLEE itself, which change nothing here. */
void klee_prefer_cex(void *object, uintptr_t condition);
void klee_warning(const char *message);
void klee_warning_once(const char *message);
void klee_print_expr(const char *message, ...);

/* More of those. The option "merge" decides on merging, and every branch forks. Since 1.1. */
void klee_posix_prefer_cex(void *object, uintptr_t condition);
void klee_print_range(const char *name, int value);
void klee_stack_trace(void);
void klee_mark_global(void *object);
void klee_open_merge(void);
void klee_close_merge(void);
void klee_set_forking(unsigned enabled);

#ifdef __cplusplus
}
#endif

#endif
