#include "native/machine/binding.h"

#include <Zydis/Mnemonic.h>

#include "native/machine/nameless.h"
#include "native/machine/premises.h"
#include "native/machine/space.h"

/* Further from its variable, a tag has more likely strayed through a difference of pointers. */
enum { FIRST_USE_REACH = 4096 };

static bool is_users(const thread *t, uint64_t address)
{
    return image_module_role(t->engine->image, address) == MODULE_USER;
}

static bool is_runtimes(const thread *t, uint64_t address)
{
    return image_module_role(t->engine->image, address) == MODULE_RUNTIME;
}

static void allow_other(thread *t, variable *v, uint64_t address)
{
    variable other = look_at(t, address).variable;
    if (!other.name)
        return;
    v->other_start = other.start;
    v->other_size = other.size;
}

/* Whether the next instruction indexes the address that the current one takes, as for `table[i]`.
 */
static bool is_indexed_at_once(thread *t)
{
    instruction next;
    decode_host_instruction(t->engine, t->current->address + t->current->length, &next);
    uint8_t taken = t->current->operands[0].number;
    return next.memory.base != NO_REGISTER && next.memory.index != NO_REGISTER &&
           (next.memory.base == taken || next.memory.index == taken);
}

/* In some blocks clang folds an array's length into its address. It then folds every offset, so an
 * address that the next instruction adds to is a start. */
static bool may_be_an_end(thread *t, uint64_t address)
{
    if (image_locals(t->engine->image, t->current->address).dense ||
        !look_at(t, address - 1).aggregate)
        return false;
    instruction next;
    decode_host_instruction(t->engine, t->current->address + t->current->length, &next);
    return next.mnemonic != ZYDIS_MNEMONIC_ADD || next.operands[0].kind != OPERAND_REGISTER ||
           next.operands[0].number != t->current->operands[0].number;
}

/* For unoptimised code. Only gcc's addresses of globals are folded, and clang's that are indexed
 * or are the end of the array below. */
static bool find_exact_variable(thread *t, uint64_t address, variable *out, bool *nested)
{
    sighting s = look_at(t, address);
    *nested = s.nested;
    const memory_operand *operand = &t->current->memory;
    *out = s.variable;
    out->grip = GRIP_EXACT;
    if (!s.variable.name || s.parameter)
        return false;
    if (in_stack(address)) {
        if (operand->base != RSP && operand->base != RBP)
            return false;
        if (operand->index == NO_REGISTER && may_be_an_end(t, address))
            allow_other(t, out, address - 1);
        if (operand->index == NO_REGISTER)
            return s.unoptimized && address == out->start;
        return s.unoptimized && s.aggregate &&
               (address == out->start || !look_above(t, address, FOLDING_REACH).aggregate);
    }
    if (address != out->start)
        return false;
    bool is_taken = operand->rip_relative || t->current->execute == tag_immediate_address;
    if (!is_taken || is_indexed_at_once(t))
        return true;
    allow_other(t, out, address - 1);
    if (!out->other_size && out->size <= WORD_BYTES)
        allow_other(t, out, address + out->size);
    return true;
}

origin_entry *find_origin(thread *t, origin_entry *entry, uint64_t address)
{
    engine *e = t->engine;
    if (!in_stack(address) && image_module_role(e->image, address) == MODULE_NONE)
        return entry;
    variable v;
    uint64_t at = t->current->address;
    entry->exact = is_users(t, at) && !image_locals(e->image, at).optimized &&
                   find_exact_variable(t, address, &v, &entry->nested);
    if (!entry->exact) {
        v = (variable){.start = address, .grip = GRIP_ORIGIN};
        /* An address above the frame is its caller's, or the end of something. */
        if (in_stack(address) && address < top_frame(&t->calls)->cfa) {
            v.depth = (uint32_t)t->calls.frames.count - 1;
            v.frame = top_frame(&t->calls)->identity;
        }
    }
    entry->tag = variable_tag(e, &v);
    return entry;
}

void tag_immediate_address(machine *m, const instruction *self)
{
    m->cpu.registers[self->operands[0].number].tag = origin_of(thread_of(m), self->immediate)->tag;
}

void tag_loop_end(machine *m, const instruction *self)
{
    thread *t = thread_of(m);
    value *pair[] = {&m->cpu.registers[self->operands[0].number],
                     &m->cpu.registers[self->operands[1].number]};
    if (pair[0]->bits != pair[1]->bits || !is_constant(*pair[0]) || !is_constant(*pair[1]))
        return;
    for (unsigned i = 0; i < 2; i++) {
        uint64_t address = pair[i]->bits;
        const variable *end = variable_of_tag(t->engine, pair[i]->tag);
        if (!end || end->grip != GRIP_ORIGIN || end->start != address)
            continue;
        variable next = look_at(t, address).variable;
        if (next.name && next.start == address && variable_of_tag(t->engine, pair[!i]->tag))
            pair[!i]->tag = pair[i]->tag;
    }
}

term tag_of_loaded_pointer(thread *t, uint64_t slot, uint64_t pointer)
{
    engine *e = t->engine;
    uint64_t at = t->current->address;
    origin_entry *entry = &e->origins[at % ORIGIN_ENTRIES];
    if (entry->instruction != at || entry->address != slot) {
        *entry = (origin_entry){.instruction = at, .address = slot};
        variable v = image_got_slot(e->image, slot) ? look_at(t, pointer).variable : (variable){0};
        v.grip = GRIP_EXACT;
        if (v.name && v.start == pointer)
            entry->tag = variable_tag(e, &v);
    }
    return entry->tag;
}

bool tag_decides(thread *t, term tag, uint64_t address)
{
    if (!tag)
        return false;
    const variable *v = variable_of_tag(t->engine, tag);
    if (!v)
        return !term_is_const(t->machine.pool, tag) || region_of_tag(t, tag);
    if (!frame_is_live(t, v->depth, v->frame))
        return in_stack(address) && v->grip != GRIP_UNBOUNDED &&
               address - v->start + FIRST_USE_REACH < v->size + 2 * (uint64_t)FIRST_USE_REACH;
    if (variable_holds(v, address))
        return true;
    if (!is_firm(v) || address - v->other_start < v->other_size)
        return false;
    return v->grip == GRIP_EXACT || !stretch_at(t, address).object ||
           address - v->start + FIRST_USE_REACH < v->size + 2 * (uint64_t)FIRST_USE_REACH;
}

void note_partial_bounds(thread *t, uint64_t address)
{
    module_role role =
        in_stack(address) ? MODULE_NONE : image_module_role(t->engine->image, address);
    premise which = in_stack(address)     ? PREMISE_STACK_BOUNDS
                    : role == MODULE_NONE ? PREMISE_HOST_BOUNDS
                                          : PREMISE_GLOBAL_BOUNDS;
    if (is_noted(t, which) || address - STATICS_START < STATICS_BYTES ||
        is_runtimes_own(t, address) || is_errno(address) || character_table_at(address).size)
        return;
    /* The C library keeps its other variables just below the thread pointer. */
    if (t->thread_pointer - address < HOST_PAGE_BYTES && !look_at(t, address).variable.name)
        return;
    note_premise(t, which);
}

/* An access in the padding around the array whose very start the code took is that array's. */
static bool overruns_origin(thread *t, value address, variable *out)
{
    const variable *known = variable_of_tag(t->engine, address.tag);
    if (!known || known->grip != GRIP_ORIGIN)
        return false;
    uint64_t origin = known->start;
    sighting s = look_at(t, origin);
    *out = bounds_of_sighting(t, &s);
    return s.aggregate && out->start == origin &&
           (address.bits - (origin + out->size) < PADDING_REACH ||
            (in_stack(origin) && origin - address.bits <= PADDING_REACH));
}

/* Nearly every run gives a model a string literal, so noting them all would say nothing. Narrows
 * `room` to the literal, and returns false for an access that has left one. */
static bool bind_in_literal(thread *t, value address, variable *room)
{
    if (room->grip != GRIP_UNBOUNDED || stretch_at(t, address.bits).writable)
        return false;
    const variable *source = variable_of_tag(t->engine, address.tag);
    uint64_t start = source && !is_firm(source) ? source->start : address.bits;
    if (!variable_holds(room, start))
        return false;
    variable literal = string_at(t, start, room->start + room->size);
    if (!variable_holds(&literal, address.bits))
        return false;
    *room = literal;
    return true;
}

static term bind_in_variable(thread *t, value address, uint64_t pointer)
{
    sighting s = look_at(t, address.bits);
    variable v;
    if (s.padding && overruns_origin(t, address, &v))
        return variable_tag(t->engine, &v);
    v = bounds_of_sighting(t, &s);
    if (v.size == 0)
        return TERM_NONE;
    /* Models use the C library's variables, such as stdout, by their own addresses. */
    bool is_exact = t->model && (v.name ? !address.tag && is_runtimes(t, v.start)
                                        : bind_in_literal(t, address, &v));
    if (!is_exact)
        note_partial_bounds(t, address.bits);
    const variable *origin = pointer ? variable_of_tag(t->engine, address.tag) : NULL;
    if (origin && origin->grip == GRIP_ORIGIN)
        pointer = origin->start;
    if (s.variable.name && pointer == v.start)
        allow_other(t, &v, pointer - 1);
    else if (s.variable.name && pointer == v.start + v.size)
        allow_other(t, &v, pointer);
    return variable_tag(t->engine, &v);
}

term bind_access(thread *t, value address, uint64_t pointer)
{
    if (among_objects(address.bits)) {
        interval room;
        object_id id = object_near(t, address.bits, &room);
        region_id whole = id ? memory_object(thread_memory(t), id)->whole : NO_REGION;
        return whole ? term_const(t->machine.pool, TAG_BITS, region_tag(whole)) : TERM_NONE;
    }
    const variable *origin = variable_of_tag(t->engine, address.tag);
    if (in_stack(address.bits) || t->model || is_runtimes_own(t, address.bits))
        return bind_in_variable(t, address, pointer);

    /* A pointer that is read from memory for each access is bound each time. */
    global_entry *entry = &t->globals[address.bits / 64 % GLOBAL_ENTRIES];
    uint64_t source = pointer && origin && origin->grip == GRIP_ORIGIN ? origin->start : pointer;
    if (entry->run == t->run && address.bits - entry->start < entry->size &&
        (entry->source == source || !entry->named))
        return entry->tag;
    term tag = bind_in_variable(t, address, pointer);
    const variable *v = variable_of_tag(t->engine, tag);
    if (v && variable_holds(v, address.bits)) {
        /* Who padding belongs to depends on the origin. */
        uint64_t margin = v->name ? 0 : lesser(PADDING_REACH, v->size);
        *entry = (global_entry){v->start + margin, v->size - margin, source, t->run, tag, v->name};
    }
    return tag;
}

value bind_argument(thread *t, value argument)
{
    if (!is_constant(argument) || argument.bits < LOWEST_MODULE ||
        (argument.tag && argument.bits - bounds_of_tag(t, argument.tag)->start <
                             bounds_of_tag(t, argument.tag)->size) ||
        tag_decides(t, argument.tag, argument.bits))
        return argument;
    /* Only an address of the stack or of a module is surely meant as one. */
    if (!in_stack(argument.bits) && !among_objects(argument.bits) && !is_users(t, argument.bits))
        return argument;
    term tag = bind_access(t, argument, argument.bits);
    return tag ? (value){argument.bits, TERM_NONE, tag} : argument;
}
