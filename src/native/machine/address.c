/* The address that a memory operand names, with the best tag that can be found for it. */
#include "native/machine/binding.h"
#include "native/machine/frame_slot.h"
#include "native/machine/premises.h"
#include "native/machine/space.h"

static inline value register_or_zero(const machine *m, uint8_t number)
{
    return number == NO_REGISTER ? constant(0) : m->cpu.registers[number];
}

static inline bool within_tag(thread *t, value address)
{
    if (!address.tag)
        return false;
    const bounds_entry *b = bounds_of_tag(t, address.tag);
    return address.bits - b->start < b->size && frame_is_live(t, b->depth, b->frame);
}

/* A key has two places, since two instructions of one loop would keep evicting each other. */
static walk_entry *walk_for(thread *t, uint32_t key)
{
    walk_entry *first = &t->state.walks[key % WALK_ENTRIES];
    walk_entry *second = &t->state.walks[(key + 1 + key / WALK_ENTRIES % 8) % WALK_ENTRIES];
    return first->key != key && (second->key == key || (first->tag && !second->tag)) ? second
                                                                                     : first;
}

/* An instruction that reaches out from one anchor always means the same variable. */
static value follow_walk(thread *t, value address, uint64_t anchor, uint64_t pointer)
{
    uint64_t hash = (t->current->address ^ anchor * GOLDEN_RATIO) * GOLDEN_RATIO;
    uint32_t key = (uint32_t)(hash >> 32);
    walk_entry *walk = walk_for(t, key);
    value earlier = {address.bits, address.symbolic, walk->key == key ? walk->tag : TERM_NONE};
    if (is_constant(address) && within_tag(t, earlier))
        return earlier;
    const variable *v = variable_of_tag(t->engine, earlier.tag);
    if (v && v->name && frame_is_live(t, v->depth, v->frame) &&
        (!is_constant(address) || tag_decides(t, earlier.tag, address.bits)))
        return earlier;
    if (!is_constant(address) || tag_decides(t, address.tag, address.bits))
        return address;
    address.tag = bind_access(t, address, pointer);
    /* A pointer that came from elsewhere may be the base of a block of several variables. */
    v = variable_of_tag(t->engine, address.tag);
    if (v && (!pointer || pointer == anchor || anchor - v->start <= v->size))
        *walk = (walk_entry){key, address.tag};
    return address;
}

static uint64_t distance(uint64_t a, uint64_t b) { return lesser(a - b, b - a); }

/* Whether the register that holds `pointer` may keep the tag of an access that it led to. */
static bool may_keep_tag(thread *t, uint64_t pointer, value access)
{
    const variable *v = variable_of_tag(t->engine, access.tag);
    if (!v)
        return access.tag && distance(pointer, access.bits) < PLOT_MARGIN / 2;
    /* One register reaches all the thread-local variables, which lie in no module. */
    if (v->name && !in_stack(v->start) &&
        image_module_role(t->engine->image, v->start) == MODULE_NONE)
        return false;
    /* AddressSanitizer uses its frame's base before it has marked the variables in it. */
    return pointer - v->start <= v->size && !(v->is_area && t->engine->has_shadow);
}

static NOT_INLINED value bind_operand(thread *t, const memory_operand *operand, value address)
{
    machine *m = &t->machine;
    if (tag_decides(t, address.tag, address.bits))
        return address;
    uint8_t chosen = operand->base, other = operand->index;
    if (other != NO_REGISTER && operand->scale == 1 &&
        distance(m->cpu.registers[other].bits, address.bits) <
            distance(register_or_zero(m, chosen).bits, address.bits)) {
        chosen = operand->index;
        other = operand->base;
    }
    uint64_t pointer = register_or_zero(m, chosen).bits;
    /* The register may be a copy that is made anew for each access. */
    const variable *origin = variable_of_tag(t->engine, address.tag);
    if (origin && origin->grip == GRIP_ORIGIN)
        address = follow_walk(t, address, origin->start, pointer);
    else if (other != NO_REGISTER)
        address = follow_walk(t, address, pointer, pointer);
    else
        address.tag = bind_access(t, address, pointer);
    if (chosen != NO_REGISTER && !operand->thread_local && !register_or_zero(m, other).tag &&
        may_keep_tag(t, pointer, address))
        m->cpu.registers[chosen].tag = address.tag;
    return address;
}

static NOT_INLINED value sum_operand(thread *t, const memory_operand *operand, value base,
                                     value index)
{
    term_pool *pool = t->machine.pool;
    if (operand->scale > 1)
        index = value_binary(pool, OP_SHL, 64, untagged(index),
                             constant((unsigned)__builtin_ctz(operand->scale)));
    value sum = value_binary(pool, OP_ADD, 64, base, index);
    sum = value_binary(pool, OP_ADD, 64, sum, constant((uint64_t)operand->displacement));
    if (operand->narrow)
        sum = value_zext(pool, value_extract(pool, sum, 0, 32), 64);
    return sum;
}

static value from_anchor(thread *t, value address, const origin_entry *origin, bool accessed)
{
    if (origin->nested && !accessed)
        note_premise(t, PREMISE_SCOPES);
    address.tag = origin->tag;
    return accessed && !origin->exact ? follow_walk(t, address, origin->address, 0) : address;
}

static NOT_INLINED value general_address(thread *t, const memory_operand *operand, bool accessed)
{
    machine *m = &t->machine;
    value base = register_or_zero(m, operand->base), index = register_or_zero(m, operand->index);
    uint64_t displacement = (uint64_t)operand->displacement;
    bool plain = is_constant(base) && is_constant(index) && !index.tag && !operand->narrow;
    value address =
        plain ? (value){base.bits + index.bits * operand->scale + displacement, TERM_NONE, base.tag}
              : sum_operand(t, operand, base, index);
    bool has_register = operand->base != NO_REGISTER || operand->index != NO_REGISTER;

    if (operand->thread_local && accessed) {
        address = value_binary(m->pool, OP_ADD, 64, untagged(address), constant(t->thread_pointer));
        uint64_t anchor = t->thread_pointer + displacement +
                          (operand->index == NO_REGISTER ? address.bits : base.bits);
        return has_register ? follow_walk(t, address, anchor, 0) : address;
    }
    if (!has_register || operand->narrow)
        return address;
    if (is_frame_base(t, operand->base, base))
        return from_anchor(t, address, origin_of(t, base.bits + displacement), accessed);
    /* Code that is not position-independent has the address as the displacement. */
    if (operand->displacement >= (int64_t)LOWEST_MODULE && origin_of(t, displacement)->tag &&
        (!is_constant(base) || base.bits + MEGABYTE < displacement))
        return from_anchor(t, address, origin_of(t, displacement), accessed);
    if (!accessed || !is_constant(address) || !is_constant(base) || !is_constant(index) ||
        within_tag(t, address))
        return address;
    return bind_operand(t, operand, address);
}

static NOT_INLINED value taken_address(thread *t, uint64_t address)
{
    return from_anchor(t, constant(address), origin_of(t, address), false);
}

/* AddressSanitizer takes the addresses of a frame's variables from a base register of its own. */
static NOT_INLINED value from_sanitized_frame(thread *t, uint64_t address, term base_tag)
{
    const variable *v = variable_of_tag(t->engine, base_tag);
    return v && is_firm(v) ? (value){address, TERM_NONE, base_tag} : taken_address(t, address);
}

static NOT_INLINED value checked_address(thread *t, const memory_operand *operand, value address)
{
    return within_tag(t, address) ? address : bind_operand(t, operand, address);
}

value machine_address(machine *m, const memory_operand *operand, bool accessed)
{
    thread *t = thread_of(m);
    uint64_t address = (uint64_t)operand->displacement;
    if (operand->thread_local || operand->narrow)
        return general_address(t, operand, accessed);
    if (operand->base == NO_REGISTER) {
        if (!operand->rip_relative)
            return general_address(t, operand, accessed);
        return accessed ? constant(address) : taken_address(t, address);
    }

    const value *base = &m->cpu.registers[operand->base];
    bool in_frame = is_frame_base(t, operand->base, *base);
    address += base->bits;
    if (in_frame && operand->index == NO_REGISTER)
        return accessed ? constant(address) : taken_address(t, address);
    if (in_frame || base->symbolic || operand->displacement >= (int64_t)LOWEST_MODULE)
        return general_address(t, operand, accessed);
    term tag = base->tag;
    if (operand->index != NO_REGISTER) {
        const value *index = &m->cpu.registers[operand->index];
        if (index->symbolic || (tag && index->tag))
            return general_address(t, operand, accessed);
        address += index->bits * operand->scale;
        tag |= operand->scale == 1 ? index->tag : TERM_NONE;
    }
    if (!accessed && t->engine->has_shadow && operand->index == NO_REGISTER && in_stack(address))
        return from_sanitized_frame(t, address, tag);
    const bounds_entry *b = &t->bounds[tag % BOUNDS_ENTRIES];
    if (!accessed || (b->key == t->bounds_epoch + tag && address - b->start < b->size &&
                      frame_is_live(t, b->depth, b->frame)))
        return (value){address, TERM_NONE, tag};
    return checked_address(t, operand, (value){address, TERM_NONE, tag});
}
