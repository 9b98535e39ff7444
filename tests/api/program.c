#include "api/program.h"

#include "support/hash.h"
#include "support/vector.h"

static unsigned below(uint64_t *random, unsigned count)
{
    return (unsigned)(random_next(random) % count);
}

static operand constant(uint64_t value) { return (operand){.plus = value}; }

static operand bits_of_register(uint64_t *random, unsigned most_bits)
{
    operand made = {.source = below(random, REGISTERS), .scale = 1};
    made.shift = below(random, 3) * 2;
    made.mask = (UINT64_C(1) << below(random, most_bits + 1)) - 1;
    return made;
}

/* Mostly small enough to stay inside an object, so that paths get far. */
static operand small_number(uint64_t *random)
{
    operand made = bits_of_register(random, below(random, 5) ? 2 : 4);
    made.scale += below(random, 6) == 0;
    made.plus = below(random, 12) ? below(random, 3) : UINT64_MAX;
    return made;
}

static operand any_number(uint64_t *random)
{
    static const uint64_t edges[] = {0, 0, 0, 1, 3, 0x7f, 0x80, 0x7ff0, 0x7fffff80, UINT64_MAX};
    operand made = bits_of_register(random, 10);
    made.plus = edges[below(random, COUNT_OF(edges))];
    return made;
}

static sx_type any_type(uint64_t *random)
{
    return (sx_type)(SX_U8 + below(random, below(random, 2) ? 4 : SX_I64_BE - SX_U8 + 1));
}

enum { TABLE = POINTERS - 1, TABLE_SLOTS = 4 };

static operand table_slot(uint64_t *random)
{
    operand made = bits_of_register(random, 2);
    made.scale = below(random, 8) ? 8 : 4;
    return made;
}

static void choose_operands(instruction *i, uint64_t *random)
{
    switch (i->code) {
    case DO_ADD:
    case DO_XOR:
    case DO_MULTIPLY:
    case DO_COMPUTE:
    case DO_CAST:
        i->x = any_number(random);
        i->y = below(random, 2) ? any_number(random) : small_number(random);
        break;
    case DO_LOAD_POINTER:
        i->q = TABLE;
        i->y = table_slot(random);
        break;
    case DO_STORE_POINTER:
        i->p = TABLE;
        i->x = table_slot(random);
        break;
    case DO_FREE:
        i->x = below(random, 4) ? constant(0) : bits_of_register(random, 1);
        break;
    case DO_ALLOCATE:
    case DO_NARROW:
        i->size.plus = below(random, 12);
        i->size.mask &= 7;
        break;
    case DO_ASSUME:
    case DO_ASSERT:
        i->y = bits_of_register(random, 8);
        i->y.plus = below(random, 4);
        break;
    case DO_ENUMERATE:
        i->x.mask &= 3;
        break;
    case DO_SKIP:
    case DO_LOOP:
        i->x = bits_of_register(random, 6);
        i->x.mask |= 3;
        i->y = bits_of_register(random, 6);
        i->y.plus = 1 + below(random, 2);
        break;
    default:
        break;
    }
}

static instruction any_instruction(uint64_t *random)
{
    static const opcode favoured[] = {DO_LOAD, DO_LOAD, DO_STORE,   DO_STORE,       DO_COPY,
                                      DO_FILL, DO_SKIP, DO_COMPUTE, DO_LOAD_POINTER};
    instruction i = {.code = below(random, 2) ? (opcode)below(random, DO_LOOP + 1)
                                              : favoured[below(random, COUNT_OF(favoured))]};
    i.result = below(random, REGISTERS);
    i.p = below(random, 12) ? below(random, TABLE) : TABLE;
    i.q = below(random, 12) ? below(random, TABLE) : TABLE;
    i.x = small_number(random);
    i.y = small_number(random);
    i.size = small_number(random);
    i.type = any_type(random);
    i.other_type = any_type(random);
    i.op = (sx_operator)(SX_ADD + below(random, SX_SHR));
    choose_operands(&i, random);
    return i;
}

static void append(program *out, instruction i) { out->code[out->length++] = i; }

static void make_objects(program *out, uint64_t *random)
{
    for (unsigned p = out->shape >= BYTES; p < TABLE; p++) {
        operand size = bits_of_register(random, 3);
        size.plus = 4 + below(random, 16);
        append(out, (instruction){.code = DO_ALLOCATE, .p = p, .size = size});
    }
    append(out, (instruction){.code = DO_ALLOCATE, .p = TABLE, .size = constant(WINDOW)});
    for (uint64_t slot = below(random, 2); slot < TABLE_SLOTS; slot++) {
        instruction store = {.code = DO_STORE_POINTER, .p = TABLE, .x = constant(8 * slot)};
        store.q = below(random, TABLE);
        append(out, store);
    }
}

enum { SAMPLES = 64 };

static unsigned survivors(const program *code)
{
    unsigned count = 0;
    for (uint64_t i = 0; i < SAMPLES; i++)
        count += run_concretely(code, (uint16_t)hash_word(i)).end == FINISHED;
    return count;
}

void program_generate(program *out, uint64_t seed)
{
    uint64_t *random = &(uint64_t){hash_word(seed)};
    *out = (program){.shape = (input_shape)(seed % SHAPE_COUNT)};
    for (int kind = 0; kind < FAULT_LEAK; kind++)
        out->checked[kind] = kind >= FAULT_SIGNED_OVERFLOW
                                 ? below(random, 2)
                                 : kind <= FAULT_MISMATCH || below(random, 12);
    make_objects(out, random);
    unsigned first = out->length, length = first + 12 + below(random, 18);
    while (out->length < length) {
        instruction i = any_instruction(random);
        unsigned distance = 1 + below(random, 4), pc = out->length;
        if (i.code == DO_SKIP)
            i.target = pc + 1 + distance < length ? pc + 1 + distance : length;
        else
            i.target = pc >= first + distance ? pc - distance : first;
        unsigned before = survivors(out);
        append(out, i);
        /* Most instructions that stop many inputs are taken back, or few paths would get far. */
        if (4 * survivors(out) < 3 * before && below(random, 8))
            out->length--;
    }
}

void program_decide(const program *code, position *at, uint64_t answer)
{
    const instruction *i = &code->code[at->pc++];
    at->route = hash_join(at->route, answer);
    if (answer && i->code == DO_SKIP) {
        at->pc = i->target;
    } else if (answer && i->code == DO_LOOP && at->fuel) {
        at->pc = i->target;
        at->fuel--;
    }
}
