/* Jumps, calls and returns. */
#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

enum { UNCONDITIONALLY = 0xff };

static value read_target(machine *m, const instruction *self)
{
    return self->operands[0].kind == OPERAND_IMMEDIATE ? constant(self->immediate)
                                                       : read_operand(m, self, 0);
}

static void jump(machine *m, const instruction *self) { machine_jump(m, read_target(m, self)); }
static void call(machine *m, const instruction *self) { machine_call(m, read_target(m, self)); }

static void return_to_caller(machine *m, const instruction *self)
{
    machine_return(m, (uint16_t)self->immediate);
}

static void branch(machine *m, const instruction *self, value taken)
{
    if (machine_branch(m, taken))
        cpu_of(m)->pc = self->immediate;
}

static void jump_if(machine *m, const instruction *self)
{
    value taken = condition_holds(m, self->variant);
    if (is_constant(taken) ? taken.bits
                           : !machine_merge_sides(m, taken) && machine_takes_jump(m, taken))
        cpu_of(m)->pc = self->immediate;
}

static void jump_if_no_count(machine *m, const instruction *self)
{
    branch(m, self, is_zero(m->pool, self->lane, read_register(m, RCX, self->lane)));
}

static void loop(machine *m, const instruction *self)
{
    value count = combine(m->pool, OP_SUB, 64, cpu_of(m)->registers[RCX], constant(1));
    value taken = is_nonzero(m->pool, 64, count);
    if (self->variant != UNCONDITIONALLY)
        taken = combine(m->pool, OP_AND, 1, taken, condition_holds(m, self->variant));
    branch(m, self, taken);
    cpu_of(m)->registers[RCX] = count;
}

#define JUMP_RULE(name) RULE(J##name, jump_if, IF_##name, .traits = RULE_ENDS_BLOCK),

const instruction_rule control_instructions[] = {
    RULE(JMP, jump, .traits = RULE_ENDS_BLOCK),
    RULE(CALL, call, .traits = RULE_ENDS_BLOCK),
    RULE(RET, return_to_caller, .traits = RULE_ENDS_BLOCK),
    RULE(JRCXZ, jump_if_no_count, .lane = 64, .traits = RULE_ENDS_BLOCK),
    RULE(JECXZ, jump_if_no_count, .lane = 32, .traits = RULE_ENDS_BLOCK),
    RULE(LOOP, loop, UNCONDITIONALLY, .traits = RULE_ENDS_BLOCK | RULE_FIXED_REGISTERS),
    RULE(LOOPE, loop, IF_Z, .traits = RULE_ENDS_BLOCK | RULE_FIXED_REGISTERS),
    RULE(LOOPNE, loop, IF_NZ, .traits = RULE_ENDS_BLOCK | RULE_FIXED_REGISTERS),
    EACH_CONDITION(JUMP_RULE) END_OF_RULES,
};
