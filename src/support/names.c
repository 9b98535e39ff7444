#include "support/names.h"

#include <string.h>

#include "support/hash.h"

const char *name_intern(heap *h, name_table *table, const char *text)
{
    uint64_t key = hash_string(text);
    for (const uint64_t *index; (index = map_find(&table->by_hash, key)); key++)
        if (strcmp(table->all.items[*index], text) == 0)
            return table->all.items[*index];

    char *copy = heap_string(h, text);
    if (!copy || !vector_push(h, &table->all, copy)) {
        heap_free(h, copy);
        return "";
    }
    map_set(h, &table->by_hash, key, table->all.count - 1);
    return copy;
}

void name_table_free(heap *h, name_table *table)
{
    for (size_t i = 0; i < table->all.count; i++)
        heap_free(h, table->all.items[i]);
    vector_free(h, &table->all);
    map_free(h, &table->by_hash);
}
