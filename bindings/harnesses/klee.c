/* KLEE's calls, in terms of sx_any_*(), so that they serve in the engine and in a real run. */
#undef NDEBUG
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <klee/klee.h>
#include <symexe/property.h>

#include "modelled.h"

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

void klee_assert_fail(const char *text, const char *file, unsigned line, const char *function)
{
    __assert_fail(text, file, line, function);
}

MODELLED unsigned klee_is_symbolic(uintptr_t value)
{
    return (void)value, sx_any_bool("klee_is_symbolic");
}
unsigned klee_is_replay(void) { return 0; }
int klee_get_errno(void) { return errno; }

MODELLED int64_t klee_get_value_i64(int64_t value) { return value; }
int32_t klee_get_value_i32(int32_t value) { return (int32_t)klee_get_value_i64(value); }
long klee_get_valuel(long value) { return klee_get_value_i64(value); }
long long klee_get_valuell(long long value) { return klee_get_value_i64(value); }

static void choose_bits(void *number, size_t size)
{
    int64_t bits = 0;
    memcpy(&bits, number, size);
    bits = klee_get_value_i64(bits);
    memcpy(number, &bits, size);
}

float klee_get_valuef(float value) { return choose_bits(&value, sizeof value), value; }
double klee_get_valued(double value) { return choose_bits(&value, sizeof value), value; }

MODELLED size_t klee_get_obj_size(void *pointer) { return (void)pointer, 0; }
MODELLED void klee_check_memory_access(const void *start, size_t size) { (void)start, (void)size; }

MODELLED void klee_define_fixed_object(void *start, size_t size)
{
    (void)start, (void)size;
    assert(!"klee_define_fixed_object is not supported");
}

MODELLED void klee_alias_function(const char *name, const char *new_name)
{
    (void)name, (void)new_name;
    assert(!"klee_alias_function is not supported");
}

void klee_prefer_cex(void *object, uintptr_t condition) { (void)object, (void)condition; }
void klee_warning(const char *message) { (void)message; }
void klee_warning_once(const char *message) { (void)message; }
void klee_print_expr(const char *message, ...) { (void)message; }
void klee_posix_prefer_cex(void *object, uintptr_t condition) { (void)object, (void)condition; }
void klee_print_range(const char *name, int value) { (void)name, (void)value; }
void klee_stack_trace(void) {}
void klee_mark_global(void *object) { (void)object; }
void klee_open_merge(void) {}
void klee_close_merge(void) {}
void klee_set_forking(unsigned enabled) { (void)enabled; }
