/* How far a pointer reaches, for questions that must record no fault. */
#include "memory/pointer.h"

static term zero(term_pool *pool) { return term_const(pool, 64, 0); }

pointer_reach reach_of_nothing(term_pool *pool)
{
    return (pointer_reach){zero(pool), zero(pool), TERM_FALSE};
}

pointer_reach reach_ite(term_pool *pool, term condition, pointer_reach then,
                        pointer_reach otherwise)
{
    return (pointer_reach){term_ite(pool, condition, then.object, otherwise.object),
                           term_ite(pool, condition, then.room, otherwise.room),
                           term_ite(pool, condition, then.writable, otherwise.writable)};
}

term room_from(term_pool *pool, term offset, term size)
{
    return term_ite(pool, term_ult(pool, size, offset), zero(pool), term_sub(pool, size, offset));
}

pointer_reach target_reach(const memory *m, term_pool *pool, const target *t)
{
    const object_info *info = memory_object(m, t->object);
    term room = TERM_NONE;
    for (const region_info *r = memory_region(m, t->region); r;
         r = memory_region(m, r->enclosing)) {
        term here = room_from(pool, term_sub(pool, t->offset, r->start), r->size);
        room = room ? term_ite(pool, term_ult(pool, here, room), here, room) : here;
    }
    return (pointer_reach){term_const(pool, 64, info->address),
                           term_ite(pool, info->freed, zero(pool), room),
                           term_not(pool, info->read_only)};
}

term reach_allows(term_pool *pool, pointer_reach r, term size, pointer_use use)
{
    term room = use == USE_WRITE ? term_ite(pool, r.writable, r.room, zero(pool)) : r.room;
    return term_ule(pool, size, room);
}

term reach_is_shared(term_pool *pool, pointer_reach a, pointer_reach b)
{
    return term_and(pool, term_eq(pool, a.object, b.object), term_ne(pool, a.object, zero(pool)));
}

term bytes_overlap(term_pool *pool, term a, term a_size, term b, term b_size)
{
    term both =
        term_and(pool, term_ne(pool, a_size, zero(pool)), term_ne(pool, b_size, zero(pool)));
    return term_and(pool, both,
                    term_or(pool, term_ult(pool, term_sub(pool, b, a), a_size),
                            term_ult(pool, term_sub(pool, a, b), b_size)));
}
