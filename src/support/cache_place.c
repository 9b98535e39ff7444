#include "support/cache_place.h"

#include <string.h>

#include "support/option_table.h"
#include "support/text.h"
#include "support/vector.h"

enum { REDIS_PORT = 6379, LONGEST_HOST = 253 };

/* What every system's sockaddr_un holds. A longer name would be cut, and so mean another socket. */
enum { LONGEST_SOCKET = 103 };

static const struct {
    const char *scheme, *feature;
    size_t longest_name;
} kinds[] = {
    [PLACE_LMDB] = {"lmdb:", "lmdb", OPTION_TEXT_BYTES},
    [PLACE_REDIS_HOST] = {"redis://", "redis", LONGEST_HOST},
    [PLACE_REDIS_SOCKET] = {"redis+unix:", "redis", LONGEST_SOCKET},
};

static bool parse_port(const char *digits, uint16_t *port)
{
    unsigned number = 0;
    for (; is_digit(*digits) && number <= UINT16_MAX; digits++)
        number = number * 10 + (unsigned)(*digits - '0');
    *port = (uint16_t)number;
    return !*digits && number >= 1 && number <= UINT16_MAX;
}

/* An IPv6 address stands in brackets. */
static bool parse_host(cache_place *place)
{
    bool bracketed = *place->name == '[';
    place->name += bracketed;
    const char *end = place->name;
    while (is_letter(*end) || is_digit(*end) || (*end && strchr(bracketed ? ":.%" : "-._", *end)))
        end++;
    place->name_length = (size_t)(end - place->name);
    if (bracketed && *end++ != ']')
        return false;
    return !*end || (*end == ':' && parse_port(end + 1, &place->port));
}

bool cache_place_parse(const char *text, cache_place *place)
{
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        size_t length = strnlen(text, strlen(kinds[kind].scheme));
        if (!spells(text, length, kinds[kind].scheme))
            continue;
        *place = (cache_place){(place_kind)kind, text + length, strlen(text + length), REDIS_PORT};
        return (kind != PLACE_REDIS_HOST || parse_host(place)) && place->name_length > 0 &&
               place->name_length <= kinds[kind].longest_name &&
               skip_blanks(place->name) == place->name;
    }
    return false;
}

const char *cache_place_missing_feature(const char *text)
{
    static const bool is_built[COUNT_OF(kinds)] = {
#ifdef SYMEXE_HAVE_LMDB
        [PLACE_LMDB] = true,
#else
        [PLACE_LMDB] = false,
#endif
#ifdef SYMEXE_HAVE_REDIS
        [PLACE_REDIS_HOST] = true,
        [PLACE_REDIS_SOCKET] = true,
#endif
    };
    cache_place place;
    bool lacks = cache_place_parse(text, &place) && !is_built[place.kind];
    return lacks ? kinds[place.kind].feature : NULL;
}
