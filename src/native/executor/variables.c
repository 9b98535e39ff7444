#include "native/executor/variables.h"

#include <string.h>

#include "native/executor/executor.h"

#define FIRST_VARIABLE_REGION UINT32_C(0xf0000000)

enum { MOST_VARIABLES = 1 << 20 };

static uint64_t content_hash(const variable *v)
{
    const uint64_t parts[] = {(uintptr_t)v->name,
                              v->bytes.most,
                              v->alternative.least,
                              v->alternative.most,
                              v->origin,
                              v->frame,
                              v->scope.least,
                              (uint64_t)v->size << 32 | v->earlier_block,
                              2 * v->binding + v->is_block};
    /* The parts are scrambled side by side, which takes less time than one after the other. */
    uint64_t hash = hash_word(v->bytes.least);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash += hash_word(parts[i] + (i + 1) * GOLDEN_RATIO);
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
    uint32_t *newest = &table->newest[tag % COUNT_OF(table->newest)];
    if (*newest && !map_set(h, &table->by_tag, table->all.items[*newest - 1].tag, *newest - 1))
        return TERM_NONE;
    *newest = (uint32_t)index + 1;
    return map_set(h, &table->by_content, key, index) ? tag : TERM_NONE;
}

const variable *variable_of_tag(const engine *e, term tag)
{
    const variable_table *table = &e->variables;
    uint32_t newest = tag ? table->newest[tag % COUNT_OF(table->newest)] : 0;
    if (!newest)
        return NULL;
    if (table->all.items[newest - 1].tag == tag)
        return &table->all.items[newest - 1].variable;
    const uint64_t *index = map_find(&table->by_tag, tag);
    return index ? &table->all.items[*index].variable : NULL;
}

uint64_t origin_of_tag(const engine *e, term tag)
{
    const variable *v = variable_of_tag(e, tag);
    return v && v->binding == BINDING_ORIGIN ? v->origin : 0;
}

void variable_table_clear(variable_table *table)
{
    table->all.count = 0;
    memset(table->newest, 0, sizeof table->newest);
    map_clear(&table->by_content);
    map_clear(&table->by_tag);
}

void variable_table_free(heap *h, variable_table *table)
{
    vector_free(h, &table->all);
    map_free(h, &table->by_content);
    map_free(h, &table->by_tag);
}
