#include "harness/flip/horizon.h"

#include "harness/flip/goals.h"
#include "harness/flip/support.h"
#include "support/hash.h"

enum { SPARE_EVENTS = 160 };

static uint64_t key_of(const flipper *f, uint64_t hash) { return hash_join(hash, ~f->code); }

void horizon_note_input(flipper *f, const goal *g, uint64_t hash)
{
    support s = f->supports.items[g->event];
    uint64_t last = g->event;
    for (uint32_t i = 0; i < s.count; i++)
        last = greater(last, last_reader(f, offset_in(f, s, i)));
    if (s.count)
        edges_remember(&f->edges, key_of(f, hash), last + SPARE_EVENTS);
}

static size_t extend(void *user)
{
    const flipper *f = user;
    size_t count = f->trace.events.count;
    for (size_t i = count - SPARE_EVENTS; i < count; i++)
        if (goals_is_new_branch(f, event_at(f, (uint32_t)i)))
            return count + SPARE_EVENTS;
    return count;
}

void horizon_apply(flipper *f)
{
    uint64_t events = edges_recall(&f->edges, key_of(f, f->seed_hash));
    if (!events || f->path->shared->options.flip_time == UNLIMITED)
        return;
    f->trace.horizon = (trace_horizon){events, extend, f};
}

void horizon_lift(flipper *f)
{
    if (f->trace.horizon.extend && !f->trace.ran_out_of_time)
        edges_remember(&f->edges, key_of(f, f->seed_hash), 0);
}
