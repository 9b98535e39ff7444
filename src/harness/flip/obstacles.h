/* An edit that leads somewhere new often fails a later test, whose other side every valid input has
 * covered. The queue would skip that side, although what is new lies behind it.
 *
 *     if (header.depth == 16) ...                  is solved for, and reached
 *     if (width * height * depth != 8 * size)      the obstacle: another width gets past it
 *         return TOO_SHORT;
 *     convert_16_bit_rows();
 *
 * An obstacle is a branch near the end of a trace, after whose side every seed has soon ended,
 * while one that took the other side ran on. */
#ifndef HARNESS_FLIP_OBSTACLES_H
#define HARNESS_FLIP_OBSTACLES_H

#include "harness/flip/flipper.h"

/* Recalls what the seed was made for, if an earlier call made it. */
void obstacles_start(flipper *f);

/* The seed takes `edge` for the first time at `event`. Call it before the edge counts as covered.
 */
void obstacles_note_edge(flipper *f, uint32_t event, uint64_t edge);

/* Whether the seed is worth taking past the branch at `event`, from the edge `taken` to `other`. */
bool obstacles_is_one(flipper *f, uint32_t event, uint64_t taken, uint64_t other);

void obstacles_record(flipper *f, const goal *g, answer outcome);

/* Remembers what an input with this hash was made for. */
void obstacles_note_input(flipper *f, const goal *g, uint64_t hash);

#endif
