#include "native/machine/engine.h"

#include <string.h>

#include "native/executor/cycles.h"
#include "native/executor/host_memory.h"
#include "native/executor/locate.h"
#include "native/executor/shadow.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/image/sanitizers.h"
#include "native/machine/character_sets.h"
#include "native/machine/extent.h"
#include "native/machine/hot_code.h"
#include "native/machine/leaks.h"
#include "native/machine/pause.h"
#include "native/machine/reconvergence.h"
#include "native/machine/resolve.h"
#include "native/machine/run.h"
#include "path/checkpoint.h"
#include "path/overread.h"
#include "report/findings.h"

static uint64_t resolve_for_host(path *p, tagged pointer, term size, pointer_use use, targets *out);
static pointer_reach reach_for_host(path *p, tagged pointer);

static interval variable_for_host(path *p, term tag)
{
    const variable *v = variable_of_tag(p->shared->outside_owner, tag);
    return v && is_firm(v) ? v->bytes : NO_OFFSET;
}

engine *engine_new(workspace *w, const model_library *library)
{
    engine *e = heap_zeroed(&w->heap, 1, sizeof *e);
    if (!e)
        return NULL;
    e->shared = w;
    e->run = 1;
    e->models.library = library;
    e->image = image_new(&w->heap);
    if (!e->image) {
        engine_free(e);
        return NULL;
    }
    w->outside_owner = e;
    w->outside_page = host_page;
    static const outside_checks checks = {resolve_for_host, variable_for_host, reach_for_host,
                                          sample_calls, place_calls};
    w->outside_checks = &checks;
    return e;
}

static void executor_free(heap *h, executor *ex)
{
    release_scratch(ex, 0);
    engine_state_release(h, &ex->state);
    vector_free(h, &ex->counting.held_back);
    vector_free(h, &ex->scratch);
    vector_free(h, &ex->sources);
    vector_free(h, &ex->destinations);
    vector_free(h, &ex->pieces);
    heap_free(h, ex);
}

static void forget_code(engine *e)
{
    generated_code_free(e);
    block_cache_clear(engine_heap(e), &e->code);
}

void engine_free(engine *e)
{
    if (!e)
        return;
    heap *h = engine_heap(e);
    profile_forget_sites(h, &e->shared->profile); /* only this engine could place them */
    for (size_t i = 0; i < e->executors.count; i++)
        executor_free(h, e->executors.items[i]);
    vector_free(h, &e->executors);
    vector_free(h, &e->pages_in_order);
    vector_free(h, &e->written_pages);
    map *maps[] = {&e->statics,     &e->writable_pages, &e->fault_sites,
                   &e->block_names, &e->endless_loops,  &e->run_notes};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(h, maps[i]);
    character_sets_release(e);
    variable_table_free(h, &e->variables);
    reconvergence_cache_clear(h, &e->windows);
    forget_code(e);
    registry_free(h, &e->models);
    name_table_free(h, &e->names);
    if (e->image)
        image_free(e->image);
    heap_free(h, e);
}

bool engine_add_models(engine *e, const model_entry *table)
{
    e->code_is_stale = true;
    return registry_add_table(engine_heap(e), &e->models.of_everything, table);
}

bool engine_set_model(engine *e, uint64_t address, const model_entry *entry, void *data)
{
    e->code_is_stale = true;
    return registry_set(e, address, entry, data);
}

void engine_observe(engine *e, function_model *before_model, function_model *at_end)
{
    e->before_model = before_model;
    e->at_end = at_end;
}

static void look_at_host_again(engine *e)
{
    bool modules_changed = image_refresh(e->image);
    if (modules_changed || !e->has_looked) {
        if (character_sets_load(e))
            modules_changed |= image_refresh(e->image);
        map_clear(&e->fault_sites);
        map_clear(&e->block_names);
        memset(e->origins, 0, sizeof e->origins);
        e->has_sanitizer = process_has_sanitizer();
        e->has_shadow = e->has_sanitizer || image_has_checked_runtime(e->image);
        e->has_looked = true;
        e->module_changes += modules_changed;
    }
    e->code_is_stale |= modules_changed || e->code.outside_modules;
}

void engine_start_run(engine *e)
{
    look_at_host_again(e);
    e->run++;
    uint64_t code_options = hash_string(e->shared->options.allow_calls) + e->shared->options.strict;
    /* What was decoded while memory ran out may lack its model. */
    e->code_is_stale |= code_options != e->code_options || e->ran_out;
    e->code_options = code_options;
    e->ran_out = false;
    /* Tags are terms, and each run may have a new pool of them. */
    variable_table_clear(&e->variables);
    memset(e->origins, 0, sizeof e->origins);
    map_clear(&e->statics);
    map_clear(&e->writable_pages);
    e->statics_used = e->pages_in_order.count = e->written_pages.count = 0;
    map_clear(&e->endless_loops);
    map_clear(&e->run_notes);
    engine_observe(e, NULL, NULL);
    reconvergence_cache_clear(engine_heap(e), &e->windows);
    e->executors_in_use = 0;
    image_hold_modules(e->image, false);
}

/* Returns NULL if the path is dead, or when memory runs out. */
static executor *attach_executor(engine *e, path *p, bool whole_body)
{
    heap *h = engine_heap(e);
    if (path_alive(p) && e->executors_in_use == e->executors.count) {
        executor *made = heap_zeroed(h, 1, sizeof *made);
        if (!made || !vector_push(h, &e->executors, made))
            heap_free(h, made);
        else
            made->engine = e;
    }
    if (!path_alive(p))
        return NULL;
    if (e->code_is_stale && e->executors_in_use == 0) {
        forget_code(e);
        e->code_is_stale = false;
    }

    executor *ex = e->executors.items[e->executors_in_use++];
    image_hold_modules(e->image, true);
    ex->machine.pool = path_pool(p);
    ex->machine.path = p;
    ex->current = &ex->between;
    ex->block = ex->model = NULL;
    ex->activation = NULL;
    ex->open_merge = NULL;
    ex->counting.coverage = p->replay ? NULL : e->shared->coverage;
    ex->counting.held_back.count = 0;
    memset(ex->listed, false, sizeof ex->listed);
    ex->listed[NOTHING_TO_LIST] = true;
    ex->blamed = ex->steps = ex->steps_told = ex->noted = 0;
    ex->next_pause = STEPS_BETWEEN_PAUSES;
    ex->whole_body = whole_body;
    ex->asked = ex->needs_tidying = false;
    ex->thread_pointer = abi_thread_pointer();
    ex->caches.run++;
    forget_pages(ex);
    forget_bounds(ex);
    locator_init(&ex->locator);
    p->locator = &ex->locator;
    p->host.outside_page = host_page;
    return ex;
}

static void detach_executor(executor *ex)
{
    engine *e = ex->engine;
    path_take_steps(executor_path(ex), ex->steps - ex->steps_told);
    forget_earlier_state(ex);
    executor_path(ex)->locator = NULL;
    executor_path(ex)->bounds_are_guessed = false;
    release_scratch(ex, 0);
    call_stack_empty(engine_heap(e), &ex->state.calls);
    e->ran_out |= engine_heap(e)->exhausted;
    if (e->executors_in_use > 0)
        e->executors_in_use--;
    image_hold_modules(e->image, e->executors_in_use > 0);
}

static void start_afresh(executor *ex, uint64_t function)
{
    ex->between.address = function;
    ex->asked = true; /* a fork before the first instruction needs no snapshot */
    if (!engine_state_reset(engine_heap(ex->engine), &ex->state))
        executor_stop(ex);
    open_address_space(ex);
}

static void end_body(executor *ex)
{
    if (ex->engine->at_end)
        ex->engine->at_end(&ex->machine);
    check_leaks(ex);
}

void machine_finish(machine *m)
{
    executor *ex = executor_of(m);
    if (ex->whole_body) {
        end_body(ex);
    } else {
        m->path->ended_early = path_alive(m->path);
        m->path->alive = false;
    }
    executor_stop(ex);
}

void machine_exit(machine *m, value status)
{
    enum { STATUS_BITS = 8 };
    value told = value_extract(m->pool, status, 0, STATUS_BITS);
    if (m->path->drive == DRIVE_CONCRETE && !m->path->replay && is_constant(told))
        findings_set_statistic(m->path->shared->findings, "exit-status", (double)told.bits);
    /* What a call need not preserve is no longer the caller's, and must not hide a leak. */
    cpu_clear_scratch(cpu_of(m));
    machine_finish(m);
}

void machine_expect_result(machine *m, unsigned bits) { executor_of(m)->state.result_bits = bits; }

static void check_result(executor *ex)
{
    machine *m = &ex->machine;
    if (!ex->state.result_bits || !m->path->now.overreads)
        return;
    value result = value_extract(m->pool, machine_result(m), 0, ex->state.result_bits);
    prepare_question_at(ex, RETURN_TO_ENGINE);
    if (!is_constant(result) && !path_check_overread(m->path, result.symbolic, "the result"))
        executor_stop(ex);
}

static void run_body(executor *ex, uint64_t function, argument_maker *make, void *user)
{
    const guest *saved = path_resumed_guest(executor_path(ex));
    if (saved) {
        snapshot_restore(ex, saved);
    } else {
        start_afresh(ex, function);
        value arguments[MOST_ARGUMENTS];
        size_t count = make ? make(&ex->machine, arguments, user) : 0;
        stop_if_dead(ex);
        forget_pages(ex);
        begin_fresh_call(ex, function, arguments, count, RETURN_TO_ENGINE);
    }
    run_until_return(ex, 1);
    check_result(ex);
    end_body(ex);
}

static void run_body_until_stopped(executor *ex, uint64_t function, argument_maker *make,
                                   void *user)
{
    if (!setjmp(ex->stop))
        run_body(ex, function, make, user);
}

void engine_run(engine *e, path *p, uint64_t function, argument_maker *make, void *user)
{
    executor *ex = attach_executor(e, p, true);
    if (!ex)
        return;
    run_body_until_stopped(ex, function, make, user);
    detach_executor(ex);
}

static bool call_until_stopped(executor *ex, uint64_t function, const value *arguments,
                               size_t count)
{
    if (setjmp(ex->stop))
        return false;
    bool is_first_call = !memory_object_at(executor_memory(ex), STACK_BOTTOM);
    start_afresh(ex, function);
    if (!is_first_call)
        show_host_changes(ex);
    begin_fresh_call(ex, function, arguments, count, RETURN_TO_ENGINE);
    /* These frames all have one address and one return address. The count wraps, since each value
     * of it costs a tag for each variable of the frame. */
    change_top_frame(&ex->state.calls)->identity += executor_path(ex)->now.compiled_calls++;
    run_until_return(ex, 1);
    end_stack_below(ex, STACK_TOP);
    return true;
}

value engine_call(engine *e, path *p, uint64_t function, const value *arguments, size_t count)
{
    look_at_host_again(e);
    executor *ex = attach_executor(e, p, false);
    if (!ex)
        return constant(0);
    bool returned = call_until_stopped(ex, function, arguments, count);
    detach_executor(ex);
    return returned && path_alive(p) ? ex->state.cpu.registers[RESULT_REGISTER] : constant(0);
}

typedef void host_job(executor *ex, void *user);

static void work_until_stopped(executor *ex, bool is_new, host_job *job, void *user)
{
    if (setjmp(ex->stop))
        return;
    if (is_new)
        start_afresh(ex, 0);
    job(ex, user);
}

/* For a pointer that the explicit API uses. A model borrows the executor that called it, which must
 * not be unwound past the host's frames. A body gets one that has no frames. */
static void work_for_host(path *p, host_job *job, void *user)
{
    engine *e = p->shared->outside_owner;
    bool in_model = p->locator != NULL;
    executor *ex = in_model ? executor_of_locator(p->locator) : attach_executor(e, p, false);
    if (!ex)
        return;
    if (!in_model)
        p->locator = NULL; /* faults are at the body's site */
    jmp_buf outer;
    memcpy(outer, ex->stop, sizeof outer);
    machine_forget_memory(&ex->machine);
    work_until_stopped(ex, !in_model, job, user);
    memcpy(ex->stop, outer, sizeof outer);
    if (!in_model)
        detach_executor(ex);
}

typedef struct {
    access_request request;
    targets *out;
    uint64_t most;
} host_access;

static void resolve_host_access(executor *ex, void *user)
{
    host_access *access = user;
    access->most = resolve_access(ex, access->request, access->out);
}

static uint64_t resolve_for_host(path *p, tagged pointer, term size, pointer_use use, targets *out)
{
    host_access access = {.out = out};
    access.request = (access_request){TERM_TRUE, value_of_tagged(path_pool(p), pointer),
                                      value_of(path_pool(p), size), use, .direct = false};
    work_for_host(p, resolve_host_access, &access);
    return access.most;
}

typedef struct {
    value pointer;
    pointer_reach answer;
} host_question;

static void answer_host(executor *ex, void *user)
{
    host_question *question = user;
    question->answer = machine_reach(&ex->machine, question->pointer);
}

static pointer_reach reach_for_host(path *p, tagged pointer)
{
    host_question question = {value_of_tagged(path_pool(p), pointer),
                              reach_of_nothing(path_pool(p))};
    work_for_host(p, answer_host, &question);
    return question.answer;
}

uint64_t engine_module_changes(const engine *e) { return e->module_changes; }

bool engine_path_is_repeatable(const path *p) { return !p->now.unrepeatable; }
