#include "seeds.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tally.h"

enum { QUEUE_BYTES = 8 << 20, MOST_ATTEMPTS = 8 };

/* Room to grow costs the solver little up to here. */
enum { USUAL_REACH = 4096 };

static seed *seed_new(size_t size)
{
    seed *s = malloc(sizeof *s + size);
    if (s)
        *s = (seed){.size = size};
    return s;
}

seed *sxf_seed_of_bytes(const uint8_t *bytes, size_t size)
{
    seed *s = seed_new(size);
    if (s && size)
        memcpy(s->bytes, bytes, size);
    return s;
}

static seed *read_seed(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) || status.st_size > LONGEST_SEED) {
        errno = S_ISREG(status.st_mode) ? EFBIG : EINVAL;
        return NULL;
    }
    seed *s = seed_new((size_t)status.st_size);
    for (size_t done = 0; s && done < s->size;) {
        ssize_t count = read(descriptor, s->bytes + done, s->size - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0) {
            s->size = done;
        } else if (errno != EINTR) {
            free(s);
            return NULL;
        }
    }
    return s;
}

seed *sxf_seed_of_file(const char *name)
{
    int descriptor = open(name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    seed *s = read_seed(descriptor);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return s;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

uint64_t sxf_seed_hash(const uint8_t *bytes, size_t size)
{
    uint64_t hash = mix(1, ~size), word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(mix(hash, word), 0);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *bytes++;
    return mix(mix(hash, word), 0);
}

size_t sxf_seed_reach(size_t size, size_t limit)
{
    size_t reach = size <= USUAL_REACH ? USUAL_REACH : 2 * size;
    return reach < limit ? reach : limit;
}

/* A first attempt also pays for reading the target's code, so it may well have given nothing. */
bool sxf_seed_deserves_more(seed *s, const sx_report *report)
{
    s->attempts++;
    return s->attempts < MOST_ATTEMPTS && sxf_statistic(report, "flip.postponed") > 0 &&
           (s->attempts == 1 || sxf_statistic(report, "flip.inputs") > 0);
}

bool sxf_queue_has_room(const seed_queue *q, const seed *s)
{
    return q->bytes + sizeof *s + s->size <= QUEUE_BYTES;
}

bool sxf_queue_push(seed_queue *q, seed *s)
{
    if (!s || !sxf_queue_has_room(q, s)) {
        free(s);
        return false;
    }
    s->older = q->newest;
    s->newer = NULL;
    *(q->newest ? &q->newest->newer : &q->oldest) = s;
    q->newest = s;
    q->bytes += sizeof *s + s->size;
    return true;
}

static seed *take(seed_queue *q, seed *s)
{
    if (s) {
        *(s == q->oldest ? &q->oldest : &s->older->newer) = s->newer;
        *(s == q->newest ? &q->newest : &s->newer->older) = s->older;
        q->bytes -= sizeof *s + s->size;
    }
    return s;
}

seed *sxf_queue_take_oldest(seed_queue *q) { return take(q, q->oldest); }
seed *sxf_queue_take_newest(seed_queue *q) { return take(q, q->newest); }

void sxf_queue_clear(seed_queue *q)
{
    for (seed *s = q->oldest, *next; s; s = next) {
        next = s->newer;
        free(s);
    }
    *q = (seed_queue){0};
}
