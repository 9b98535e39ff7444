/* The address that a memory operand names, with the best tag that can be found for it. */
#include "native/bounds/checked.h"
#include "native/bounds/neighbours.h"
#include "native/bounds/rules.h"
#include "native/executor/assumptions.h"
#include "native/executor/space.h"

static inline value register_or_zero(machine *m, uint8_t number)
{
    return number == NO_REGISTER ? constant(0) : cpu_of(m)->registers[number];
}

static inline bool within_tag(executor *ex, value address)
{
    return address.tag && fits_bounds(ex, bounds_of_tag(ex, address.tag), address.bits, 1);
}

static bool holds_or_ends_at(const variable *v, uint64_t pointer)
{
    return pointer - v->bytes.least <= interval_size(v->bytes);
}

/* A key has two entries, since two instructions of one loop would keep evicting each other. */
static walk_entry *walk_for(executor *ex, uint32_t key)
{
    walk_entry *first = &ex->state.walks[key % WALK_ENTRIES];
    walk_entry *second = &ex->state.walks[(key + 1 + key / WALK_ENTRIES % 8) % WALK_ENTRIES];
    return first->key != key && (second->key == key || (first->tag && !second->tag)) ? second
                                                                                     : first;
}

/* An instruction that reaches out from one anchor always means the same variable. No register holds
 * that anchor here, so the variable is remembered for the instruction: a walk.
 *
 *     for (i = 0; i <= 8; i++)    1: movb $0, 16(%rsp,%rax)
 *         a[i] = 0;                  inc %rax ...
 */
static value follow_walk(executor *ex, value address, uint64_t anchor, uint64_t pointer)
{
    if (in_checked_code(ex))
        return is_constant(address) ? trusted_address(ex, address) : address;
    uint64_t hash = (ex->current->address ^ anchor * GOLDEN_RATIO) * GOLDEN_RATIO;
    uint32_t key = (uint32_t)(hash >> 32);
    walk_entry *walk = walk_for(ex, key);
    value earlier = {address.bits, address.symbolic, walk->key == key ? walk->tag : TERM_NONE};
    if (is_constant(address) && within_tag(ex, earlier))
        return earlier;
    const variable *v = variable_of_tag(ex->engine, earlier.tag);
    if (v && v->name && variable_is_live(ex, v) &&
        (!is_constant(address) || tag_decides(ex, earlier.tag, address.bits)))
        return earlier;
    if (!is_constant(address) || tag_decides(ex, address.tag, address.bits))
        return address;
    address.tag = bind_access(ex, address, pointer);
    /* A pointer that came from elsewhere may be the base of a block of several variables. */
    v = variable_of_tag(ex->engine, address.tag);
    if (v && (!pointer || pointer == anchor || holds_or_ends_at(v, anchor)))
        *walk = (walk_entry){key, address.tag};
    return address;
}

static uint64_t distance(uint64_t a, uint64_t b) { return lesser(a - b, b - a); }

/* Whether the register that holds `pointer` may keep the tag of an access that it led to. */
static bool may_keep_tag(executor *ex, uint64_t pointer, value access)
{
    const variable *v = variable_of_tag(ex->engine, access.tag);
    if (!v)
        return access.tag && distance(pointer, access.bits) < PLOT_MARGIN / 2;
    /* One register reaches all the thread-local variables, which lie in no module. */
    if (v->name && !in_stack(v->bytes.least) && role_at(ex, v->bytes.least) == MODULE_NONE)
        return false;
    /* AddressSanitizer uses its frame's base before it has marked the variables in it. */
    return holds_or_ends_at(v, pointer) && !(v->is_area && ex->engine->has_shadow);
}

static NOT_INLINED value bind_operand(executor *ex, const memory_operand *operand, value address)
{
    machine *m = &ex->machine;
    if (in_checked_code(ex))
        return trusted_address(ex, address);
    if (tag_decides(ex, address.tag, address.bits))
        return address;
    uint8_t chosen = operand->base, other = operand->index;
    if (other != NO_REGISTER && operand->scale == 1 &&
        distance(cpu_of(m)->registers[other].bits, address.bits) <
            distance(register_or_zero(m, chosen).bits, address.bits)) {
        chosen = operand->index;
        other = operand->base;
    }
    uint64_t pointer = register_or_zero(m, chosen).bits;
    /* The register may be a copy that is made anew for each access. */
    uint64_t origin = origin_of_tag(ex->engine, address.tag);
    if (origin)
        address = follow_walk(ex, address, origin, pointer);
    else if (other != NO_REGISTER)
        address = follow_walk(ex, address, pointer, pointer);
    else
        address.tag = bind_access(ex, address, pointer);
    if (chosen != NO_REGISTER && !operand->thread_local && !register_or_zero(m, other).tag &&
        may_keep_tag(ex, pointer, address))
        cpu_of(m)->registers[chosen].tag = address.tag;
    return address;
}

static NOT_INLINED value sum_operand(executor *ex, const memory_operand *operand, value base,
                                     value index)
{
    term_pool *pool = ex->machine.pool;
    if (operand->scale > 1)
        index = value_binary(pool, OP_SHL, 64, untagged(index),
                             constant((unsigned)__builtin_ctz(operand->scale)));
    value sum = value_binary(pool, OP_ADD, 64, base, index);
    sum = value_binary(pool, OP_ADD, 64, sum, constant((uint64_t)operand->displacement));
    if (operand->narrow)
        sum = value_zext(pool, value_extract(pool, sum, 0, 32), 64);
    return sum;
}

static value from_anchor(executor *ex, value address, const origin_entry *origin, bool accessed)
{
    if (origin->nested && !accessed)
        note_assumption(ex, ASSUMED_SCOPES);
    address.tag = origin->tag;
    return accessed && !origin->exact ? follow_walk(ex, address, origin->address, 0) : address;
}

static NOT_INLINED value taken_address(executor *ex, uint64_t address)
{
    return from_anchor(ex, constant(address), origin_of(ex, address), false);
}

static NOT_INLINED value settle_address(executor *ex, const memory_operand *operand, value address,
                                        bool accessed)
{
    if (is_constant(address) && within_tag(ex, address))
        return address;
    value base = register_or_zero(&ex->machine, operand->base);
    uint64_t neighbour = leap_to_neighbour(ex, operand, base, accessed);
    if (neighbour)
        return from_anchor(ex, address, origin_of(ex, neighbour), accessed);
    return accessed && is_constant(address) && is_constant(base) &&
                   is_constant(register_or_zero(&ex->machine, operand->index))
               ? bind_operand(ex, operand, address)
               : address;
}

/* Sanitized code takes the addresses of a frame's variables from a base register of its own. */
static NOT_INLINED value from_sanitized_frame(executor *ex, const memory_operand *operand,
                                              value address)
{
    value base = ex->state.cpu.registers[operand->base];
    uint64_t moved = base.bits + (uint64_t)operand->displacement;
    if (in_checked_code(ex)) {
        bool index_points = operand->index != NO_REGISTER && !base.tag && address.tag;
        term tag =
            tag_of_moved_pointer(ex, index_points ? ex->state.cpu.registers[operand->index] : base,
                                 (uint64_t)operand->displacement);
        if (tag != address.tag && !index_undoes_offset(ex, operand, address))
            address.tag = tag;
        return address;
    }
    const variable *v = variable_of_tag(ex->engine, address.tag);
    if (v && is_firm(v))
        return settle_address(ex, operand, address, false);
    return operand->index != NO_REGISTER || !in_stack(moved) || !is_constant(address)
               ? address
               : taken_address(ex, moved);
}

static NOT_INLINED value general_address(executor *ex, const memory_operand *operand, bool accessed)
{
    machine *m = &ex->machine;
    value base = register_or_zero(m, operand->base), index = register_or_zero(m, operand->index);
    uint64_t displacement = (uint64_t)operand->displacement;
    bool plain = is_constant(base) && is_constant(index) && !index.tag && !operand->narrow;
    value address =
        plain ? (value){base.bits + index.bits * operand->scale + displacement, TERM_NONE, base.tag}
              : sum_operand(ex, operand, base, index);
    bool has_register = operand->base != NO_REGISTER || operand->index != NO_REGISTER;

    if (operand->thread_local && accessed) {
        address =
            value_binary(m->pool, OP_ADD, 64, untagged(address), constant(ex->thread_pointer));
        uint64_t anchor = ex->thread_pointer + displacement +
                          (operand->index == NO_REGISTER ? address.bits : base.bits);
        return has_register ? follow_walk(ex, address, anchor, 0) : address;
    }
    if (!has_register || operand->narrow)
        return address;
    if (is_frame_base(ex, operand->base, base))
        return from_anchor(ex, address, origin_of(ex, base.bits + displacement), accessed);
    /* Code that is not position-independent has the address as the displacement. */
    if (operand->displacement >= (int64_t)LOWEST_MODULE && origin_of(ex, displacement)->tag &&
        (!is_constant(base) || base.bits + MEGABYTE < displacement))
        return from_anchor(ex, address, origin_of(ex, displacement), accessed);
    if (!accessed && in_checked_code(ex))
        return operand->base == NO_REGISTER ? offset_for_next_addition(ex, operand, address)
                                            : from_sanitized_frame(ex, operand, address);
    return settle_address(ex, operand, address, accessed);
}

value machine_address(machine *m, const memory_operand *operand, bool accessed)
{
    executor *ex = executor_of(m);
    uint64_t address = (uint64_t)operand->displacement;
    if (operand->thread_local || operand->narrow)
        return general_address(ex, operand, accessed);
    if (operand->base == NO_REGISTER) {
        if (!operand->pc_relative)
            return general_address(ex, operand, accessed);
        return accessed ? constant(address) : taken_address(ex, address);
    }

    const value *base = &cpu_of(m)->registers[operand->base];
    bool in_frame = is_frame_base(ex, operand->base, *base);
    address += base->bits;
    if (in_frame && operand->index == NO_REGISTER)
        return accessed ? constant(address) : taken_address(ex, address);
    if (in_frame || base->symbolic || operand->displacement >= (int64_t)LOWEST_MODULE)
        return general_address(ex, operand, accessed);
    term tag = base->tag;
    if (operand->index != NO_REGISTER) {
        const value *index = &cpu_of(m)->registers[operand->index];
        if (index->symbolic || (tag && index->tag))
            return general_address(ex, operand, accessed);
        address += index->bits * operand->scale;
        tag |= operand->scale == 1 ? index->tag : TERM_NONE;
    }
    value found = {address, TERM_NONE, tag};
    if (!accessed && ex->engine->has_shadow)
        return from_sanitized_frame(ex, operand, found);
    if (!accessed && !(tag && in_stack(address)))
        return found;
    const bounds_entry *b = &ex->caches.bounds[tag % BOUNDS_ENTRIES];
    if (b->key == ex->caches.bounds_epoch + tag && fits_bounds(ex, b, address, 1))
        return found;
    return settle_address(ex, operand, found, accessed);
}
