/* Puts the frameworks' models in place, and calls those that observe a whole path. */
#include "harness/frameworks/models.h"
#include "harness/models.h"
#include "native/executor/executor.h"
#include "native/executor/snapshot.h"

bool add_framework_models(engine *e)
{
    static const model_entry *const tables[] = {googletest_models, catch2_models, check_models,
                                                unity_models, stream_models_for_messages};
    bool added = true;
    for (size_t i = 0; added && i < COUNT_OF(tables); i++)
        added = engine_add_models(e, tables[i]);
    return added;
}

/* Its address is the key in the run's notes. */
static const char uses;

void note_use(machine *m, framework_use use)
{
    executor *ex = executor_of(m);
    uint64_t *bits = map_insert(engine_heap(ex->engine), machine_run_notes(m), (uintptr_t)&uses);
    if (!bits)
        executor_stop(ex);
    *bits |= 1U << use;
}

bool is_used(machine *m, framework_use use)
{
    const uint64_t *bits = map_find(machine_run_notes(m), (uintptr_t)&uses);
    return bits && *bits >> use & 1;
}

bool is_observed(machine *m)
{
    return executor_of(m)->whole_body && executor_of(m)->engine->at_end;
}

void observe_model(machine *m)
{
    if (is_used(m, USED_UNITY))
        unity_observe_model(m);
}

void observe_end_of_target(machine *m)
{
    if (is_used(m, USED_UNITY) || is_used(m, USED_COUNTER) || is_used(m, USED_PLACEHOLDER))
        prepare_question_at(executor_of(m), RETURN_TO_ENGINE);
    if (is_used(m, USED_UNITY))
        unity_observe_end(m);
    if (is_used(m, USED_COUNTER))
        check_failure_counters(m);
    if (is_used(m, USED_PLACEHOLDER))
        note_placeholders(m);
}

void observe_end_of_property(machine *m)
{
    observe_end_of_target(m);
    note_changed_variables(m);
}
