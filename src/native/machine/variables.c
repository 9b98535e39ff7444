#include "native/machine/variables.h"

#include <string.h>

#include "native/machine/nameless.h"
#include "native/machine/shadow.h"

#define FIRST_VARIABLE_REGION UINT32_C(0xf0000000)

enum { MOST_VARIABLES = 1 << 20 };

/* Above a frame's variables: a return address, six registers, a canary, and padding. */
enum { STACK_ALIGNMENT = 16, MOST_SAVED_BYTES = 8 * WORD_BYTES + STACK_ALIGNMENT };

static uint64_t content_hash(const variable *v)
{
    const uint64_t parts[] = {(uintptr_t)v->name, v->size,  v->other_start,
                              v->other_size,      v->frame, v->grip};
    uint64_t hash = v->start;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_join(hash, parts[i]);
    return hash;
}

term variable_tag(engine *e, const variable *v)
{
    variable_table *table = &e->variables;
    uint64_t key = content_hash(v);
    const uint64_t *known = map_find(&table->by_content, key);
    if (known)
        return table->all.items[*known].tag;
    size_t index = table->all.count;
    if (index == MOST_VARIABLES)
        return TERM_NONE;

    heap *h = engine_heap(e);
    term_pool *pool = &e->shared->pool;
    term tag = term_const(pool, TAG_BITS, region_tag(FIRST_VARIABLE_REGION + (region_id)index));
    if (!tag || !vector_push(h, &table->all, (listed_variable){*v, tag}))
        return TERM_NONE;
    term_make_permanent(pool, tag);
    bool listed =
        map_set(h, &table->by_tag, tag, index) && map_set(h, &table->by_content, key, index);
    return listed ? tag : TERM_NONE;
}

const variable *variable_of_tag(const engine *e, term tag)
{
    const uint64_t *index = tag ? map_find(&e->variables.by_tag, tag) : NULL;
    return index ? &e->variables.all.items[*index].variable : NULL;
}

void variable_table_free(heap *h, variable_table *table)
{
    vector_free(h, &table->all);
    map_free(h, &table->by_content);
    map_free(h, &table->by_tag);
}

/* ---- The stack ---- */

static image_frame_layout layout_of(thread *t, size_t depth)
{
    const call_stack *s = &t->calls;
    if (depth == 0 || depth >= s->frames.count)
        return (image_frame_layout){.optimized = true};
    uint64_t at = depth + 1 < s->frames.count ? s->frames.items[depth + 1].return_address - 1
                                              : t->current->address;
    if (image_module_role(t->engine->image, at) != MODULE_USER)
        return (image_frame_layout){.optimized = true};
    return image_locals(t->engine->image, at);
}

/* A scalar that is only passing through may be a copy that lies inside something larger. */
static bool owns_slot(const image_local *local) { return !local->transient || local->aggregate; }

static bool local_holds(const image_local *local, int64_t offset)
{
    return owns_slot(local) && (uint64_t)(offset - local->offset) < local->size;
}

static const image_local *local_at(const image_local *locals, size_t count, int64_t offset)
{
    const image_local *largest = NULL;
    for (size_t i = 0; i < count; i++)
        if (local_holds(&locals[i], offset) && (!largest || locals[i].size > largest->size))
            largest = &locals[i];
    return largest;
}

/* An optimiser moves accesses out of their variable's scope, so the bounds take in all that share
 * the slot. */
static void cover_sharers(variable *v, const image_local *locals, size_t count, uint64_t cfa)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t start = cfa + (uint64_t)locals[i].offset, end = start + locals[i].size;
        if (!owns_slot(&locals[i]) || start >= v->start + v->size || end <= v->start)
            continue;
        end = greater(end, v->start + v->size);
        v->start = lesser(start, v->start);
        v->size = end - v->start;
    }
}

/* A compound literal or a temporary has no debug information, and may share a smaller variable's
 * slot. That shows as more room after the variable than its alignment explains. */
static void cover_nameless_sharer(variable *v, const image_frame_layout *layout, uint64_t cfa)
{
    uint64_t end = v->start + v->size, next = cfa - MOST_SAVED_BYTES;
    for (size_t i = 0; i < layout->all_count; i++) {
        uint64_t start = cfa + (uint64_t)layout->all[i].offset;
        if (start + layout->all[i].size > end)
            next = lesser(next, start);
    }
    if (next >= end + (v->size < STACK_ALIGNMENT ? WORD_BYTES : STACK_ALIGNMENT))
        v->size = next - v->start;
}

void note_stack_seam(machine *m, const instruction *self)
{
    thread *t = thread_of(m);
    stack_seam *seams = t->state.seams, here = {stack_pointer(t), top_frame(&t->calls)->identity};
    (void)self;
    stack_seam kept[MOST_SEAMS] = {here};
    size_t count = 1;
    for (size_t i = 0; i < MOST_SEAMS && count < MOST_SEAMS; i++)
        if (seams[i].address > here.address)
            kept[count++] = seams[i];
    memcpy(seams, kept, sizeof kept);
    /* In a loop, the same instructions go on to use an array of another length. */
    for (walk_entry *walk = t->state.walks; walk < t->state.walks + WALK_ENTRIES; walk++) {
        const variable *v = variable_of_tag(t->engine, walk->tag);
        if (v && v->is_area)
            *walk = (walk_entry){0};
    }
}

void note_stack_probe(machine *m, const instruction *self)
{
    thread *t = thread_of(m);
    (void)self;
    t->state.probed_frame = top_frame(&t->calls)->identity;
}

/* The part of a frame around `address`, up to what no object can span: a seam or a return address.
 */
static variable frame_area(const thread *t, size_t depth, uint64_t address)
{
    const call_stack *s = &t->calls;
    const frame *f = &s->frames.items[depth];
    uint64_t start =
        depth + 1 < s->frames.count ? s->frames.items[depth + 1].cfa : live_stack_start(t);
    uint64_t end = depth ? f->cfa - WORD_BYTES : f->cfa;
    for (const stack_seam *seam = t->state.seams; seam < t->state.seams + MOST_SEAMS; seam++) {
        if (seam->frame != f->identity || f->identity == t->state.probed_frame)
            continue;
        if (seam->address > address)
            end = lesser(end, seam->address);
        else
            start = greater(start, seam->address);
    }
    return (variable){.start = start,
                      .size = end > start ? end - start : 0,
                      .frame = f->identity,
                      .depth = (uint32_t)depth};
}

/* AddressSanitizer may be in the process without having built this function. */
static bool lies_between_red_zones(thread *t, const variable *v)
{
    variable area = frame_area(t, v->depth, v->start);
    return t->engine->has_shadow && bound_by_red_zones(t, v->start, &area);
}

static bool find_local(thread *t, size_t depth, const image_frame_layout *layout, uint64_t address,
                       sighting *out)
{
    if (layout->count == 0)
        return false;
    const frame *f = &t->calls.frames.items[depth];
    const image_local *local = local_at(layout->locals, layout->count, (int64_t)(address - f->cfa));
    if (!local)
        return false;
    *out = (sighting){.aggregate = local->aggregate,
                      .unoptimized = !layout->optimized,
                      .parameter = local->offset >= 0,
                      .nested = local->nested};
    out->variable = (variable){.name = local->name ? local->name : "on the stack",
                               .start = f->cfa + (uint64_t)local->offset,
                               .size = local->size,
                               .frame = f->identity,
                               .depth = (uint32_t)depth};
    if (layout->optimized)
        cover_sharers(&out->variable, layout->all, layout->all_count, f->cfa);
    if (layout->optimized && layout->dense && !lies_between_red_zones(t, &out->variable))
        cover_nameless_sharer(&out->variable, layout, f->cfa);
    return true;
}

static sighting look_in_stack(thread *t, uint64_t address)
{
    size_t depth = frame_holding(&t->calls, address);
    image_frame_layout layout = layout_of(t, depth);
    sighting s;
    if (find_local(t, depth, &layout, address, &s))
        return s;
    image_frame_layout callee = layout_of(t, depth + 1);
    if (find_local(t, depth + 1, &callee, address, &s))
        return s;

    s = (sighting){.variable = frame_area(t, depth, address), .unoptimized = !layout.optimized};
    uint64_t cfa = t->calls.frames.items[depth].cfa;
    uint64_t start = s.variable.start, end = start + s.variable.size;
    s.padding =
        layout.complete && !local_at(layout.all, layout.all_count, (int64_t)(address - cfa));
    if (!variable_holds(&s.variable, address))
        return (sighting){.padding = s.padding};
    for (size_t i = 0; i < layout.count; i++) {
        uint64_t from = cfa + (uint64_t)layout.locals[i].offset;
        if (!owns_slot(&layout.locals[i]))
            continue;
        if (from > address)
            end = lesser(end, from);
        else
            start = greater(start, from + layout.locals[i].size);
    }
    s.variable.start = start;
    s.variable.size = end - start;
    if (t->engine->has_shadow && bound_by_red_zones(t, address, &s.variable)) {
        s.variable.name = s.variable.size ? "on the stack" : NULL;
        s.aggregate = s.variable.size > 0;
        s.padding = s.unoptimized = false;
    }
    return s;
}

/* ---- Modules ---- */

/* Clang's tables of relative pointers lead outside themselves. */
static bool is_relative_table(const char *name) { return strncmp(name, "reltable.", 9) == 0; }

bool is_runtimes_own(const thread *t, uint64_t address)
{
    image *im = t->engine->image;
    return !t->model && image_module_role(im, address) == MODULE_RUNTIME &&
           image_module_role(im, t->current->address) == MODULE_RUNTIME;
}

static sighting look_in_host(thread *t, uint64_t address)
{
    image *im = t->engine->image;
    image_mapping mapping = image_mapping_at(im, address);
    if (!(mapping.permissions & MAY_READ))
        return (sighting){0};
    if (is_runtimes_own(t, address))
        return (sighting){
            .variable = {.start = mapping.start, .size = mapping.end - mapping.start}};
    variable table = character_table_at(address);
    if (table.size)
        return (sighting){.variable = table, .aggregate = true};
    image_global global;
    bool named = image_global_at(im, address, &global) && !is_relative_table(global.name);
    return (sighting){.variable = {.name = named ? global.name : NULL,
                                   .start = global.start,
                                   .size = global.size},
                      .aggregate = named,
                      .padding = !global.name && image_module_role(im, address) == MODULE_USER &&
                                 image_has_all_symbols(im, address)};
}

sighting look_at(thread *t, uint64_t address)
{
    if (in_stack(address))
        return look_in_stack(t, address);
    if (address - STATICS_START < STATICS_BYTES)
        return (sighting){.variable = {.start = STATICS_START, .size = STATICS_BYTES}};
    if (address < NULL_REACH || address >= HOST_END || among_objects(address) ||
        is_shadow(t, address))
        return (sighting){0};
    return look_in_host(t, address);
}

variable bounds_of_sighting(thread *t, const sighting *s)
{
    variable v = s->variable;
    if (v.name || v.size == 0 || !in_stack(v.start)) {
        v.grip = v.name ? GRIP_FIRST_USE : GRIP_UNBOUNDED;
        return v;
    }
    if (!s->unoptimized)
        v = frame_area(t, v.depth, v.start);
    v.name = "on the stack";
    v.is_area = true;
    v.grip = GRIP_FIRST_USE;
    return v;
}

sighting look_above(thread *t, uint64_t address, uint64_t reach)
{
    for (uint64_t at = address; at - address <= reach;) {
        sighting s = look_at(t, at);
        if (s.variable.name && s.variable.start > address)
            return s;
        at = variable_holds(&s.variable, at) ? s.variable.start + s.variable.size : at + WORD_BYTES;
    }
    return (sighting){0};
}
