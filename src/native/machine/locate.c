#include "native/machine/locate.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_INLINED = 32, DIRECT_CALL_BYTES = 5, DIRECT_CALL_OPCODE = 0xe8 };

/* Goes outwards through the user's instructions on the call stack. */
typedef struct {
    thread *thread;
    size_t depth;
    bool at_tail_call;
} walker;

static walker start_walk(thread *t) { return (walker){t, t->calls.frames.count, false}; }

static uint64_t instruction_of_frame(const thread *t, size_t depth)
{
    const call_stack *s = &t->calls;
    if (depth + 1 < s->frames.count)
        return s->frames.items[depth + 1].return_address - 1;
    /* A call that leads nowhere has made its frame already. */
    bool only_called = t->current->address + t->current->length == top_frame(s)->return_address &&
                       stack_pointer(t) + WORD_BYTES == top_frame(s)->cfa;
    return t->model || only_called ? 0 : t->current->address;
}

static bool was_called_directly(const thread *t, const frame *f)
{
    uint64_t call = f->return_address - DIRECT_CALL_BYTES;
    const uint8_t *code = image_page(t->engine->image, call);
    return code && code[call % HOST_PAGE_BYTES] == DIRECT_CALL_OPCODE;
}

/* What a replacement calls by name is its own helper; what it calls by pointer is the user's. */
static bool is_replacement(const thread *t, size_t depth)
{
    const frame *frames = t->calls.frames.items;
    while (depth > 0 && !frames[depth].replaced && was_called_directly(t, &frames[depth]))
        depth--;
    return frames[depth].replaced;
}

static bool is_users(const thread *t, uint64_t at)
{
    module_role role = at ? image_module_role(t->engine->image, at) : MODULE_RUNTIME;
    return role == MODULE_USER || (role == MODULE_NONE && at - RETURN_TO_ENGINE + 1 > MEGABYTE);
}

/* Returns 0 past the last. */
static uint64_t next_instruction(walker *w)
{
    const thread *t = w->thread;
    if (t->blamed) {
        bool first = w->depth > 0;
        w->depth = 0;
        return first ? t->blamed : 0;
    }
    while (w->depth > 1) {
        size_t depth = w->depth - 1;
        const frame *f = &t->calls.frames.items[depth];
        w->at_tail_call = !w->at_tail_call;
        if (w->at_tail_call) {
            uint64_t at = instruction_of_frame(t, depth);
            if (is_users(t, at) && !(t->state.ran_replacement && is_replacement(t, depth)))
                return at;
        } else {
            w->depth--;
            if (f->left_from && !(t->state.ran_replacement && was_called_directly(t, f) &&
                                  is_replacement(t, depth - 1)))
                return f->left_from;
        }
    }
    return 0;
}

uint64_t user_instruction(thread *t)
{
    walker w = start_walk(t);
    uint64_t at = next_instruction(&w);
    return at ? at : t->current->address;
}

/* As the checking wrappers of _FORTIFY_SOURCE, and intrinsics. */
static bool is_from_system_header(const sx_frame *f)
{
    return f->file && (strncmp(f->file, "/usr/include/", strlen("/usr/include/")) == 0 ||
                       strncmp(f->file, "/usr/lib/", strlen("/usr/lib/")) == 0);
}

static size_t frames_of(const thread *t, uint64_t at, sx_frame *frames, size_t capacity)
{
    sx_frame all[MOST_INLINED];
    size_t count = image_frames(t->engine->image, at, all, MOST_INLINED), first = 0;
    while (first + 1 < count && is_from_system_header(&all[first]))
        first++;
    count = lesser(count - first, capacity);
    memcpy(frames, all + first, count * sizeof *frames);
    return count;
}

static size_t list_frames(locator *self, sx_frame *frames, size_t capacity)
{
    thread *t = thread_of_locator(self);
    walker w = start_walk(t);
    size_t count = 0;
    for (uint64_t at; count < capacity && (at = next_instruction(&w));)
        count += frames_of(t, at, frames + count, capacity - count);
    if (count > 0 || capacity == 0)
        return count;
    if (!t->model)
        return frames_of(t, t->current->address, frames, capacity);
    frames[0] = (sx_frame){.function = t->model->model.entry.name};
    return 1;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_join(hash, text ? hash_string(text) : 0);
}

/* By line where there is one, since an optimiser makes many copies of a statement. */
static uint64_t fault_site(locator *self)
{
    thread *t = thread_of_locator(self);
    uint64_t at = user_instruction(t);
    uint64_t *known = map_insert(engine_heap(t->engine), &t->engine->fault_sites, at);
    if (known && !*known) {
        sx_frame place = {0};
        frames_of(t, at, &place, 1);
        *known = place.line ? hash_text(hash_text(place.line, place.file), place.function)
                            : hash_text(place.address, place.module);
    }
    return known ? *known : 0;
}

/* Relative to the module, so that a search does not depend on where that was loaded. */
static uint64_t branch_address(locator *self)
{
    thread *t = thread_of_locator(self);
    uint64_t at = t->model ? user_instruction(t) : t->current->address;
    return at - image_mapping_at(t->engine->image, at).start;
}

static uint64_t branch_caller(locator *self)
{
    return top_frame(&thread_of_locator(self)->calls)->return_address;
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

const char *name_of_allocation(thread *t, uint64_t at)
{
    uint64_t *known = map_insert(engine_heap(t->engine), &t->engine->block_names, at);
    if (!known)
        thread_stop(t);
    if (*known)
        return (const char *)(uintptr_t)*known;
    sx_frame place = {0};
    frames_of(t, at, &place, 1);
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
    const char *interned = engine_intern(t->engine, name);
    *known = (uintptr_t)interned;
    return interned;
}

const char *library_function(thread *t)
{
    const frame *frames = t->calls.frames.items;
    for (size_t depth = t->calls.frames.count; depth-- > 1;) {
        if (is_users(t, instruction_of_frame(t, depth)))
            return NULL;
        const block *entry = block_known_at(&t->engine->code, frames[depth].entered);
        if (!entry)
            continue;
        if (t->model && depth + 1 == t->calls.frames.count)
            return NULL; /* a model words its own reasons */
        if (entry->import && *entry->import)
            return entry->import;
        sx_frame place[MOST_INLINED];
        return place[image_frames(t->engine->image, entry->address, place, MOST_INLINED) - 1]
            .function;
    }
    return NULL;
}
