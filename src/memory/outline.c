#include "memory/outline.h"

#include "memory/object.h"

enum { MOST_COPIES_DEEP = 8, MOST_LAYERS = 256 };

typedef struct {
    const memory *m;
    term_pool *pool;
    outline *out;
    unsigned layers;
} survey;

static void add_landmark(survey *s, term offset, term origin)
{
    outline *out = s->out;
    term index = term_sub(s->pool, offset, origin);
    for (size_t i = 0; i < out->landmark_count; i++)
        if (out->landmarks[i] == index)
            return;
    out->overflowed |= out->landmark_count == MOST_LANDMARKS;
    if (!out->overflowed)
        out->landmarks[out->landmark_count++] = index;
}

static void add_backing(survey *s, const object_info *info, term origin)
{
    outline *out = s->out;
    out->has_backing |= info->backing == BACKING_OUTSIDE || info->backing == BACKING_VARIABLES;
    if (info->backing != BACKING_ON_DEMAND || info->storage != STORAGE_INPUT)
        return;
    for (size_t i = 0; i < out->source_count; i++)
        if (out->sources[i].input == info->origin && out->sources[i].shift == origin)
            return;
    out->overflowed |= out->source_count == MOST_SOURCES;
    if (!out->overflowed)
        out->sources[out->source_count++] = (outline_source){(uint32_t)info->origin, origin};
}

static void add_cells(survey *s, const contents *c, interval span, term origin)
{
    span = interval_meet(span, c->valid);
    for (uint64_t at;
         !s->out->overflowed && !interval_empty(span) && cells_first(&c->cells, span, &at);
         span.least = at + 1) {
        add_landmark(s, term_const(s->pool, 64, at), origin);
        add_landmark(s, term_const(s->pool, 64, at + 1), origin);
    }
}

static void add_contents(survey *s, object_id id, const contents *c, interval span, term origin,
                         unsigned depth)
{
    term_pool *pool = s->pool;
    for (const layer *l;; c = &l->before) {
        add_cells(s, c, span, origin);
        l = layer_first_over(c->below, span);
        if (!l)
            break;
        s->out->overflowed |= ++s->layers > MOST_LAYERS || depth > MOST_COPIES_DEEP;
        if (s->out->overflowed)
            return;
        term start = offset_term(pool, &l->at);
        uint64_t marked = l->kind == LAYER_WRITE ? term_value(pool, l->size) : 1;
        for (uint64_t i = 0; i < marked; i++)
            add_landmark(s, term_add(pool, start, term_const(pool, 64, i)), origin);
        add_landmark(s, term_add(pool, start, l->size), origin);
        if (l->kind == LAYER_COPY) {
            term moved = term_add(pool, term_sub(pool, origin, start), offset_term(pool, &l->from));
            add_contents(s, l->source_object, &l->source, l->source.valid, moved, depth + 1);
        }
        if (l->opaque && interval_holds(l->span, span))
            return;
    }
    add_backing(s, memory_object(s->m, id), origin);
}

void memory_outline(const memory *m, term_pool *pool, object_id id, interval span, term origin,
                    outline *out)
{
    add_contents(&(survey){m, pool, out, 0}, id, &object_find(m, id)->contents, span, origin, 0);
}
