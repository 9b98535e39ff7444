/* The oracle: runs a program on one input, by the headers' words. It shares with the library only
 * the addresses of objects and the table of types. */
#include <string.h>

#include "api/program.h"
#include "memory/pointer.h"
#include "support/types.h"

__extension__ typedef __int128 exact;

enum { OBJECT_ROOM = 24, RANGE_ROOM = 48 };

typedef struct {
    uint64_t size, first; /* `bytes` starts at the offset `first` */
    bool freed, read_only;
    uint8_t whole, bytes[WINDOW], ranges[WINDOW]; /* a stored pointer's range is in each byte */
} block;

typedef struct {
    uint8_t block, enclosing;
    uint64_t address, size;
} range;

typedef struct {
    uint64_t address;
    uint8_t range; /* 0 for none */
} pointer;

typedef struct {
    const program *code;
    outcome out;
    pointer pointers[POINTERS];
    uint8_t block_count, range_count;
    block blocks[OBJECT_ROOM];
    range ranges[RANGE_ROOM];
} state;

static void stop(state *s, ending end)
{
    if (s->out.end == FINISHED)
        s->out.end = end;
}

/* Returns whether the run goes on. */
static bool hazard_if(state *s, bool occurs, fault_kind kind)
{
    if (occurs && s->out.end == FINISHED && s->code->checked[kind]) {
        s->out.end = FAULTED;
        s->out.kind = kind;
    } else if (occurs && kind < FAULT_SIGNED_OVERFLOW) {
        stop(s, LEFT_OUT);
    }
    return s->out.end == FINISHED;
}

static uint8_t add_range(state *s, range made)
{
    s->ranges[s->range_count] = made;
    return s->range_count++;
}

static pointer allocate(state *s, uint64_t size)
{
    uint64_t address = FIRST_SLOT + s->block_count * SLOT_BYTES + SLOT_MARGIN;
    uint8_t whole = add_range(s, (range){s->block_count, 0, address, size});
    s->blocks[s->block_count++] =
        (block){.size = size, .first = size > WINDOW ? size - WINDOW : 0, .whole = whole};
    return (pointer){address, whole};
}

static pointer resolved(const state *s, pointer p)
{
    uint64_t slot = (p.address - FIRST_SLOT) / SLOT_BYTES;
    if (!p.range && slot < s->block_count)
        p.range = s->blocks[slot].whole;
    return p;
}

static block *block_of(state *s, pointer p)
{
    uint8_t r = resolved(s, p).range;
    return r ? &s->blocks[s->ranges[r].block] : NULL;
}

static uint64_t offset_in(const state *s, const block *b, pointer p)
{
    return p.address - s->ranges[b->whole].address;
}

/* FAULT_KIND_COUNT if the access is valid. */
static fault_kind access_fault(state *s, pointer p, uint64_t size, bool writes)
{
    const block *b = block_of(s, p);
    if (!size)
        return FAULT_KIND_COUNT;
    if (!b)
        return p.address < NULL_REACH || -p.address <= NULL_REACH ? FAULT_NULL_DEREFERENCE
                                                                  : FAULT_INVALID_POINTER;
    if (b->freed)
        return FAULT_USE_AFTER_FREE;
    for (uint8_t r = resolved(s, p).range; r; r = s->ranges[r].enclosing)
        if ((exact)(p.address - s->ranges[r].address) + size > s->ranges[r].size)
            return writes ? FAULT_OUT_OF_BOUNDS_WRITE : FAULT_OUT_OF_BOUNDS_READ;
    return writes && b->read_only ? FAULT_READ_ONLY_WRITE : FAULT_KIND_COUNT;
}

typedef struct {
    uint8_t bytes[WINDOW], ranges[WINDOW];
} contents;

static void transfer(state *s, pointer p, uint64_t size, bool writes, contents *data)
{
    fault_kind kind = access_fault(s, p, size, writes);
    if (!hazard_if(s, kind != FAULT_KIND_COUNT, kind) || !size)
        return;
    block *b = block_of(s, p);
    uint64_t at = offset_in(s, b, p) - b->first;
    if (at >= WINDOW) {
        stop(s, BEYOND_THE_ORACLE);
    } else if (writes) {
        memcpy(b->bytes + at, data->bytes, size);
        memcpy(b->ranges + at, data->ranges, size);
    } else {
        memcpy(data->bytes, b->bytes + at, size);
        memcpy(data->ranges, b->ranges + at, size);
    }
}

static unsigned byte_shift(const number_type *type, unsigned at)
{
    return 8 * (type->big_endian ? type->bytes - 1 - at : at);
}

static pointer load(state *s, pointer from, const number_type *type)
{
    contents data = {{0}, {0}};
    transfer(s, from, type->bytes, false, &data);
    pointer value = {0, data.ranges[0]};
    for (unsigned i = 0; i < type->bytes; i++) {
        value.address |= (uint64_t)data.bytes[i] << byte_shift(type, i);
        value.range = data.ranges[i] == value.range ? value.range : 0;
    }
    return value;
}

static void store(state *s, pointer to, const number_type *type, pointer value)
{
    contents data;
    for (unsigned i = 0; i < type->bytes; i++) {
        data.bytes[i] = (uint8_t)(value.address >> byte_shift(type, i));
        data.ranges[i] = value.range;
    }
    transfer(s, to, type->bytes, true, &data);
}

static void release(state *s, pointer p)
{
    block *b = block_of(s, p);
    hazard_if(s, b && b->freed, FAULT_DOUBLE_FREE);
    hazard_if(s, (b ? offset_in(s, b, p) : p.address) != 0, FAULT_INVALID_FREE);
    if (b)
        b->freed = true;
}

static uint64_t truncated(exact value, const number_type *type)
{
    return (uint64_t)value & low_mask(8 * type->bytes);
}

static exact as_type(exact value, const number_type *type)
{
    exact bits = truncated(value, type), modulus = (exact)1 << 8 * type->bytes;
    return type->is_signed && bits >= modulus / 2 ? bits - modulus : bits;
}

static uint64_t compute(state *s, const number_type *type, uint64_t x, sx_operator op, uint64_t y)
{
    exact a = as_type(x, type), b = as_type(y, type), result = 0;
    unsigned width = 8 * type->bytes;
    bool huge = false;
    if (op == SX_DIV || op == SX_REM) {
        hazard_if(s, b == 0, FAULT_DIVISION_BY_ZERO);
        hazard_if(s, b && a / b != as_type(a / b, type), FAULT_DIVISION_OVERFLOW);
        result = !b ? 0 : op == SX_DIV ? a / b : a % b;
    } else if (op == SX_SHL || op == SX_SHR) {
        hazard_if(s, y >= width, FAULT_OVERSIZED_SHIFT);
        exact factor = (exact)1 << (y < width ? y : width);
        if (op == SX_SHL)
            huge = __builtin_mul_overflow(a, factor, &result);
        else
            result = (a < 0 ? a - factor + 1 : a) / factor;
    } else if (op == SX_MUL) {
        huge = __builtin_mul_overflow(a, b, &result);
    } else {
        result = op == SX_ADD ? a + b : a - b;
    }
    hazard_if(s, huge || result != as_type(result, type),
              type->is_signed ? FAULT_SIGNED_OVERFLOW : FAULT_UNSIGNED_WRAP);
    return truncated(result, type);
}

static uint64_t cast(state *s, uint64_t x, const number_type *from, const number_type *to)
{
    exact value = as_type(x, from), result = as_type(value, to);
    hazard_if(s, to->bytes < from->bytes && as_type(result, from) != value, FAULT_LOSSY_CAST);
    hazard_if(s, (value < 0) != (result < 0), FAULT_SIGN_CHANGE);
    return truncated(result, to);
}

static uint64_t value_of(const state *s, const operand *o)
{
    return (s->out.registers[o->source] >> o->shift & o->mask) * o->scale + o->plus;
}

static void execute(state *s, const instruction *i)
{
    uint64_t x = value_of(s, &i->x), y = value_of(s, &i->y), size = value_of(s, &i->size);
    uint64_t *result = &s->out.registers[i->result];
    pointer *p = &s->pointers[i->p], to = *p, from = s->pointers[i->q];
    to.address += x;
    from.address += y;
    const number_type *type = integer_type_of(i->type);
    contents data;
    switch (i->code) {
    case DO_ADD:
        *result += x;
        break;
    case DO_XOR:
        *result ^= x;
        break;
    case DO_MULTIPLY:
        *result = x * y;
        break;
    case DO_COMPUTE:
        *result = compute(s, type, x, i->op, y);
        break;
    case DO_CAST:
        *result = cast(s, x, type, integer_type_of(i->other_type));
        break;
    case DO_LOAD:
        *result = load(s, from, type).address;
        break;
    case DO_STORE:
        store(s, to, type, (pointer){*result, 0});
        break;
    case DO_COPY:
        transfer(s, from, size, false, &data);
        transfer(s, to, size, true, &data);
        break;
    case DO_FILL:
        memset(data.bytes, (uint8_t)*result, WINDOW);
        memset(data.ranges, 0, WINDOW);
        transfer(s, to, size, true, &data);
        break;
    case DO_LOAD_POINTER:
        *p = resolved(s, load(s, from, integer_type_of(SX_U64)));
        break;
    case DO_STORE_POINTER:
        store(s, to, integer_type_of(SX_U64), from);
        break;
    case DO_MOVE:
        *p = from;
        break;
    case DO_SELECT:
        *p = x < y ? *p : from;
        break;
    case DO_NARROW:
        *p = resolved(s, from);
        if (p->range)
            p->range = add_range(s, (range){s->ranges[p->range].block, p->range, p->address, size});
        break;
    case DO_THROUGH_INTEGER:
        *p = resolved(s, (pointer){from.address + x, 0});
        break;
    case DO_SUBTRACT_POINTERS:
        hazard_if(s, block_of(s, to) != block_of(s, from), FAULT_INVALID_POINTER);
        *result = to.address - from.address;
        break;
    case DO_COMPARE_POINTERS:
        *result = to.address == from.address;
        break;
    case DO_MEASURE:
        *result = (access_fault(s, from, size, false) == FAULT_KIND_COUNT) +
                  (from.range ? s->ranges[from.range].size : 0);
        break;
    case DO_ALLOCATE:
        *p = allocate(s, size);
        break;
    case DO_FREE:
        release(s, to);
        break;
    case DO_PROTECT:
        if (block_of(s, to))
            block_of(s, to)->read_only = true;
        break;
    case DO_ASSUME:
        stop(s, x < y ? FINISHED : LEFT_OUT);
        break;
    case DO_ASSERT:
        hazard_if(s, x >= y, FAULT_ASSERTION);
        break;
    default:
        program_decide(s->code, &s->out.at, i->code == DO_ENUMERATE ? x : x < y);
        return;
    }
    s->out.at.pc += s->out.end == FINISHED;
}

static void take_input(state *s, uint32_t input)
{
    input_shape shape = s->code->shape;
    uint8_t first = (uint8_t)input, last = input & ONE_BYTE_ONLY ? first : (uint8_t)(input >> 8);
    uint64_t size = shape == LARGE ? LARGE_INPUT : input & ONE_BYTE_ONLY ? 1 : 2;
    uint64_t *r = s->out.registers;
    r[0] = first;
    r[1] = last;
    r[2] = (uint64_t)first << 8 | last;
    r[3] = first ^ last;
    if (shape < BYTES)
        return;
    s->pointers[0] = allocate(s, size);
    uint8_t *bytes = s->blocks[0].bytes + (shape == LARGE ? WINDOW - 2 : 0);
    bytes[0] = first;
    bytes[1] = last;
    s->pointers[0].address += shape == LARGE ? LARGE_INPUT - 8 : 0;
}

outcome run_concretely(const program *code, uint32_t input)
{
    state s;
    s.code = code;
    s.out = (outcome){.at.fuel = LOOP_FUEL};
    memset(s.pointers, 0, sizeof s.pointers);
    s.block_count = 0;
    s.range_count = 1;
    take_input(&s, input);
    while (s.out.end == FINISHED && s.out.at.pc < code->length) {
        if (s.block_count == OBJECT_ROOM || s.range_count == RANGE_ROOM)
            stop(&s, BEYOND_THE_ORACLE);
        else
            execute(&s, &code->code[s.out.at.pc]);
    }
    return s.out;
}
