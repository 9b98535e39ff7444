/* Moves of whole vectors and of single lanes. Floating-point ones are only bits here. */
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
    xmm x = read_xmm_as(m, self, 1, self->variant);
    if (is_xmm(self, 0)) {
        write_xmm(m, self, x);
        return;
    }
    value address = machine_address(m, &self->memory, true);
    if (self->variant == ALIGNED)
        check_aligned(m, address);
    machine_store_vector(m, address, x.halves, XMM_WORDS);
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
    write_lane(m, self, self->immediate >> 4 & 3, read_lane(m, self, self->immediate >> 6 & 3));
    for (unsigned i = 0; i < 4; i++)
        if (self->immediate >> i & 1)
            write_lane(m, self, i, constant(0));
}

static value gather_signs(machine *m, const instruction *self)
{
    xmm x = read_xmm(m, self, 1);
    value signs = bit_at(m->pool, x.halves[0], self->lane - 1);
    for (unsigned i = 1; i < XMM_BITS / self->lane; i++)
        signs =
            value_concat(m->pool, lane_get(m->pool, &x, 1, (i + 1) * self->lane - 1), 1, signs, i);
    return signs;
}

static void move_signs(machine *m, const instruction *self)
{
    cpu_of(m)->registers[self->operands[0].number] = value_zext(m->pool, gather_signs(m, self), 64);
}

static void store_masked(machine *m, const instruction *self)
{
    uint64_t mask = machine_pin(m, gather_signs(m, self), "maskmovdqu was given a symbolic mask");
    xmm x = read_xmm(m, self, 0);
    for (unsigned i = 0; i < MOST_LANES; i++)
        if (mask >> i & 1)
            machine_store(m, offset_address(m, cpu_of(m)->registers[RDI], i), 1,
                          lane_get(m->pool, &x, 8, i));
}

const instruction_rule vector_move_instructions[] = {
    RULE(MOVAPS, move_whole, ALIGNED),
    RULE(MOVAPD, move_whole, ALIGNED),
    RULE(MOVDQA, move_whole, ALIGNED),
    RULE(MOVNTPS, move_whole, ALIGNED),
    RULE(MOVNTPD, move_whole, ALIGNED),
    RULE(MOVNTDQ, move_whole, ALIGNED),
    RULE(MOVNTDQA, move_whole, ALIGNED),
    RULE(MOVUPS, move_whole, UNALIGNED),
    RULE(MOVUPD, move_whole, UNALIGNED),
    RULE(MOVDQU, move_whole, UNALIGNED),
    RULE(LDDQU, move_whole, UNALIGNED),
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
    RULE(PMOVMSKB, move_signs, .lane = 8),
    RULE(MOVMSKPS, move_signs, .lane = 32),
    RULE(MOVMSKPD, move_signs, .lane = 64),
    RULE(MASKMOVDQU, store_masked, .lane = 8, .traits = RULE_FIXED_REGISTERS),
    END_OF_RULES,
};
