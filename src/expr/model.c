/* Keeps models, copying one only when a shared one changes. */
#include "expr/model.h"

#include <string.h>

#include "expr/store.h"

void model_release(term_pool *pool, model *m)
{
    if (m && --m->references == 0)
        heap_free(pool->heap, m);
}

static void restamp(term_pool *pool, model *m) { m->stamp = ++pool->store->last_stamp; }

/* Makes `*m` the caller's alone, with at least `count` variables. */
static bool make_writable(term_pool *pool, model **m, uint64_t count)
{
    model *old = *m, *own = old;
    uint32_t old_count = old ? old->count : 0;
    if (count < old_count)
        count = old_count;
    if (count > UINT32_MAX / 2) {
        pool->heap->exhausted = true;
        return false;
    }
    if (!old || old->references > 1 || old->capacity < count) {
        uint32_t capacity = (uint32_t)(count > old_count ? count + count / 2 + 16 : count);
        own = heap_alloc(pool->heap, sizeof *own + capacity);
        if (!own)
            return false;
        own->references = 1;
        own->capacity = capacity;
        restamp(pool, own);
        if (old)
            memcpy(own->bytes, old->bytes, old_count);
        model_release(pool, old);
    }
    memset(own->bytes + old_count, 0, count - old_count);
    own->count = (uint32_t)count;
    *m = own;
    return true;
}

bool model_set(term_pool *pool, model **m, uint32_t variable, uint8_t value)
{
    if (model_get(*m, variable) == value)
        return true;
    if (!make_writable(pool, m, (uint64_t)variable + 1))
        return false;
    (*m)->bytes[variable] = value;
    restamp(pool, *m);
    return true;
}

bool model_extend(term_pool *pool, model **m, uint32_t first, const uint8_t *values, size_t count)
{
    if (count == 0)
        return true;
    /* A path that once shared the model may have read these variables as zeros. */
    bool unread = *m && first >= (*m)->count && (*m)->stamp > pool->store->overread_stamp;
    if (!make_writable(pool, m, (uint64_t)first + count))
        return false;
    memcpy((*m)->bytes + first, values, count);
    if (!unread)
        restamp(pool, *m);
    return true;
}
