/* Moves of whole vectors and of single lanes. Floating-point ones are only bits here. */
#include <string.h>

#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

static bool is_xmm(const instruction *self, unsigned index)
{
    return self->operands[index].kind == OPERAND_VECTOR;
}

static void move_whole(machine *m, const instruction *self)
{
    unsigned count = vector_bits(self) / 64;
    value(*vectors)[YMM_WORDS] = cpu_of(m)->vectors;
    ymm y;
    if (is_xmm(self, 0) && is_xmm(self, 1)) {
        memcpy(y.words, vectors[self->operands[1].number], sizeof y.words);
        write_ymm(m, self, &y);
        return;
    }
    value address = machine_address(m, &self->memory, true);
    if (self->variant == ALIGNED)
        check_aligned(m, address, count * 8);
    if (is_xmm(self, 1)) {
        machine_store_vector(m, address, vectors[self->operands[1].number], count);
        return;
    }
    machine_load_vector(m, address, y.words, count);
    write_ymm(m, self, &y);
}

/* An operand that is no vector has only one lane, whichever is asked for. */
static value read_lane(machine *m, const instruction *self, unsigned index)
{
    xmm source = read_xmm(m, self, 1);
    return lane_get(m->pool, &source, self->lane, is_xmm(self, 1) ? index : 0);
}

static void write_lane(machine *m, const instruction *self, unsigned index, value x)
{
    if (is_xmm(self, 0)) {
        xmm whole = read_xmm(m, self, 0);
        lane_set(m->pool, &whole, self->lane, index, x);
        write_xmm(m, self, whole);
    } else {
        write_operand(m, self, 0, resize(m->pool, x, self->lane, self->width));
    }
}

static void move_and_clear(machine *m, const instruction *self)
{
    value x = read_lane(m, self, 0);
    if (is_xmm(self, 0))
        write_xmm(m, self, (xmm){{resize(m->pool, x, self->lane, 64), constant(0)}});
    else
        write_lane(m, self, 0, x);
}

static void move_scalar(machine *m, const instruction *self)
{
    if (is_xmm(self, 1))
        write_lane(m, self, 0, read_lane(m, self, 0));
    else
        move_and_clear(m, self);
}

enum { FROM_HIGH = 1, TO_HIGH = 2 };

static void move_half(machine *m, const instruction *self)
{
    write_lane(m, self, self->variant & TO_HIGH ? 1 : 0,
               read_lane(m, self, self->variant & FROM_HIGH));
}

/* One side is a vector, and the immediate chooses its lane. */
static void move_chosen_lane(machine *m, const instruction *self)
{
    unsigned index = self->immediate % (XMM_BITS / self->lane);
    write_lane(m, self, index, read_lane(m, self, index));
}

static void insert_and_clear(machine *m, const instruction *self)
{
    value inserted = read_lane(m, self, self->immediate >> 6 & 3);
    xmm whole = read_xmm(m, self, 0);
    lane_set(m->pool, &whole, self->lane, self->immediate >> 4 & 3, inserted);
    for (unsigned i = 0; i < 4; i++)
        if (self->immediate >> i & 1)
            lane_set(m->pool, &whole, self->lane, i, constant(0));
    write_xmm(m, self, whole);
}

static void move_signs(machine *m, const instruction *self)
{
    ymm y = read_ymm(m, self, 1);
    value signs = lane_sign(m->pool, y.words, self->lane, 0);
    for (unsigned i = 1; i < vector_bits(self) / self->lane; i++)
        signs = value_concat(m->pool, lane_sign(m->pool, y.words, self->lane, i), 1, signs, i);
    cpu_of(m)->registers[self->operands[0].number] = value_zext(m->pool, signs, 64);
}

static void broadcast(machine *m, const instruction *self)
{
    xmm x = read_xmm(m, self, 1);
    if (self->lane < XMM_BITS) {
        value lanes[MOST_LANES];
        for (unsigned i = 0; i < MOST_LANES; i++)
            lanes[i] = i ? lanes[0] : lane_get(m->pool, &x, self->lane, 0);
        x = join_lanes(m->pool, self->lane, lanes);
    }
    write_ymm(m, self, &(ymm){.parts = {x, x}});
}

static void insert_half(machine *m, const instruction *self)
{
    ymm y = read_ymm(m, self, 0);
    y.parts[self->immediate & 1] = read_xmm(m, self, 1);
    write_ymm(m, self, &y);
}

static void extract_half(machine *m, const instruction *self)
{
    write_xmm(m, self, read_ymm(m, self, 1).parts[self->immediate & 1]);
}

/* The variant is the first word to clear. */
static void clear_registers(machine *m, const instruction *self)
{
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        for (unsigned word = self->variant; word < YMM_WORDS; word++)
            cpu_of(m)->vectors[number][word] = constant(0);
}

const instruction_rule vector_move_instructions[] = {
    WHOLE_RULE(MOVAPS, move_whole, ALIGNED),
    WHOLE_RULE(MOVAPD, move_whole, ALIGNED),
    WHOLE_RULE(MOVDQA, move_whole, ALIGNED),
    WHOLE_RULE(MOVNTPS, move_whole, ALIGNED),
    WHOLE_RULE(MOVNTPD, move_whole, ALIGNED),
    WHOLE_RULE(MOVNTDQ, move_whole, ALIGNED),
    WHOLE_RULE(MOVNTDQA, move_whole, ALIGNED),
    WHOLE_RULE(MOVUPS, move_whole, UNALIGNED),
    WHOLE_RULE(MOVUPD, move_whole, UNALIGNED),
    WHOLE_RULE(MOVDQU, move_whole, UNALIGNED),
    WHOLE_RULE(LDDQU, move_whole, UNALIGNED),
    RULE(MOVD, move_and_clear, .lane = 32),
    RULE(MOVQ, move_and_clear, .lane = 64),
    RULE(MOVSS, move_scalar, .lane = 32),
    RULE(MOVSD, move_scalar, .lane = 64),
    RULE(MOVLPS, move_half, 0, 64),
    RULE(MOVLPD, move_half, 0, 64),
    RULE(MOVHPS, move_half, FROM_HIGH | TO_HIGH, 64),
    RULE(MOVHPD, move_half, FROM_HIGH | TO_HIGH, 64),
    RULE(MOVHLPS, move_half, FROM_HIGH, 64),
    RULE(MOVLHPS, move_half, TO_HIGH, 64),
    RULE(PINSRB, move_chosen_lane, .lane = 8),
    RULE(PINSRW, move_chosen_lane, .lane = 16),
    RULE(PINSRD, move_chosen_lane, .lane = 32),
    RULE(PINSRQ, move_chosen_lane, .lane = 64),
    RULE(PEXTRB, move_chosen_lane, .lane = 8),
    RULE(PEXTRW, move_chosen_lane, .lane = 16),
    RULE(PEXTRD, move_chosen_lane, .lane = 32),
    RULE(PEXTRQ, move_chosen_lane, .lane = 64),
    RULE(EXTRACTPS, move_chosen_lane, .lane = 32),
    RULE(INSERTPS, insert_and_clear, .lane = 32),
    WHOLE_RULE(PMOVMSKB, move_signs, .lane = 8),
    WHOLE_RULE(MOVMSKPS, move_signs, .lane = 32),
    WHOLE_RULE(MOVMSKPD, move_signs, .lane = 64),
    WHOLE_RULE(VPBROADCASTB, broadcast, .lane = 8),
    WHOLE_RULE(VPBROADCASTW, broadcast, .lane = 16),
    WHOLE_RULE(VPBROADCASTD, broadcast, .lane = 32),
    WHOLE_RULE(VPBROADCASTQ, broadcast, .lane = 64),
    WHOLE_RULE(VBROADCASTSS, broadcast, .lane = 32),
    WHOLE_RULE(VBROADCASTSD, broadcast, .lane = 64),
    WHOLE_RULE(VBROADCASTF128, broadcast, .lane = 128),
    WHOLE_RULE(VBROADCASTI128, broadcast, .lane = 128),
    WHOLE_RULE(VINSERTF128, insert_half),
    WHOLE_RULE(VINSERTI128, insert_half),
    WHOLE_RULE(VEXTRACTF128, extract_half),
    WHOLE_RULE(VEXTRACTI128, extract_half),
    WHOLE_RULE(VZEROUPPER, clear_registers, XMM_WORDS),
    WHOLE_RULE(VZEROALL, clear_registers, 0),
    END_OF_RULES,
};
