/* Loads and stores of the lanes that a mask selects. Each lane is an access of its own, which only
 * the inputs that select it make. A store may fork after some lanes: its child writes them again,
 * to the same effect. */
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

enum { MOST_MASKED_LANES = YMM_BITS / 32 };

/* Lanes that follow each other are in one variable: that of the first which may be selected. */
static void find_addresses(machine *m, const instruction *self, value start, const ymm *mask,
                           value *addresses)
{
    unsigned width = self->lane;
    bool bound = false;
    for (unsigned i = 0; i < vector_bits(self) / width; i++) {
        addresses[i] = i ? offset_address(m, addresses[i - 1], width / 8) : start;
        if (!bound && machine_may(m, lane_sign(m->pool, mask->words, width, i))) {
            addresses[i] = machine_bind_pointer(m, addresses[i]);
            bound = true;
        }
    }
}

static value load_lane(machine *m, value selected, value address, unsigned width, value otherwise)
{
    value loaded = machine_load_if(m, selected, address, width / 8);
    return value_ite(m->pool, width, selected, width == 64 ? loaded : untagged(loaded), otherwise);
}

static void store_lanes(machine *m, const instruction *self, value start, ymm mask, ymm source)
{
    unsigned width = self->lane;
    value addresses[MOST_LANES];
    find_addresses(m, self, start, &mask, addresses);
    for (unsigned i = 0; i < vector_bits(self) / width; i++)
        machine_store_if(m, lane_sign(m->pool, mask.words, width, i), addresses[i], width / 8,
                         lane_of_words(m->pool, source.words, width, i));
}

static void move_masked(machine *m, const instruction *self)
{
    value start = machine_address(m, &self->memory, false), lanes[MOST_MASKED_LANES];
    if (self->operands[0].kind == OPERAND_MEMORY) {
        store_lanes(m, self, start, read_ymm(m, self, 1), read_ymm(m, self, 2));
        return;
    }
    unsigned width = self->lane;
    ymm mask = read_ymm(m, self, 0);
    value addresses[MOST_MASKED_LANES];
    find_addresses(m, self, start, &mask, addresses);
    for (unsigned i = 0; i < vector_bits(self) / width; i++)
        lanes[i] = load_lane(m, lane_sign(m->pool, mask.words, width, i), addresses[i], width,
                             constant(0));
    write_lanes(m, self, width, lanes);
}

static void store_masked_bytes(machine *m, const instruction *self)
{
    store_lanes(m, self, cpu_of(m)->registers[RDI], read_ymm(m, self, 1), read_ymm(m, self, 0));
}

/* The variant is the width of an index. With no base, each index is a pointer, and has the tag. */
static void gather(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    unsigned width = self->lane, index_width = self->variant;
    unsigned count = vector_bits(self) / (width > index_width ? width : index_width);
    ymm kept = read_ymm(m, self, 0), mask = read_ymm(m, self, 2);
    ymm indexes = read_ymm(m, self, GATHER_INDEXES);
    value start = machine_address(m, &self->memory, false), lanes[MOST_MASKED_LANES] = {0};
    for (unsigned i = 0; i < count; i++) {
        value offset = lane_of_words(pool, indexes.words, index_width, i);
        offset = widen(pool, AS_SIGNED, offset, index_width, 64);
        if (self->memory.scale > 1)
            offset = combine(pool, OP_SHL, 64, offset,
                             constant((unsigned)__builtin_ctz(self->memory.scale)));
        lanes[i] = load_lane(m, lane_sign(pool, mask.words, width, i),
                             combine(pool, OP_ADD, 64, start, offset), width,
                             lane_of_words(pool, kept.words, width, i));
    }
    write_lanes(m, self, width, lanes);
    for (unsigned word = 0; word < YMM_WORDS; word++)
        cpu_of(m)->vectors[self->operands[2].number][word] = constant(0);
}

#define MASKED(name, handler, index_width, width)                                                  \
    RULE(name, handler, index_width, width, RULE_WHOLE_VECTOR | RULE_FIXED_REGISTERS)

const instruction_rule vector_masked_instructions[] = {
    MASKED(MASKMOVDQU, store_masked_bytes, 0, 8), MASKED(VMASKMOVPS, move_masked, 0, 32),
    MASKED(VMASKMOVPD, move_masked, 0, 64),       MASKED(VPMASKMOVD, move_masked, 0, 32),
    MASKED(VPMASKMOVQ, move_masked, 0, 64),       MASKED(VPGATHERDD, gather, 32, 32),
    MASKED(VPGATHERDQ, gather, 32, 64),           MASKED(VPGATHERQD, gather, 64, 32),
    MASKED(VPGATHERQQ, gather, 64, 64),           MASKED(VGATHERDPS, gather, 32, 32),
    MASKED(VGATHERDPD, gather, 32, 64),           MASKED(VGATHERQPS, gather, 64, 32),
    MASKED(VGATHERQPD, gather, 64, 64),           END_OF_RULES,
};
