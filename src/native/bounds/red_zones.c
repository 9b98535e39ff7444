#include "native/bounds/red_zones.h"

#include "native/executor/shadow.h"

enum { LEFT_RED_ZONE = 0xf1, RIGHT_RED_ZONE = 0xf3 };

static bool is_red_zone(uint8_t mark) { return mark >= LEFT_RED_ZONE && mark <= RIGHT_RED_ZONE; }

bool bound_by_red_zones(executor *ex, uint64_t address, interval *area)
{
    uint64_t start = address - address % GRANULE;
    if (shadow_byte(ex, address) == LEFT_RED_ZONE) {
        *area = NO_OFFSET;
        return true;
    }
    while (start > area->least && is_red_zone(shadow_byte(ex, start)))
        start -= GRANULE;
    uint64_t end = start;
    while (start > area->least && !is_red_zone(shadow_byte(ex, start - GRANULE)))
        start -= GRANULE;
    while (end <= area->most && !is_red_zone(shadow_byte(ex, end)))
        end += GRANULE;
    if (start <= area->least || end > area->most || end == start ||
        shadow_byte(ex, start - GRANULE) == RIGHT_RED_ZONE || shadow_byte(ex, end) == LEFT_RED_ZONE)
        return false;
    uint8_t used = shadow_byte(ex, end - GRANULE);
    *area = interval_before(start, end - (used > 0 && used < GRANULE ? GRANULE - used : 0));
    return true;
}
