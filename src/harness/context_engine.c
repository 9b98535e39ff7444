#include "harness/context_engine.h"

#include "harness/models.h"
#include "native/libc/models.h"

typedef struct {
    extension extension;
    heap *heap;
    engine *engine; /* made anew, from the models, whenever they change */
    uint64_t report;
    VECTOR(host_model) models;
} engine_holder;

static void drop_engine(extension *self)
{
    engine_holder *holder = (engine_holder *)self;
    if (holder->engine)
        engine_free(holder->engine);
    holder->engine = NULL;
}

static void free_holder(extension *self)
{
    engine_holder *holder = (engine_holder *)self;
    drop_engine(self);
    vector_free(holder->heap, &holder->models);
    heap_free(holder->heap, holder);
}

static engine_holder *holder_of(sx_context *cx)
{
    extension **slot = &cx->extensions[EXTENSION_ENGINE];
    engine_holder fresh = {.extension = {drop_engine, free_holder}, .heap = &cx->shared.heap};
    if (!*slot)
        *slot = heap_copy(fresh.heap, &fresh, sizeof fresh);
    return (engine_holder *)*slot;
}

static bool add_models(engine_holder *holder)
{
    static const model_entry *const tables[] = {linked_in_models, unwinder_models, exception_models,
                                                klee_models,      cbmc_models,     svcomp_models,
                                                guard_models};
    bool added = add_input_models(holder->engine) && add_contract_models(holder->engine) &&
                 add_cmocka_models(holder->engine) && add_framework_models(holder->engine) &&
                 add_comparison_models(holder->engine);
    for (size_t i = 0; added && i < COUNT_OF(tables); i++)
        added = engine_add_models(holder->engine, tables[i]);
    for (size_t i = 0; added && i < holder->models.count; i++) {
        host_model *m = &holder->models.items[i];
        model_entry entry = {"the host's model", m->model ? run_host_model : NULL, m->replacement};
        added = engine_set_model(holder->engine, m->address, &entry, m);
    }
    return added;
}

engine *context_engine(sx_context *cx)
{
    engine_holder *holder = holder_of(cx);
    if (!holder || (holder->engine && holder->report == cx->reports))
        return holder ? holder->engine : NULL;
    if (!holder->engine && (holder->engine = engine_new(&cx->shared, &libc_models)) &&
        !add_models(holder))
        drop_engine(&holder->extension);
    if (holder->engine)
        engine_start_run(holder->engine);
    holder->report = cx->reports;
    return holder->engine;
}

bool context_set_host_model(sx_context *cx, const host_model *m)
{
    engine_holder *holder = holder_of(cx);
    if (!holder || !vector_reserve(holder->heap, &holder->models, holder->models.count + 1))
        return false;
    drop_engine(&holder->extension);
    extension *proofs = cx->extensions[EXTENSION_PROOFS]; /* they were for other code */
    if (proofs)
        proofs->reset(proofs);
    for (size_t i = 0; i < holder->models.count; i++)
        if (holder->models.items[i].address == m->address)
            holder->models.items[i] = vector_pop(&holder->models);
    return (!m->model && !m->replacement) || vector_push(holder->heap, &holder->models, *m);
}

bool context_has_host_models(const sx_context *cx)
{
    const engine_holder *holder = (const engine_holder *)cx->extensions[EXTENSION_ENGINE];
    return holder && holder->models.count > 0;
}
