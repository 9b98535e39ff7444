#include "native/executor/locate.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "native/image/demangle.h"

enum { MOST_INLINED = 32 };

/* Goes outwards through the user's instructions on the call stack. */
typedef struct {
    executor *executor;
    size_t depth;
    bool at_tail_call;
} walker;

static walker start_walk(executor *ex) { return (walker){ex, ex->state.calls.frames.count, false}; }

static uint64_t instruction_of_frame(const executor *ex, size_t depth)
{
    const call_stack *s = &ex->state.calls;
    if (depth + 1 < s->frames.count)
        return s->frames.items[depth + 1].return_address - 1;
    /* A call that leads nowhere has made its frame already. */
    bool only_called = ex->current->address + ex->current->length == top_frame(s)->return_address &&
                       stack_pointer(ex) == return_slot(top_frame(s));
    return ex->model || only_called ? 0 : ex->current->address;
}

/* The answer is kept, since each run would copy the code's page anew. */
static bool was_called_directly(const executor *ex, const frame *f)
{
    engine *e = ex->engine;
    uint64_t call = f->return_address - DIRECT_CALL_BYTES;
    const uint64_t *known = map_find(&e->code.direct_calls, call);
    if (known)
        return *known;
    const uint8_t *code = image_page(e->image, call);
    bool is_direct = code && starts_direct_call(code[call % HOST_PAGE_BYTES]);
    map_set(engine_heap(e), &e->code.direct_calls, call, is_direct);
    return is_direct;
}

/* What a replacement calls by name is its own helper; what it calls by pointer is the user's. */
static bool is_replacement(const executor *ex, size_t depth)
{
    const frame *frames = ex->state.calls.frames.items;
    while (depth > 0 && !frames[depth].replaced && was_called_directly(ex, &frames[depth]))
        depth--;
    return frames[depth].replaced;
}

static bool is_users(const executor *ex, uint64_t at)
{
    module_role role = at ? image_module_role(ex->engine->image, at) : MODULE_RUNTIME;
    /* clang links its wrappers into the executable. That of __cxa_throw would be every throw's
     * site. */
    if (role == MODULE_USER)
        return !(ex->engine->has_sanitizer && image_in_interceptor(ex->engine->image, at));
    return role == MODULE_NONE && at - RETURN_TO_ENGINE + 1 > MEGABYTE;
}

/* Returns 0 past the last. */
static uint64_t next_instruction(walker *w)
{
    const executor *ex = w->executor;
    if (ex->blamed) {
        bool first = w->depth > 0;
        w->depth = 0;
        return first ? ex->blamed : 0;
    }
    while (w->depth > 1) {
        size_t depth = w->depth - 1;
        const frame *f = &ex->state.calls.frames.items[depth];
        w->at_tail_call = !w->at_tail_call;
        if (w->at_tail_call) {
            uint64_t at = instruction_of_frame(ex, depth);
            if (is_users(ex, at) && !(ex->state.ran_replacement && is_replacement(ex, depth)))
                return at;
        } else {
            w->depth--;
            if (f->left_from && !(ex->state.ran_replacement && was_called_directly(ex, f) &&
                                  is_replacement(ex, depth - 1)))
                return f->left_from;
        }
    }
    return 0;
}

uint64_t user_instruction(executor *ex)
{
    walker w = start_walk(ex);
    uint64_t at = next_instruction(&w);
    return at ? at : ex->current->address;
}

/* As the checking wrappers of _FORTIFY_SOURCE, and intrinsics. */
static bool is_from_system_header(const sx_frame *f)
{
    return f->file && (strncmp(f->file, "/usr/include/", strlen("/usr/include/")) == 0 ||
                       strncmp(f->file, "/usr/lib/", strlen("/usr/lib/")) == 0);
}

static size_t frames_of(engine *e, uint64_t at, sx_frame *frames, size_t capacity)
{
    sx_frame all[MOST_INLINED];
    size_t count = image_frames(e->image, at, all, MOST_INLINED), first = 0;
    while (first + 1 < count && is_from_system_header(&all[first]))
        first++;
    count = lesser(count - first, capacity);
    memcpy(frames, all + first, count * sizeof *frames);
    return count;
}

sx_frame place_of_instruction(engine *e, uint64_t at)
{
    sx_frame place = {0};
    frames_of(e, at, &place, 1);
    return place;
}

/* The path's locator may be a model's own, so the executor is found through the engine. */
void sample_calls(const path *p, uint64_t calls[SAMPLED_CALLS])
{
    engine *e = p->shared->outside_owner;
    if (!e->executors_in_use)
        return;
    executor *ex = e->executors.items[e->executors_in_use - 1];
    walker w = start_walk(ex);
    size_t count = 0;
    for (uint64_t at; count < SAMPLED_CALLS && (at = next_instruction(&w));) {
        bool is_call = w.at_tail_call && w.depth < ex->state.calls.frames.count;
        calls[count++] = is_call ? at | SAMPLED_RETURN : at;
    }
}

static size_t list_frames(locator *self, sx_frame *frames, size_t capacity)
{
    executor *ex = executor_of_locator(self);
    walker w = start_walk(ex);
    size_t count = 0;
    for (uint64_t at; count < capacity && (at = next_instruction(&w));)
        count += frames_of(ex->engine, at, frames + count, capacity - count);
    if (count > 0 || capacity == 0)
        return count;
    if (!ex->model)
        return frames_of(ex->engine, ex->current->address, frames, capacity);
    frames[0] =
        (sx_frame){.function = image_demangled(ex->engine->image, ex->model->model.entry.name)};
    return 1;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_join(hash, text ? hash_string(text) : 0);
}

/* By line where there is one, since an optimiser makes many copies of a statement. */
static uint64_t fault_site(locator *self)
{
    executor *ex = executor_of_locator(self);
    uint64_t at = user_instruction(ex);
    uint64_t *known = map_insert(engine_heap(ex->engine), &ex->engine->fault_sites, at);
    if (known && !*known) {
        sx_frame place = {0};
        frames_of(ex->engine, at, &place, 1);
        *known = place.line ? hash_text(hash_text(place.line, place.file), place.function)
                            : hash_text(place.address, place.module);
    }
    return known ? *known : 0;
}

/* Relative to the module, so that a search does not depend on where that was loaded. */
static uint64_t branch_address(locator *self)
{
    executor *ex = executor_of_locator(self);
    uint64_t at = ex->model ? user_instruction(ex) : ex->current->address;
    return at - image_mapping_at(ex->engine->image, at).addresses.least;
}

static uint64_t branch_caller(locator *self)
{
    return top_frame(&executor_of_locator(self)->state.calls)->return_address;
}

void locator_init(locator *l)
{
    *l = (locator){.fault_site = fault_site,
                   .address = branch_address,
                   .caller = branch_caller,
                   .frames = list_frames};
}

static const char *last_component(const char *file)
{
    const char *slash = strrchr(file, '/');
    return slash ? slash + 1 : file;
}

const char *name_of_allocation(executor *ex, uint64_t at)
{
    uint64_t *known = map_insert(engine_heap(ex->engine), &ex->engine->block_names, at);
    if (!known)
        executor_stop(ex);
    if (*known)
        return (const char *)(uintptr_t)*known;
    sx_frame place = {0};
    frames_of(ex->engine, at, &place, 1);
    char name[MESSAGE_BYTES];
    if (place.file && place.line)
        snprintf(name, sizeof name, "allocated at %s:%u", last_component(place.file), place.line);
    else if (place.function)
        snprintf(name, sizeof name, "allocated in %s", place.function);
    else if (place.module)
        snprintf(name, sizeof name, "allocated at %s+0x%" PRIx64, last_component(place.module),
                 place.address);
    else
        snprintf(name, sizeof name, "on the heap");
    const char *interned = engine_intern(ex->engine, name);
    *known = (uintptr_t)interned;
    return interned;
}

const char *library_function(executor *ex)
{
    const frame *frames = ex->state.calls.frames.items;
    for (size_t depth = ex->state.calls.frames.count; depth-- > 1;) {
        if (is_users(ex, instruction_of_frame(ex, depth)))
            return NULL;
        const block *entry = block_known_at(&ex->engine->code, frames[depth].entered);
        if (!entry)
            continue;
        if (ex->model && depth + 1 == ex->state.calls.frames.count)
            return NULL; /* a model words its own reasons */
        if (entry->import && *entry->import)
            return image_demangled(ex->engine->image, entry->import);
        sx_frame place[MOST_INLINED];
        return place[image_frames(ex->engine->image, entry->address, place, MOST_INLINED) - 1]
            .function;
    }
    return NULL;
}
