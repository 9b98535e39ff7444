/* The calls that SV-COMP's programs declare, in terms of sx_any_*(). */
#undef NDEBUG
#include <assert.h>

#include <symexe/property.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the rules fix the names. */
#define NONDET(suffix, type, any)                                                                  \
    type __VERIFIER_nondet_##suffix(void) { return (type)any("nondet_" #suffix); }

#define NONDET_BYTES(suffix, type)                                                                 \
    type __VERIFIER_nondet_##suffix(void)                                                          \
    {                                                                                              \
        type result;                                                                               \
        sx_any_bytes("nondet_" #suffix, &result, sizeof result);                                   \
        return result;                                                                             \
    }

NONDET(bool, bool, sx_any_bool)
NONDET(_Bool, bool, sx_any_bool)
NONDET(char, char, sx_any_i8)
NONDET(uchar, unsigned char, sx_any_u8)
NONDET(short, short, sx_any_i16)
NONDET(ushort, unsigned short, sx_any_u16)
NONDET(int, int, sx_any_i32)
NONDET(uint, unsigned, sx_any_u32)
NONDET(unsigned, unsigned, sx_any_u32)
NONDET(long, long, sx_any_i64)
NONDET(ulong, unsigned long, sx_any_u64)
NONDET(longlong, long long, sx_any_i64)
NONDET(ulonglong, unsigned long long, sx_any_u64)
NONDET(size_t, size_t, sx_any_u64)
NONDET(loff_t, int64_t, sx_any_i64)
NONDET(sector_t, uint64_t, sx_any_u64)
NONDET(u8, uint8_t, sx_any_u8)
NONDET(u16, uint16_t, sx_any_u16)
NONDET(u32, uint32_t, sx_any_u32)
NONDET(u64, uint64_t, sx_any_u64)
NONDET(pthread_t, unsigned long, sx_any_u64)
NONDET(pointer, void *, sx_any_u64)
NONDET(pchar, char *, sx_any_u64)
NONDET(charp, char *, sx_any_u64)
NONDET(float, float, sx_any_f32)
NONDET(double, double, sx_any_f64)
NONDET_BYTES(int128, __int128_t)
NONDET_BYTES(uint128, __uint128_t)

void __VERIFIER_nondet_memory(void *bytes, size_t size)
{
    sx_any_bytes("nondet_memory", bytes, size);
}

void __VERIFIER_assume(int condition) { sx_given(condition != 0); }
void __VERIFIER_atomic_begin(void) {}
void __VERIFIER_atomic_end(void) {}

/* For programs that only declare them. */
void reach_error(void) { assert(!"reach_error() was called"); }
void __VERIFIER_error(void) { assert(!"__VERIFIER_error() was called"); }
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
