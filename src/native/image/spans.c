#include "native/image/spans.h"

#include <stdlib.h>

static int enclosing_first(const void *left, const void *right)
{
    const span *a = left, *b = right;
    if (a->addresses.least != b->addresses.least)
        return a->addresses.least < b->addresses.least ? -1 : 1;
    if (a->addresses.most != b->addresses.most)
        return a->addresses.most > b->addresses.most ? -1 : 1;
    return (a->owner > b->owner) - (a->owner < b->owner);
}

void spans_settle(span_vector *spans)
{
    if (!spans->count)
        return;
    qsort(spans->items, spans->count, sizeof *spans->items, enclosing_first);
    span *last = spans->items;
    for (const span *next = last + 1; next < spans->items + spans->count; next++) {
        if (intervals_overlap(next->addresses, last->addresses))
            last->addresses = interval_hull(last->addresses, next->addresses);
        else
            *++last = *next;
    }
    spans->count = (size_t)(last - spans->items) + 1;
}

static size_t first_ending_after(const span_vector *spans, uint64_t address)
{
    size_t low = 0, high = spans->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (spans->items[middle].addresses.most < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const span *spans_find(const span_vector *spans, uint64_t address)
{
    size_t at = first_ending_after(spans, address);
    bool found = at < spans->count && spans->items[at].addresses.least <= address;
    return found ? &spans->items[at] : NULL;
}

interval spans_gap(const span_vector *spans, uint64_t address)
{
    size_t at = first_ending_after(spans, address);
    return (interval){at ? interval_end(spans->items[at - 1].addresses) : 0,
                      at < spans->count ? spans->items[at].addresses.least - 1 : UINT64_MAX};
}
