#include "native/bounds/nameless.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

/* glibc's tables cover every value of a signed or an unsigned char, and point at the entry of 0. */
static variable character_table(const void *zero_entry, size_t entry_bytes)
{
    uint64_t start = (uintptr_t)zero_entry - (size_t)-SCHAR_MIN * entry_bytes;
    interval bytes = interval_of_bytes(start, (UCHAR_MAX - SCHAR_MIN + 1) * entry_bytes);
    return variable_of("of ctype.h", bytes, BINDING_UNBOUNDED);
}

bool is_errno(uint64_t address) { return address - (uintptr_t)&errno < sizeof errno; }

variable character_table_at(uint64_t address)
{
    const variable tables[] = {character_table(*__ctype_b_loc(), sizeof(unsigned short)),
                               character_table(*__ctype_tolower_loc(), sizeof(int32_t)),
                               character_table(*__ctype_toupper_loc(), sizeof(int32_t))};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (interval_has(tables[i].bytes, address))
            return tables[i];
    return NO_VARIABLE;
}

interval string_within(executor *ex, interval room)
{
    uint64_t at = room.least, end = interval_end(room);
    while (at < end) {
        const uint8_t *bytes = image_page(ex->engine->image, at);
        if (!bytes)
            break;
        bytes += at % HOST_PAGE_BYTES;
        size_t count = lesser(end - at, HOST_PAGE_BYTES - at % HOST_PAGE_BYTES);
        const uint8_t *terminator = memchr(bytes, 0, count);
        at += terminator ? (size_t)(terminator - bytes) + 1 : count;
        if (terminator)
            break;
    }
    return interval_before(room.least, at);
}
