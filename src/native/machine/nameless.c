#include "native/machine/nameless.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

/* glibc's tables cover every value of a signed or an unsigned char, and point at the entry of 0. */
static variable character_table(const void *zero_entry, size_t entry_bytes)
{
    return (variable){.name = "of ctype.h",
                      .start = (uintptr_t)zero_entry - (size_t)-SCHAR_MIN * entry_bytes,
                      .size = (UCHAR_MAX - SCHAR_MIN + 1) * entry_bytes};
}

bool is_errno(uint64_t address) { return address - (uintptr_t)&errno < sizeof errno; }

variable character_table_at(uint64_t address)
{
    const variable tables[] = {character_table(*__ctype_b_loc(), sizeof(unsigned short)),
                               character_table(*__ctype_tolower_loc(), sizeof(int32_t)),
                               character_table(*__ctype_toupper_loc(), sizeof(int32_t))};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (variable_holds(&tables[i], address))
            return tables[i];
    return (variable){0};
}

variable string_at(thread *t, uint64_t start, uint64_t end)
{
    uint64_t at = start;
    while (at < end) {
        const uint8_t *bytes = image_page(t->engine->image, at);
        if (!bytes)
            break;
        bytes += at % HOST_PAGE_BYTES;
        size_t count = lesser(end - at, HOST_PAGE_BYTES - at % HOST_PAGE_BYTES);
        const uint8_t *terminator = memchr(bytes, 0, count);
        at += terminator ? (size_t)(terminator - bytes) + 1 : count;
        if (terminator)
            break;
    }
    return (variable){.start = start, .size = at - start, .grip = GRIP_UNBOUNDED};
}
