#include "native/executor/variables.h"

#include "native/executor/executor.h"

#define FIRST_VARIABLE_REGION UINT32_C(0xf0000000)

enum { MOST_VARIABLES = 1 << 20 };

static uint64_t content_hash(const variable *v)
{
    const uint64_t parts[] = {(uintptr_t)v->name,  v->bytes.most,  v->alternative.least,
                              v->alternative.most, v->origin,      v->frame,
                              v->binding,          v->scope.least, v->size,
                              v->earlier_block,    v->is_block};
    uint64_t hash = v->bytes.least;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_join(hash, parts[i]);
    return hash;
}

term variable_tag(engine *e, const variable *v)
{
    variable_table *table = &e->variables;
    uint64_t key = content_hash(v);
    const uint64_t *known = map_find(&table->by_content, key);
    if (known)
        return table->all.items[*known].tag;
    size_t index = table->all.count;
    if (index == MOST_VARIABLES)
        return TERM_NONE;

    heap *h = engine_heap(e);
    term_pool *pool = &e->shared->pool;
    term tag = term_const(pool, TAG_BITS, region_tag(FIRST_VARIABLE_REGION + (region_id)index));
    if (!tag || !vector_push(h, &table->all, (listed_variable){*v, tag}))
        return TERM_NONE;
    term_make_permanent(pool, tag);
    if (v->size)
        term_make_permanent(pool, v->size);
    bool listed =
        map_set(h, &table->by_tag, tag, index) && map_set(h, &table->by_content, key, index);
    return listed ? tag : TERM_NONE;
}

const variable *variable_of_tag(const engine *e, term tag)
{
    const uint64_t *index = tag ? map_find(&e->variables.by_tag, tag) : NULL;
    return index ? &e->variables.all.items[*index].variable : NULL;
}

uint64_t origin_of_tag(const engine *e, term tag)
{
    const variable *v = variable_of_tag(e, tag);
    return v && v->binding == BINDING_ORIGIN ? v->origin : 0;
}

void variable_table_clear(variable_table *table)
{
    table->all.count = 0;
    map_clear(&table->by_content);
    map_clear(&table->by_tag);
}

void variable_table_free(heap *h, variable_table *table)
{
    vector_free(h, &table->all);
    map_free(h, &table->by_content);
    map_free(h, &table->by_tag);
}
