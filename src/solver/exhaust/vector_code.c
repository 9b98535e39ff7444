#include "solver/exhaust/vector_code.h"

#if defined(__x86_64__) && defined(__LP64__)
vector_set vectors_of_host(void)
{
    if (!__builtin_cpu_supports("avx2"))
        return VECTORS_NONE;
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    return has_avx512 ? VECTORS_AVX512 : VECTORS_AVX2;
}
#else
vector_set vectors_of_host(void) { return VECTORS_NONE; }
#endif

void code_put(vector_code *c, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector_push(c->heap, &c->bytes, bytes[i]);
}

void code_put_word(vector_code *c, uint32_t word)
{
    CODE_PUT(c, (uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16), (uint8_t)(word >> 24));
}

/* EVEX is the three-byte VEX prefix with a fifth bit for each register, and a byte for the length.
 * All bits of registers are inverted in both. An offset of 32 bits is not scaled in either. */
void code_put_vector(vector_code *c, uint32_t instruction, unsigned target, unsigned first,
                     operand second)
{
    enum { LENGTH_512 = 0x40 };
    unsigned map = instruction >> 8 & 3;
    unsigned fourth_bits = (target & 8) << 4 | (second.number & 8) << 2;
    uint8_t sizes_and_first = (uint8_t)((~first & 15) << 3 | 4 | instruction >> 16);
    if (c->set == VECTORS_AVX512)
        CODE_PUT(
            c, 0x62,
            (uint8_t)(((fourth_bits | (second.number & 16) << 2 | (target & 16)) ^ 0xf0) | map),
            sizes_and_first, (uint8_t)(LENGTH_512 | (~first & 16) >> 1));
    else
        CODE_PUT(c, 0xc4, (uint8_t)((fourth_bits ^ 0xe0) | map), sizes_and_first);
    CODE_PUT(c, (uint8_t)instruction,
             (uint8_t)((second.in_memory ? 0x80 : 0xc0) | (target & 7) << 3 | (second.number & 7)));
    if (second.in_memory)
        code_put_word(c, second.offset);
}
