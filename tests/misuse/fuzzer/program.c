#include "misuse/fuzzer/program.h"

#include <string.h>

#include "misuse/fuzzer/world.h"
#include "support/hash.h"

static unsigned weight_in(const action *a, block where)
{
    return where == IN_MAIN ? a->in_main : where <= IN_MODEL ? a->in_body : a->in_callback;
}

/* A careless program draws all actions alike, and so makes calls where they do not belong. */
static const action *pick_action(uint64_t *state, block where, bool careless)
{
    static const action *const groups[] = {value_actions, path_actions, memory_actions,
                                           run_actions,   host_actions, native_actions};
    const action *picked = NULL;
    unsigned total = 0;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (const action *a = groups[i]; a->perform; a++) {
            unsigned weight = careless ? 1 : weight_in(a, where);
            total += weight;
            if (weight && random_next(state) % total < weight)
                picked = a;
        }
    }
    return picked;
}

static block pick_block(uint64_t *state)
{
    uint64_t die = random_next(state) % 10;
    return die < 4 ? IN_MAIN : die < 8 ? IN_BODY : (block)(random_next(state) % BLOCK_COUNT);
}

void program_generate(program *p, uint64_t seed)
{
    /* An error hides much of what follows it, so many programs make few mistakes or none. */
    static const unsigned mistakes_in_100[] = {0, 0, 2, 5, 20};
    uint64_t state = hash_join(seed, 1);
    unsigned rate = mistakes_in_100[random_next(&state) % COUNT_OF(mistakes_in_100)];
    p->count = 1 + random_next(&state) % MOST_STEPS;
    for (step *s = p->steps; s < p->steps + p->count; s++) {
        s->block = pick_block(&state);
        s->action = pick_action(&state, s->block, random_next(&state) % 100 < rate);
        s->mistake = random_next(&state) % 100 < rate ? 1 + random_next(&state) % 4 : 0;
        for (size_t i = 0; i < DICE; i++)
            s->dice[i] = random_next(&state);
    }
}

typedef struct {
    program *smallest;
    bool (*fails)(const program *p, void *user);
    void *user;
    bool has_shrunk;
} shrinker;

static bool adopt_if_failing(shrinker *s, const program *candidate)
{
    if (!s->fails(candidate, s->user))
        return false;
    *s->smallest = *candidate;
    return s->has_shrunk = true;
}

static void drop_runs_of(shrinker *s, size_t length)
{
    for (size_t at = 0; at + length <= s->smallest->count;) {
        program shorter = *s->smallest;
        shorter.count -= length;
        memmove(&shorter.steps[at], &shorter.steps[at + length],
                (shorter.count - at) * sizeof(step));
        if (!adopt_if_failing(s, &shorter))
            at += length;
    }
}

static void simplify_step(shrinker *s, size_t index)
{
    program simpler = *s->smallest;
    simpler.steps[index].mistake = 0;
    if (s->smallest->steps[index].mistake)
        adopt_if_failing(s, &simpler);
    simpler = *s->smallest;
    simpler.steps[index].block = IN_MAIN;
    if (s->smallest->steps[index].block != IN_MAIN)
        adopt_if_failing(s, &simpler);
    for (size_t i = 0; i < DICE; i++) {
        simpler = *s->smallest;
        simpler.steps[index].dice[i] = 0;
        if (s->smallest->steps[index].dice[i])
            adopt_if_failing(s, &simpler);
    }
}

void program_shrink(program *p, bool (*fails)(const program *p, void *user), void *user)
{
    for (shrinker s = {p, fails, user, true}; s.has_shrunk;) {
        s.has_shrunk = false;
        for (size_t length = (p->count + 1) / 2; length > 0; length /= 2)
            drop_runs_of(&s, length);
        bool is_short = !s.has_shrunk;
        for (size_t i = 0; is_short && i < p->count; i++)
            simplify_step(&s, i);
    }
}
