#include "support/cache_uri.h"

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
    [CACHE_LMDB] = {"lmdb:", "lmdb", OPTION_TEXT_BYTES},
    [CACHE_REDIS_HOST] = {"redis://", "redis", LONGEST_HOST},
    [CACHE_REDIS_SOCKET] = {"redis+unix:", "redis", LONGEST_SOCKET},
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
static bool parse_host(cache_uri *uri)
{
    bool bracketed = *uri->name == '[';
    uri->name += bracketed;
    const char *end = uri->name;
    while (is_letter(*end) || is_digit(*end) || (*end && strchr(bracketed ? ":.%" : "-._", *end)))
        end++;
    uri->name_length = (size_t)(end - uri->name);
    if (bracketed && *end++ != ']')
        return false;
    return !*end || (*end == ':' && parse_port(end + 1, &uri->port));
}

bool cache_uri_parse(const char *text, cache_uri *uri)
{
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        size_t length = strnlen(text, strlen(kinds[kind].scheme));
        if (!spells(text, length, kinds[kind].scheme))
            continue;
        *uri = (cache_uri){(cache_kind)kind, text + length, strlen(text + length), REDIS_PORT};
        return (kind != CACHE_REDIS_HOST || parse_host(uri)) && uri->name_length > 0 &&
               uri->name_length <= kinds[kind].longest_name && skip_blanks(uri->name) == uri->name;
    }
    return false;
}

const char *cache_uri_missing_feature(const char *text)
{
    static const bool is_built[COUNT_OF(kinds)] = {
#ifdef SYMEXE_HAVE_LMDB
        [CACHE_LMDB] = true,
#else
        [CACHE_LMDB] = false,
#endif
#ifdef SYMEXE_HAVE_REDIS
        [CACHE_REDIS_HOST] = true,
        [CACHE_REDIS_SOCKET] = true,
#endif
    };
    cache_uri uri;
    bool lacks = cache_uri_parse(text, &uri) && !is_built[uri.kind];
    return lacks ? kinds[uri.kind].feature : NULL;
}
