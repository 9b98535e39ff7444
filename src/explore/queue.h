/* The paths that wait to run, and the searchers that choose among them. */
#ifndef EXPLORE_QUEUE_H
#define EXPLORE_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

#include "support/map.h"
#include "support/vector.h"

typedef struct {
    void *path;
    uint64_t site;   /* for best-first */
    double priority; /* for custom */
    uint64_t arrival;
    bool had_turn; /* best-first does not dive into it, but into the paths that it left behind */
} queue_entry;

/* Entries from `first` on, in order of arrival unless a searcher rearranges them. */
typedef struct {
    VECTOR(queue_entry) entries;
    size_t first;
} queue_line;

typedef struct {
    uint64_t runs;
    queue_line waiting;
} queue_site;

/* A zeroed one is an empty depth-first queue. */
typedef struct {
    uint64_t search, random, arrivals;
    size_t count;
    queue_line line;
    /* Best-first moves entries from the line to their sites whenever it chooses anew. */
    VECTOR(queue_site) sites;
    map site_numbers;
    unsigned dive_left;
    uint64_t dives_left_early; /* by queue_leave_dive(), which keeps its counts in `site_numbers` */
} queue;

/* Frees the storage of an empty queue, and sets its searcher. */
void queue_reset(heap *h, queue *q, uint64_t search, uint64_t seed);

/* Returns false when memory runs out. */
bool queue_add(heap *h, queue *q, queue_entry entry);

/* NULL if it is empty. */
void *queue_take(heap *h, queue *q);

/* Makes a depth-first queue go on elsewhere: by turns at the oldest path, at one from the branch
 * that it has gone on at least often, and at any. */
void queue_leave_dive(heap *h, queue *q);

/* The waiting paths, roughly from the oldest; NULL past the last. */
void *queue_peek(const queue *q, size_t index);

void queue_remove(queue *q, const void *path);

#endif
