/* CBMC's calls, in terms of sx_any_*(). A condition is a whole word, since a caller that has no
 * declaration passes a pointer as it is. Such a caller also takes each result for an int. */
#undef NDEBUG
#include <assert.h>
#include <stdlib.h>

#include <symexe/property.h>

#include "cprover.h"
#include "modelled.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): CBMC fixes the names. */
static void require(uintptr_t condition, const char *description)
{
    if (!condition)
        __assert_fail(description, "a harness for CBMC", 0, NULL);
}

void(__CPROVER_assume)(uintptr_t condition) { sx_given(condition != 0); }
void(__CPROVER_assert)(uintptr_t condition, const char *description)
{
    require(condition, description);
}
void(__CPROVER_precondition)(uintptr_t condition, const char *description)
{
    require(condition, description);
}
void(__CPROVER_postcondition)(uintptr_t condition, const char *description)
{
    require(condition, description);
}

/* CBMC needs no <assert.h> for it. */
void(assert)(uintptr_t condition) { require(condition, "the argument of assert() is false"); }

/* A real call knows no bounds, and takes each pointer for the start of an object that is large
 * enough. */
MODELLED int __CPROVER_r_ok(const void *start, size_t size) { return (void)size, start != NULL; }
MODELLED int __CPROVER_w_ok(const void *start, size_t size) { return (void)size, start != NULL; }
MODELLED int __CPROVER_rw_ok(const void *start, size_t size) { return (void)size, start != NULL; }
MODELLED size_t __CPROVER_OBJECT_SIZE(const void *pointer) { return (void)pointer, 0; }
MODELLED ptrdiff_t __CPROVER_POINTER_OFFSET(const void *pointer) { return (void)pointer, 0; }
MODELLED int __CPROVER_DYNAMIC_OBJECT(const void *pointer) { return (void)pointer, 0; }
MODELLED int __CPROVER_same_object(const void *first, const void *second)
{
    return first == second;
}

void __CPROVER_havoc_slice(void *start, size_t size) { sx_any_bytes("havoc", start, size); }

void __CPROVER_havoc_object(void *pointer)
{
    sx_any_bytes("havoc", (char *)pointer - __CPROVER_POINTER_OFFSET(pointer),
                 __CPROVER_OBJECT_SIZE(pointer));
}

void *__CPROVER_allocate(size_t size, int zeroed)
{
    void *block = zeroed ? calloc(1, size) : malloc(size);
    sx_given(block != NULL);
    return block;
}

void __CPROVER_input(const char *name, ...) { (void)name; }
void __CPROVER_output(const char *name, ...) { (void)name; }
void __CPROVER_printf(const char *format, ...) { (void)format; }
void(__CPROVER_cover)(uintptr_t condition) { (void)condition; }
void __CPROVER_atomic_begin(void) {}
void __CPROVER_atomic_end(void) {}
/* NOLINTEND(bugprone-reserved-identifier) */

/* The names that leave no doubt of their type. The engine gives any other nondet_*() the type of
 * its declaration, but only these can be called for real. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define NONDET(suffix, type, any)                                                                  \
    type nondet_##suffix(void) { return (type)any("nondet_" #suffix); }

#define NONDET_BYTES(type)                                                                         \
    type nondet_##type(void)                                                                       \
    {                                                                                              \
        type result;                                                                               \
        sx_any_bytes("nondet_" #type, &result, sizeof result);                                     \
        return result;                                                                             \
    }

#define NONDET_BITS(bits)                                                                          \
    NONDET(int##bits##_t, int##bits##_t, sx_any_i##bits)                                           \
    NONDET(uint##bits##_t, uint##bits##_t, sx_any_u##bits)                                         \
    NONDET(int##bits, int##bits##_t, sx_any_i##bits)                                               \
    NONDET(uint##bits, uint##bits##_t, sx_any_u##bits)                                             \
    NONDET(u##bits, uint##bits##_t, sx_any_u##bits)

NONDET(bool, int, sx_any_bool)
NONDET(char, char, sx_any_i8)
NONDET(uchar, unsigned char, sx_any_u8)
NONDET(unsigned_char, unsigned char, sx_any_u8)
NONDET(short, short, sx_any_i16)
NONDET(ushort, unsigned short, sx_any_u16)
NONDET(unsigned_short, unsigned short, sx_any_u16)
NONDET(int, int, sx_any_i32)
NONDET(uint, unsigned, sx_any_u32)
NONDET(unsigned, unsigned, sx_any_u32)
NONDET(unsigned_int, unsigned, sx_any_u32)
NONDET(long, long, sx_any_i64)
NONDET(ulong, unsigned long, sx_any_u64)
NONDET(unsigned_long, unsigned long, sx_any_u64)
NONDET(size_t, size_t, sx_any_u64)
NONDET_BITS(8)
NONDET_BITS(16)
NONDET_BITS(32)
NONDET_BITS(64)
NONDET_BYTES(float)
NONDET_BYTES(double)
/* NOLINTEND(bugprone-macro-parentheses) */
