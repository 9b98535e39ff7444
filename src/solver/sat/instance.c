#include "solver/sat/instance.h"

#include "solver/base/background.h"

enum {
    /* Below this, CaDiCaL looks at its terminator every few milliseconds. */
    LARGE_VARIABLES = 30000,
    SMALL_BATCH = 1 << 13,
    LARGE_BATCH = 1 << 18
};

static bool is_large(const instance *self) { return self->variable_count >= LARGE_VARIABLES; }

static bool must_stop(void *user)
{
    instance *self = user;
    return self->in_background ? atomic_load(&self->must_stop) : budget_ends_turn(self->budget, 0);
}

instance *instance_new(budget *b, bool frugal)
{
    instance *self = heap_zeroed(b->heap, 1, sizeof *self);
    if (!self)
        return NULL;
    self->budget = b;
    self->cdcl = cdcl_new(must_stop, self, frugal);
    if (self->cdcl)
        return self;
    b->heap->exhausted = true;
    heap_free(b->heap, self);
    return NULL;
}

static void free_cdcl(void *user) { cdcl_free(((instance *)user)->cdcl); }

static void free_rest(void *user)
{
    instance *self = user;
    vector_free(self->budget->heap, &self->literals);
    heap_free(self->budget->heap, self);
}

void instance_free(instance *self)
{
    if (self && is_large(self)) {
        background_dispose(self->budget, (background_task){free_cdcl, NULL, free_rest, self, 0});
    } else if (self) {
        free_cdcl(self);
        free_rest(self);
    }
}

bool instance_has_full_batch(const instance *self)
{
    return self->literals.count >= (is_large(self) ? LARGE_BATCH : SMALL_BATCH);
}

static void stop(void *user) { atomic_store(&((instance *)user)->must_stop, true); }

static bool perform(instance *self, void (*work)(void *user))
{
    budget *b = self->budget;
    background_outcome outcome = BACKGROUND_NOT_RUN;
    if (is_large(self)) {
        self->in_background = true;
        atomic_store(&self->must_stop, false);
        outcome = background_run(b, (background_task){work, stop, NULL, self, 0});
        if (outcome == BACKGROUND_ABANDONED || (outcome == BACKGROUND_NOT_RUN && budget_is_over(b)))
            return false;
    }
    self->in_background = false;
    if (outcome == BACKGROUND_NOT_RUN)
        work(self);
    self->literals.count = 0;
    b->heap->exhausted |= self->result == CDCL_OUT_OF_MEMORY;
    return !b->heap->exhausted;
}

static void add(void *user)
{
    instance *self = user;
    bool added =
        cdcl_add(self->cdcl, self->variable_count, self->literals.items, self->literals.count);
    self->result = added ? CDCL_STOPPED : CDCL_OUT_OF_MEMORY;
}

bool instance_add_clauses(instance *self)
{
    return !budget_ends_turn(self->budget, 0) && perform(self, add);
}

static void solve(void *user)
{
    instance *self = user;
    self->result =
        cdcl_solve(self->cdcl, self->literals.items, self->literals.count, self->conflicts);
}

bool instance_solve(instance *self, int conflicts)
{
    self->conflicts = conflicts;
    return perform(self, solve);
}
