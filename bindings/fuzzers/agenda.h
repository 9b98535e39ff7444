/* Chooses the next seed. A fuzzer keeps no input that only goes one round further in a loop, so
 * solved inputs are followed up here whether it keeps them or not. */
#ifndef FUZZERS_AGENDA_H
#define FUZZERS_AGENDA_H

#include <symexe/context.h>

#include "seeds.h"

typedef enum {
    FRONTIER,  /* entries of the corpus with which the fuzzer first reached a block */
    PROMISING, /* solved for an edge that no input had reached */
    FROM_CORPUS,
    POSTPONED,
    OTHER_SOLVED,
    SOURCE_COUNT
} seed_source;

/* The last stands for one mark for each level. */
typedef enum { MARK_OFFERED, MARK_SOLVED_FOR, MARK_TAKEN } mark;

enum { REMEMBERED_MARKS = 1 << 18 };

/* Most traces take a millisecond or two and some take hundreds, which would starve the others. So a
 * seed's trace gets little time at first, and the seed moves up a level if that was not enough. */
enum { LEVEL_COUNT = 3, LANE_COUNT = LEVEL_COUNT * SOURCE_COUNT };

/* A zeroed one is empty. */
typedef struct {
    struct {
        seed_queue seeds;
        double served;         /* its seconds, divided by its weight */
    } lanes[LANE_COUNT];       /* one for each source at each level */
    size_t last;               /* the lane of the seed that is being flipped */
    seed_queue fresh;          /* from that seed */
    seed *overflow;            /* that seed, if it has moved up to a full lane: it goes next */
    double extra_milliseconds; /* that a trace at the first level gets, beyond the least */
    uint64_t marks[REMEMBERED_MARKS]; /* a newer mark may take an older one's place */
} agenda;

void sxf_agenda_clear(agenda *a);

bool sxf_agenda_has_mark(const agenda *a, uint64_t hash, mark kind);

/* Takes an entry of the fuzzer's corpus, as FRONTIER or FROM_CORPUS. Returns false if it has had it
 * before, or has no room. */
bool sxf_agenda_offer(agenda *a, const uint8_t *bytes, size_t size, uint64_t hash, seed_source as);

/* Takes each input that sx_flip_target() delivers. */
void sxf_agenda_add_solved(agenda *a, const uint8_t *bytes, size_t size);

bool sxf_agenda_is_empty(const agenda *a);

/* NULL if there is none. The caller flips it in `cx`, whose "flip.trace-time" is set for it, and
 * then hands it back with the report. */
seed *sxf_agenda_take(agenda *a, sx_context *cx);
void sxf_agenda_give_back(agenda *a, seed *s, const sx_report *report);

#endif
