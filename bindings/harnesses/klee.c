/* KLEE's calls, in terms of sx_any_*(), so that they serve in the engine and in a real run. */
#undef NDEBUG
#include <assert.h>
#include <stdlib.h>

#include <klee/klee.h>
#include <symexe/property.h>

void klee_make_symbolic(void *bytes, size_t size, const char *name)
{
    sx_any_bytes(name, bytes, size);
}

int klee_int(const char *name) { return sx_any_i32(name); }

int klee_range(int begin, int end, const char *name)
{
    if (begin >= end)
        klee_report_error(__FILE__, __LINE__, "klee_range() needs begin < end", "user.err");
    /* As in KLEE, whose test cases then hold no such object. */
    if (begin == end - 1)
        return begin;
    int number = sx_any_i32(name);
    sx_given((number >= begin) & (number < end));
    return number;
}

uintptr_t klee_choose(uintptr_t count)
{
    uintptr_t choice = sx_any_u64("klee_choose");
    sx_given(choice < count);
    return choice;
}

void klee_assume(uintptr_t condition) { sx_given(condition != 0); }

void klee_silent_exit(int status)
{
    sx_given(false);
    exit(status); /* outside any run */
}

void klee_abort(void) { abort(); }

void klee_report_error(const char *file, int line, const char *message, const char *suffix)
{
    (void)suffix;
    __assert_fail(message, file, (unsigned)line, NULL);
}

void klee_prefer_cex(void *object, uintptr_t condition) { (void)object, (void)condition; }
void klee_warning(const char *message) { (void)message; }
void klee_warning_once(const char *message) { (void)message; }
void klee_print_expr(const char *message, ...) { (void)message; }
