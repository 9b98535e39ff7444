#include "report/obligations.h"

void obligation_note(heap *h, obligation_list *list, uint64_t key, const char *gap, bool is_met)
{
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].key == key) {
            list->items[i].is_met |= is_met;
            return;
        }
    }
    obligation added = {key, heap_string(h, gap), is_met};
    if (added.gap && !vector_push(h, list, added))
        heap_free(h, added.gap);
}

void obligations_clear(heap *h, obligation_list *list)
{
    while (list->count)
        heap_free(h, vector_pop(list).gap);
    vector_free(h, list);
}
