/* Which bytes of the seed each event of its trace depends on, and so which events an edit can
 * disturb. */
#ifndef HARNESS_FLIP_SUPPORT_H
#define HARNESS_FLIP_SUPPORT_H

#include "harness/flip/flipper.h"

/* How many operations a term may have before it counts as wide. */
enum { SMALL_TERM = 96, LARGE_TERM = 768 };

support support_of(flipper *f, term t, size_t most_operations);

static inline uint32_t offset_in(const flipper *f, support s, uint32_t index)
{
    return f->offsets.items[s.first + index];
}

static inline bool is_one_byte(support s)
{
    return s.count == 1 && !s.has_size && !s.has_others && !s.is_wide;
}

/* Fills in `supports` and `readers`. Returns how far into the seed the events reach. */
size_t support_index(flipper *f);

/* Appends to `neighbours` events before `event` that depend on the offset and are not `chosen` yet.
 * Of many it takes the first, which validate a field, and the last, which bound a loop. */
void find_neighbours(flipper *f, uint32_t offset, uint32_t event);

size_t count_neighbours(const flipper *f, uint32_t offset, uint32_t event);

/* The last event that depends on the offset; 0 if none does. */
uint32_t last_reader(const flipper *f, uint32_t offset);

/* Forgets the neighbours found so far. */
void clear_neighbours(flipper *f);
void sort_neighbours(flipper *f); /* the earliest first */

#endif
