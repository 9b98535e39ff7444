/* AVX2 code beside its scalar twin, for `symexe equiv`: docs/equivalence.md has the commands.
 *
 * Each function fades an image in place: a pixel becomes pixel * alpha / 255, rounded to nearest.
 */
#include <immintrin.h>
#include <stddef.h>
#include <stdint.h>

void fade_scalar(uint8_t *pixels, size_t count, uint8_t alpha);
void fade_avx2(uint8_t *pixels, size_t count, uint8_t alpha);
void fade_avx2_with_slip(uint8_t *pixels, size_t count, uint8_t alpha);

void fade_scalar(uint8_t *pixels, size_t count, uint8_t alpha)
{
    for (size_t i = 0; i < count; i++)
        pixels[i] = (uint8_t)((pixels[i] * alpha + 127) / 255);
}

/* Vectors have no division, but (x + half) * 257 >> 16 can stand for it. */
static __m256i scaled(__m256i words, uint8_t alpha, short half)
{
    __m256i product = _mm256_mullo_epi16(words, _mm256_set1_epi16(alpha));
    return _mm256_mulhi_epu16(_mm256_add_epi16(product, _mm256_set1_epi16(half)),
                              _mm256_set1_epi16(257));
}

static void fade(uint8_t *pixels, size_t count, uint8_t alpha, short half)
{
    const __m256i zero = _mm256_setzero_si256();
    for (; count >= sizeof zero; count -= sizeof zero, pixels += sizeof zero) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)pixels);
        __m256i low = scaled(_mm256_unpacklo_epi8(bytes, zero), alpha, half);
        __m256i high = scaled(_mm256_unpackhi_epi8(bytes, zero), alpha, half);
        _mm256_storeu_si256((__m256i *)pixels, _mm256_packus_epi16(low, high));
    }
    fade_scalar(pixels, count, alpha);
}

void fade_avx2(uint8_t *pixels, size_t count, uint8_t alpha) { fade(pixels, count, alpha, 128); }

/* The scalar code's 127 looks right here too. */
void fade_avx2_with_slip(uint8_t *pixels, size_t count, uint8_t alpha)
{
    fade(pixels, count, alpha, 127);
}
