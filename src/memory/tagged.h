/* Operations on values that treat their tags alike. They build no tag where there is none. */
#ifndef MEMORY_TAGGED_H
#define MEMORY_TAGGED_H

#include "memory/pointer.h"

static inline term tag_or_zero(term_pool *pool, term tag)
{
    return tag ? tag : term_const(pool, TAG_BITS, 0);
}

static inline term tag_or_none(const term_pool *pool, term tag)
{
    return term_is_const(pool, tag) && !term_value(pool, tag) ? TERM_NONE : tag;
}

static inline term tag_ite(term_pool *pool, term condition, term then, term otherwise)
{
    if (then == otherwise)
        return then;
    then = tag_or_zero(pool, then);
    return tag_or_none(pool, term_ite(pool, condition, then, tag_or_zero(pool, otherwise)));
}

static inline term tag_in_common(term_pool *pool, term a, term b)
{
    if (!a || !b)
        return TERM_NONE;
    return a == b ? a : tag_ite(pool, term_eq(pool, a, b), a, TERM_NONE);
}

static inline tagged tagged_ite(term_pool *pool, term condition, tagged then, tagged otherwise)
{
    term value = term_ite(pool, condition, then.value, otherwise.value);
    return (tagged){value, tag_ite(pool, condition, then.tag, otherwise.tag)};
}

/* Puts `byte` above the `count` bytes gathered so far. */
static inline tagged tagged_append(term_pool *pool, tagged gathered, unsigned count, tagged byte)
{
    if (!count)
        return byte;
    term value = term_concat(pool, byte.value, gathered.value);
    return (tagged){value, tag_in_common(pool, gathered.tag, byte.tag)};
}

#endif
