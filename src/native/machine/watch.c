#include "native/machine/watch.h"

#include <string.h>

#include "memory/access.h"
#include "native/bounds/bounds.h"
#include "native/executor/space.h"
#include "native/machine/resolve.h"

memory_watch machine_watch_for_call(machine *m)
{
    executor *ex = executor_of(m);
    return (memory_watch){top_frame(&ex->state.calls)->cfa,
                          memory_object_count(executor_memory(ex)), false};
}

void machine_set_watch(machine *m, memory_watch watch, access_watcher *watcher)
{
    executor *ex = executor_of(m);
    ex->engine->watcher = watcher;
    if (memcmp(&ex->state.watch, &watch, sizeof watch) != 0)
        machine_forget_memory(m);
    ex->state.watch = watch;
}

void machine_show_access(machine *m, value address, value size, pointer_use use)
{
    executor *ex = executor_of(m);
    resolve_access(ex, (access_request){TERM_TRUE, address, size, use, .direct = false},
                   &ex->sources);
    forget_pages(ex);
}

/* The thread's control block has the stack protector's canary, and the C library's own thread-local
 * variables have no symbols or reserved ones. */
static bool is_librarys(executor *ex, uint64_t address, const char *name)
{
    enum { CONTROL_BLOCK_BYTES = 4096 };
    if (abi_is_beside_thread_pointer(ex->thread_pointer, address) && address != ex->thread_pointer)
        return !name || name[0] == '_' || strcmp(name, "errno") == 0;
    return address - ex->thread_pointer < CONTROL_BLOCK_BYTES ||
           role_at(ex, address) == MODULE_RUNTIME || image_got_slot(ex->engine->image, address);
}

/* Arguments that are passed on the stack lie above the function's frame, and are its own. */
static bool is_own_argument(executor *ex, const access_request *request)
{
    uint64_t slot;
    const variable *v = variable_of_tag(ex->engine, request->address.tag);
    if (v && v->depth && variable_is_live(ex, v) &&
        ex->state.calls.frames.items[v->depth].cfa <= ex->state.watch.stack_from)
        return true;
    return request->direct && !request->address.tag && is_constant(request->address) &&
           names_frame_slot(ex, &ex->current->memory, &slot) && slot == request->address.bits;
}

/* Returns false if the watch does not take it in. */
static bool describe(executor *ex, const access_request *request, target t, watched_access *out)
{
    term_pool *pool = ex->machine.pool;
    *out = (watched_access){value_of(pool, t.guard),
                            untagged(request->address),
                            request->size,
                            request->use,
                            t.object,
                            IN_BLOCK,
                            NULL};
    if (!t.region)
        return request->use == USE_FREE;
    const object_info *info = memory_object(executor_memory(ex), t.object);
    uint64_t first = info->address + t.range.least;
    uint64_t last = capped_sum(capped_sum(info->address, t.range.most),
                               machine_range(&ex->machine, request->size).most) -
                    1;
    stretch s = t.object == ex->state.host ? stretch_at(ex, first) : (stretch){.object = t.object};
    if (!is_watched(ex, s, last, request->use != USE_READ))
        return false;
    if (t.object == ex->state.stack) {
        const variable *v = variable_of_tag(ex->engine, request->address.tag);
        out->place = IN_STACK;
        out->object = NO_OBJECT;
        out->name = v ? v->name : NULL;
        return !is_own_argument(ex, request);
    }
    image_global global = {0};
    if (t.object == ex->state.host)
        image_global_at(ex->engine->image, first, &global);
    if (t.object == ex->state.host && !is_librarys(ex, first, global.name))
        out->place = IN_VARIABLE;
    else if (info->storage == STORAGE_STATIC)
        out->place = IN_LIBRARY;
    out->name = out->place == IN_BLOCK ? info->name : global.name;
    return true;
}

static targets copy_targets(executor *ex, const targets *list)
{
    size_t size = list->count * sizeof *list->items;
    target *items = size ? memcpy(machine_scratch(&ex->machine, size), list->items, size) : NULL;
    return (targets){items, list->count, list->count};
}

static void restore_targets(targets *list, targets saved)
{
    if (saved.count)
        memcpy(list->items, saved.items, saved.count * sizeof *saved.items);
    list->count = saved.count;
}

/* The watcher's own loads may use the executor's lists, which the access still needs. */
void watch_access(executor *ex, const access_request *request, const targets *checked)
{
    for (size_t i = 0; i < checked->count; i++) {
        watched_access access;
        if (!describe(ex, request, checked->items[i], &access))
            continue;
        targets sources = copy_targets(ex, &ex->sources);
        ex->engine->watcher(&ex->machine, &access);
        restore_targets(&ex->sources, sources);
    }
}

void machine_replace_word(machine *m, value from, value to, uint64_t stack_end)
{
    executor *ex = executor_of(m);
    for (size_t i = 0; i < COUNT_OF(cpu_of(m)->registers); i++)
        if (same_value(cpu_of(m)->registers[i], from))
            cpu_of(m)->registers[i] = to;
    for (uint64_t at = stack_pointer(ex); at < stack_end; at += WORD_BYTES) {
        const page *cells = readable_page(ex, at);
        tagged word;
        if (!cells || !page_load(m->pool, cells, at % PAGE_BYTES, WORD_BYTES, &word) ||
            !same_value(value_of_tagged(m->pool, word), from))
            continue;
        page *written = writable_page(ex, at);
        if (!written ||
            !page_store(m->pool, written, at % PAGE_BYTES, value_tagged(m->pool, to, 64)))
            executor_stop(ex);
    }
}
