#include "native/image/red_zone.h"

#include <stddef.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's, and null without it */
__attribute__((weak)) void __asan_get_shadow_mapping(size_t *scale, size_t *offset);

/* A shadow byte holds this, or 0, or how many bytes of its granule may be used. */
enum { GLOBAL_RED_ZONE = 0xf9 };

__attribute__((no_sanitize_address)) uint64_t end_before_red_zone(uint64_t start, uint64_t end)
{
    if (!__asan_get_shadow_mapping)
        return end;
    size_t scale, offset;
    __asan_get_shadow_mapping(&scale, &offset);
    const volatile uint8_t *shadow = (const volatile uint8_t *)offset;
    uint64_t last = (end - 1) >> scale, granule = last;
    while (granule > start >> scale && shadow[granule] == GLOBAL_RED_ZONE)
        granule--;
    if (granule == last)
        return end;
    uint64_t used = shadow[granule], whole = UINT64_C(1) << scale;
    return (granule << scale) + (used && used < whole ? used : whole);
}
