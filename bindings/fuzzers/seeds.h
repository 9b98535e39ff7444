/* Seeds as the adapters hold them: copies of bytes, in queues of bounded size. Functions here have
 * the prefix sxf_, since they are linked into the same program as the user's. */
#ifndef FUZZERS_SEEDS_H
#define FUZZERS_SEEDS_H

#include <symexe/report.h>

/* Longer seeds are left to the fuzzer. This is also AFL++'s limit. */
enum { LONGEST_SEED = 1 << 20 };

typedef struct seed {
    struct seed *older, *newer;
    unsigned attempts;
    size_t size;
    uint8_t bytes[];
} seed;

/* For free(). The first gives NULL when memory runs out. The second also does, with errno set, for
 * what is unreadable, too long (EFBIG) or no regular file (EINVAL); it never waits on a pipe. */
seed *sxf_seed_of_bytes(const uint8_t *bytes, size_t size);
seed *sxf_seed_of_file(const char *name);

uint64_t sxf_seed_hash(const uint8_t *bytes, size_t size);

/* How long the inputs that are solved from a seed may be, if the fuzzer allows `limit`. */
size_t sxf_seed_reach(size_t size, size_t limit);

/* Counts an attempt at the seed, and says whether a lack of time left something for another. */
bool sxf_seed_deserves_more(seed *s, const sx_report *report);

/* A zeroed one is empty. */
typedef struct {
    seed *oldest, *newest;
    size_t bytes;
} seed_queue;

bool sxf_queue_has_room(const seed_queue *q, const seed *s);

/* Takes the seed over. Returns false, having freed it, if the queue is full or the seed NULL. */
bool sxf_queue_push(seed_queue *q, seed *s);

/* NULL for an empty queue. */
seed *sxf_queue_take_oldest(seed_queue *q);
seed *sxf_queue_take_newest(seed_queue *q);

void sxf_queue_clear(seed_queue *q);

#endif
