#include "native/machine/engine.h"

#include <string.h>

#include "native/machine/host_memory.h"
#include "native/machine/leaks.h"
#include "native/machine/locate.h"
#include "native/machine/resolve.h"
#include "native/machine/run.h"
#include "native/machine/shadow.h"
#include "native/machine/snapshot.h"
#include "native/machine/space.h"
#include "path/checkpoint.h"
#include "path/inputs.h"

/* Code reads a little above its arguments, as a variadic function does. */
enum { STACK_HEADROOM = 256 };

static uint64_t resolve_for_host(path *p, tagged pointer, term size, pointer_use use, targets *out);

static interval variable_for_host(path *p, term tag)
{
    const variable *v = variable_of_tag(p->shared->outside_owner, tag);
    return v && is_firm(v) && v->size ? interval_of_bytes(v->start, v->size) : NO_OFFSET;
}

engine *engine_new(workspace *w)
{
    engine *e = heap_zeroed(&w->heap, 1, sizeof *e);
    if (!e)
        return NULL;
    e->shared = w;
    e->image = image_new(&w->heap);
    if (!e->image) {
        engine_free(e);
        return NULL;
    }
    w->outside_owner = e;
    w->outside_page = host_page;
    static const outside_checks checks = {resolve_for_host, variable_for_host};
    w->outside_checks = &checks;
    return e;
}

static void thread_free(heap *h, thread *t)
{
    release_scratch(t, 0);
    call_stack_empty(h, &t->calls);
    vector_free(h, &t->calls.frames);
    vector_free(h, &t->held_back);
    vector_free(h, &t->scratch);
    vector_free(h, &t->sources);
    vector_free(h, &t->destinations);
    vector_free(h, &t->pieces);
    heap_free(h, t);
}

void engine_free(engine *e)
{
    if (!e)
        return;
    heap *h = engine_heap(e);
    for (size_t i = 0; i < e->threads.count; i++)
        thread_free(h, e->threads.items[i]);
    vector_free(h, &e->threads);
    vector_free(h, &e->pages_in_order);
    map *maps[] = {&e->statics, &e->writable_pages, &e->fault_sites, &e->block_names,
                   &e->run_notes};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(h, maps[i]);
    variable_table_free(h, &e->variables);
    reconvergence_cache_clear(h, &e->windows);
    block_cache_clear(h, &e->code);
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

static void look_at_host_again(engine *e)
{
    bool modules_changed = image_refresh(e->image);
    if (modules_changed || !e->has_looked) {
        map_clear(&e->fault_sites);
        map_clear(&e->block_names);
        memset(e->origins, 0, sizeof e->origins);
        e->has_shadow = process_has_shadow();
        e->has_looked = true;
    }
    e->code_is_stale |= modules_changed || e->code.outside_modules;
}

void engine_start_run(engine *e)
{
    look_at_host_again(e);
    uint64_t allowed_calls = hash_string(e->shared->options.allow_calls);
    /* What was decoded while memory ran out may lack its model. */
    e->code_is_stale |= allowed_calls != e->allowed_calls || e->ran_out;
    e->allowed_calls = allowed_calls;
    e->ran_out = false;
    /* Tags are terms, and each run may have a new pool of them. */
    variable_table_free(engine_heap(e), &e->variables);
    memset(e->origins, 0, sizeof e->origins);
    map_clear(&e->statics);
    map_clear(&e->writable_pages);
    e->statics_used = e->pages_in_order.count = 0;
    map_clear(&e->run_notes);
    reconvergence_cache_clear(engine_heap(e), &e->windows);
    e->threads_in_use = 0;
}

static void release_visit(guest *self, heap *h) { heap_free(h, self); }

static void mark_visit(const guest *self, term_pool *pool)
{
    (void)self;
    (void)pool;
}

/* Returns NULL if the path is dead, or when memory runs out. */
static thread *attach_thread(engine *e, path *p, bool whole_body)
{
    heap *h = engine_heap(e);
    if (path_alive(p) && !p->guest)
        p->guest = heap_copy(h, &(visit){.guest = {release_visit, mark_visit}}, sizeof(visit));
    if (path_alive(p) && e->threads_in_use == e->threads.count) {
        thread *made = heap_zeroed(h, 1, sizeof *made);
        if (!made || !vector_push(h, &e->threads, made))
            heap_free(h, made);
        else
            made->engine = e;
    }
    if (!path_alive(p))
        return NULL;
    if (e->code_is_stale && e->threads_in_use == 0) {
        block_cache_clear(h, &e->code);
        e->code_is_stale = false;
    }

    thread *t = e->threads.items[e->threads_in_use++];
    t->machine.pool = path_pool(p);
    t->machine.path = p;
    t->current = &t->between;
    t->block = t->model = NULL;
    t->activation = NULL;
    t->confluence = NULL;
    t->coverage = p->replay ? NULL : e->shared->coverage;
    t->held_back.count = 0;
    t->blamed = t->steps = t->noted = 0;
    t->whole_body = whole_body;
    t->asked = t->needs_tidying = false;
    t->thread_pointer = image_thread_pointer();
    t->run++;
    forget_pages(t);
    forget_bounds(t);
    locator_init(&t->locator);
    p->locator = &t->locator;
    p->host.outside_page = host_page;
    return t;
}

static void detach_thread(thread *t)
{
    engine *e = t->engine;
    path_take_steps(thread_path(t), t->steps);
    thread_path(t)->locator = NULL;
    thread_path(t)->needs_symbols = false;
    release_scratch(t, 0);
    call_stack_empty(engine_heap(e), &t->calls);
    e->ran_out |= engine_heap(e)->exhausted;
    if (e->threads_in_use > 0)
        e->threads_in_use--;
}

static void start_afresh(thread *t, uint64_t function)
{
    machine *m = &t->machine;
    t->between.address = function;
    t->asked = true; /* a fork before the first instruction needs no snapshot */
    cpu_init(&m->cpu);
    m->cpu.registers[RSP] = constant(STACK_TOP - STACK_HEADROOM);
    call_stack_empty(engine_heap(t->engine), &t->calls);
    if (!push_frame(engine_heap(t->engine), &t->calls, STACK_TOP, 0))
        thread_stop(t);
    open_address_space(t);
}

static value unwritten_word(machine *m)
{
    return value_of(m->pool, path_uninitialized(m->path, 64));
}

static void call_from_host(thread *t, uint64_t function, const value *arguments, size_t count)
{
    machine *m = &t->machine;
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        if (i != RSP)
            m->cpu.registers[i] = unwritten_word(m);
        m->cpu.vectors[i][0] = unwritten_word(m);
        m->cpu.vectors[i][1] = unwritten_word(m);
    }
    begin_call(t, function, arguments, count);
}

void machine_finish(machine *m)
{
    thread *t = thread_of(m);
    if (t->whole_body) {
        check_leaks(t);
    } else {
        m->path->ended_early = path_alive(m->path);
        m->path->alive = false;
    }
    thread_stop(t);
}

static void run_body(thread *t, uint64_t function, argument_maker *make, void *user)
{
    const guest *saved = path_resumed_guest(thread_path(t));
    if (saved) {
        snapshot_restore(t, saved);
    } else {
        start_afresh(t, function);
        value arguments[MOST_ARGUMENTS];
        size_t count = make ? make(&t->machine, arguments, user) : 0;
        stop_if_dead(t);
        forget_pages(t);
        call_from_host(t, function, arguments, count);
    }
    run_until_return(t, 1);
    check_leaks(t);
}

static void run_body_until_stopped(thread *t, uint64_t function, argument_maker *make, void *user)
{
    if (!setjmp(t->stop))
        run_body(t, function, make, user);
}

void engine_run(engine *e, path *p, uint64_t function, argument_maker *make, void *user)
{
    thread *t = attach_thread(e, p, true);
    if (!t)
        return;
    run_body_until_stopped(t, function, make, user);
    detach_thread(t);
}

static bool call_until_stopped(thread *t, uint64_t function, const value *arguments, size_t count)
{
    if (setjmp(t->stop))
        return false;
    bool is_first_call = !memory_object_at(thread_memory(t), STACK_BOTTOM);
    start_afresh(t, function);
    if (!is_first_call)
        show_host_changes(t);
    call_from_host(t, function, arguments, count);
    /* These frames all have one place and one return address. */
    change_top_frame(&t->calls)->identity += thread_visit(t)->calls++;
    run_until_return(t, 1);
    end_stack_below(t, STACK_TOP);
    return true;
}

value engine_call(engine *e, path *p, uint64_t function, const value *arguments, size_t count)
{
    look_at_host_again(e);
    thread *t = attach_thread(e, p, false);
    if (!t)
        return constant(0);
    bool returned = call_until_stopped(t, function, arguments, count);
    detach_thread(t);
    return returned && path_alive(p) ? t->machine.cpu.registers[RAX] : constant(0);
}

static uint64_t resolve_until_stopped(thread *t, bool is_new, const access_request *request,
                                      targets *out)
{
    if (setjmp(t->stop))
        return 0;
    if (is_new)
        start_afresh(t, 0);
    return resolve_access(t, *request, out);
}

/* An access of the explicit API's. A model borrows the thread that called it, which must not be
 * unwound past the host's frames. A body gets one that has no frames. */
static uint64_t resolve_for_host(path *p, tagged pointer, term size, pointer_use use, targets *out)
{
    engine *e = p->shared->outside_owner;
    bool in_model = p->locator != NULL;
    thread *t = in_model ? thread_of_locator(p->locator) : attach_thread(e, p, false);
    if (!t)
        return 0;
    if (!in_model)
        p->locator = NULL; /* faults are at the body's site */
    jmp_buf outer;
    memcpy(outer, t->stop, sizeof outer);
    machine_forget_memory(&t->machine);
    access_request request = {TERM_TRUE, value_of_tagged(path_pool(p), pointer),
                              value_of(path_pool(p), size), use, .direct = false};
    uint64_t most = resolve_until_stopped(t, !in_model, &request, out);
    memcpy(t->stop, outer, sizeof outer);
    if (!in_model)
        detach_thread(t);
    return most;
}

bool engine_path_is_repeatable(const path *p)
{
    return !p->guest || !((const visit *)p->guest)->unrepeatable;
}
