#include "harness/flip/drafts.h"

#include <string.h>

#include "harness/flip/checksums.h"
#include "harness/flip/horizon.h"
#include "harness/flip/obstacles.h"
#include "report/input.h"
#include "support/hash.h"

static bool resize(flipper *f, size_t size)
{
    if (size > f->most || !vector_reserve(f->heap, &f->draft, size + 1))
        return false;
    f->draft.count = size;
    return true;
}

bool draft_model(flipper *f, model *m)
{
    checksums_repair(f, &m);
    size_t size = term_evaluate(f->pool, f->size_term, m), kept = lesser(size, f->size);
    bool fits = resize(f, size) && !f->heap->exhausted;
    if (fits && kept)
        memcpy(f->draft.items, m->bytes + f->first_variable, kept);
    if (fits)
        memset(f->draft.items + kept, 0, size - kept);
    model_release(f->pool, m);
    return fits;
}

bool draft_splice(flipper *f, size_t offset, size_t removed, const uint8_t *inserted, size_t count)
{
    if (offset >= f->size || removed > f->size - offset || !resize(f, f->size - removed + count))
        return false;
    memcpy(f->draft.items, f->seed, offset);
    memcpy(f->draft.items + offset, inserted, count);
    memcpy(f->draft.items + offset + count, f->seed + offset + removed, f->size - offset - removed);
    return true;
}

sx_input *draft_as_input(flipper *f)
{
    sx_input *input = input_new(&(input_part){f->name, SX_VOID, f->draft.items, f->draft.count}, 1);
    if (input)
        input_set_loose(input);
    f->heap->exhausted |= !input;
    return input;
}

uint64_t draft_hash(const uint8_t *bytes, size_t size)
{
    uint64_t hash = hash_word(size);
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, lesser(sizeof word, size - at));
        hash = hash_join(hash, word);
    }
    return hash;
}

void draft_deliver(flipper *f)
{
    size_t known = f->made.count;
    uint64_t hash = draft_hash(f->draft.items, f->draft.count);
    map_set(f->heap, &f->made, hash, true);
    sx_input *input = f->made.count > known ? draft_as_input(f) : NULL;
    f->inputs += input != NULL;
    if (input && f->pursued) {
        obstacles_note_input(f, f->pursued, hash);
        horizon_note_input(f, f->pursued, hash);
    }
    if (input)
        f->path->shared->driver->flipped(f->path, input);
}
