#include "native/image/spans.h"

#include <stdlib.h>

static int enclosing_first(const void *left, const void *right)
{
    const span *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return (a->owner > b->owner) - (a->owner < b->owner);
}

void spans_settle(span_vector *spans)
{
    if (!spans->count)
        return;
    qsort(spans->items, spans->count, sizeof *spans->items, enclosing_first);
    span *last = spans->items;
    for (const span *next = last + 1; next < spans->items + spans->count; next++) {
        if (next->start >= last->end)
            *++last = *next;
        else if (next->end > last->end)
            last->end = next->end;
    }
    spans->count = (size_t)(last - spans->items) + 1;
}

static size_t first_ending_after(const span_vector *spans, uint64_t address)
{
    size_t low = 0, high = spans->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (spans->items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const span *spans_find(const span_vector *spans, uint64_t address)
{
    size_t at = first_ending_after(spans, address);
    return at < spans->count && spans->items[at].start <= address ? &spans->items[at] : NULL;
}

span spans_gap(const span_vector *spans, uint64_t address)
{
    size_t at = first_ending_after(spans, address);
    return (span){.start = at ? spans->items[at - 1].end : 0,
                  .end = at < spans->count ? spans->items[at].start : UINT64_MAX};
}
