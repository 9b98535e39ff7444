#include "explore/queue.h"

#include <string.h>

#include "support/hash.h"
#include "support/options.h"

/* How many paths best-first takes depth-first before it chooses a site again. */
enum { DIVE_LENGTH = 8 };

enum { MOST_LEFT_WAITING = 1 << 13 };

static size_t line_length(const queue_line *line) { return line->entries.count - line->first; }

static void *take_newest(queue_line *line) { return vector_pop(&line->entries).path; }

static void *take_oldest(queue_line *line)
{
    void *oldest = line->entries.items[line->first++].path;
    size_t left = line_length(line);
    if (line->first >= left) {
        memmove(line->entries.items, line->entries.items + line->first, left * sizeof(queue_entry));
        line->entries.count = left;
        line->first = 0;
    }
    return oldest;
}

static void swap(queue_entry *a, queue_entry *b)
{
    queue_entry kept = *a;
    *a = *b;
    *b = kept;
}

static void *take_random(queue *q)
{
    size_t chosen = (size_t)(random_next(&q->random) % q->line.entries.count);
    swap(&q->line.entries.items[chosen], &vector_last(&q->line.entries));
    return take_newest(&q->line);
}

/* For the custom searcher the line is a binary heap. Ties go depth-first. */
static bool goes_before(const queue_entry *a, const queue_entry *b)
{
    return a->priority > b->priority || (a->priority == b->priority && a->arrival > b->arrival);
}

static void sift_up(queue_entry *entries, size_t at)
{
    for (; at && goes_before(&entries[at], &entries[(at - 1) / 2]); at = (at - 1) / 2)
        swap(&entries[at], &entries[(at - 1) / 2]);
}

static void *take_highest(queue_line *line)
{
    queue_entry *entries = line->entries.items;
    swap(entries, &vector_last(&line->entries));
    void *highest = take_newest(line);
    for (size_t at = 0, child; (child = 2 * at + 1) < line->entries.count; at = child) {
        if (child + 1 < line->entries.count && goes_before(&entries[child + 1], &entries[child]))
            child++;
        if (!goes_before(&entries[child], &entries[at]))
            break;
        swap(&entries[child], &entries[at]);
    }
    return highest;
}

static queue_site *site_of(heap *h, queue *q, uint64_t site)
{
    uint64_t *number = map_insert(h, &q->site_numbers, site);
    if (number && !*number && vector_push(h, &q->sites, (queue_site){0}))
        *number = q->sites.count;
    return number && *number ? &q->sites.items[*number - 1] : NULL;
}

/* Whatever there is no memory to move stays in the line. */
static void move_to_sites(heap *h, queue *q)
{
    while (line_length(&q->line)) {
        queue_entry entry = q->line.entries.items[q->line.first];
        queue_site *site = site_of(h, q, entry.site);
        if (!site || !vector_push(h, &site->waiting.entries, entry))
            return;
        take_oldest(&q->line);
    }
}

static void *take_best(heap *h, queue *q)
{
    if (q->dive_left && line_length(&q->line)) {
        q->dive_left--;
        return take_newest(&q->line);
    }
    move_to_sites(h, q);
    queue_site *best = NULL;
    for (size_t i = 0; i < q->sites.count; i++) {
        queue_site *site = &q->sites.items[i];
        if (line_length(&site->waiting) && (!best || site->runs < best->runs))
            best = site;
    }
    if (!best)
        return take_newest(&q->line);
    best->runs++;
    q->dive_left = DIVE_LENGTH;
    return take_oldest(&best->waiting);
}

void queue_reset(heap *h, queue *q, uint64_t search, uint64_t seed)
{
    vector_free(h, &q->line.entries);
    for (size_t i = 0; i < q->sites.count; i++)
        vector_free(h, &q->sites.items[i].waiting.entries);
    vector_free(h, &q->sites);
    map_free(h, &q->site_numbers);
    *q = (queue){.search = search, .random = seed};
}

bool queue_add(heap *h, queue *q, queue_entry entry)
{
    entry.arrival = q->arrivals++;
    queue_site *site = q->search == SEARCH_BEST_FIRST ? site_of(h, q, entry.site) : NULL;
    queue_line *line = site && entry.had_turn ? &site->waiting : &q->line;
    if (!vector_push(h, &line->entries, entry))
        return false;
    q->count++;
    if (q->search == SEARCH_CUSTOM)
        sift_up(q->line.entries.items, q->line.entries.count - 1);
    if (site)
        site->runs++;
    return true;
}

void *queue_take(heap *h, queue *q)
{
    if (!q->count)
        return NULL;
    q->count--;
    switch (q->search) {
    case SEARCH_BFS:
        return take_oldest(&q->line);
    case SEARCH_RANDOM:
        return take_random(q);
    case SEARCH_BEST_FIRST:
        return take_best(h, q);
    case SEARCH_CUSTOM:
        return take_highest(&q->line);
    default:
        return take_newest(&q->line);
    }
}

static size_t least_tried(heap *h, queue *q)
{
    size_t best = 0;
    uint64_t fewest = UINT64_MAX;
    for (size_t i = 0; fewest && i < q->count; i++) {
        const uint64_t *tries = map_find(&q->site_numbers, q->line.entries.items[i].site);
        if ((tries ? *tries : 0) < fewest) {
            fewest = tries ? *tries : 0;
            best = i;
        }
    }
    map_set(h, &q->site_numbers, q->line.entries.items[best].site, fewest + 1);
    return best;
}

void queue_leave_dive(heap *h, queue *q)
{
    if (q->search != SEARCH_DFS || q->count < 2)
        return;
    queue_entry *entries = q->line.entries.items;
    /* Each dive that is left keeps its waiting paths. One that only ran long has none. */
    if (q->count > MOST_LEFT_WAITING && !entries[q->count - 1].had_turn)
        return;
    uint64_t way = q->dives_left_early++ % 3;
    size_t chosen = way == 0   ? 0
                    : way == 1 ? least_tried(h, q)
                               : random_next(&q->random) % q->count;
    queue_entry moved = entries[chosen];
    memmove(entries + chosen, entries + chosen + 1, (q->count - chosen - 1) * sizeof *entries);
    entries[q->count - 1] = moved;
}

void *queue_peek(const queue *q, size_t index)
{
    for (size_t i = 0; i <= q->sites.count; i++) {
        const queue_line *line = i < q->sites.count ? &q->sites.items[i].waiting : &q->line;
        if (index < line_length(line))
            return line->entries.items[line->first + index].path;
        index -= line_length(line);
    }
    return NULL;
}

static bool remove_from(queue_line *line, const void *path)
{
    for (size_t after = line->entries.count; after > line->first; after--) {
        queue_entry *entry = &line->entries.items[after - 1];
        if (entry->path == path) {
            memmove(entry, entry + 1, (line->entries.count-- - after) * sizeof *entry);
            return true;
        }
    }
    return false;
}

void queue_remove(queue *q, const void *path)
{
    bool removed = remove_from(&q->line, path);
    for (size_t i = 0; !removed && i < q->sites.count; i++)
        removed = remove_from(&q->sites.items[i].waiting, path);
    q->count -= removed;
    for (size_t i = 1; q->search == SEARCH_CUSTOM && i < q->line.entries.count; i++)
        sift_up(q->line.entries.items, i);
}
