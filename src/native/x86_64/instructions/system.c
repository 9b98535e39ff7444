/* Instructions that concern the processor itself, or the world outside the program. */
#include "native/x86_64/flags.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

enum {
    RFLAGS_ALWAYS_SET = 0x202,
    RFLAGS_DIRECTION = 0x400,
    RFLAGS_MODES = 0x244100, /* trap, nested task, alignment check and identification */
};

static void do_nothing(machine *m, const instruction *self)
{
    (void)m;
    (void)self;
}

enum { TRAP_UNDEFINED, TRAP_BREAKPOINT, TRAP_HALT };

static void trap(machine *m, const instruction *self)
{
    static const char *const messages[] = {
        [TRAP_UNDEFINED] = "reached a trap instruction",
        [TRAP_BREAKPOINT] = "reached a breakpoint instruction",
        [TRAP_HALT] = "reached a halt instruction",
    };
    machine_fault(m, FAULT_TRAP, messages[self->variant]);
}

static void call_kernel(machine *m, const instruction *self)
{
    (void)self;
    value *r = cpu_of(m)->registers;
    r[RAX] = machine_system_call(m, read_register(m, RAX, 32),
                                 (value[]){r[RDI], r[RSI], r[RDX], r[R10], r[R8], r[R9]});
    r[RCX] = constant(cpu_of(m)->pc);
    r[R11] = constant(RFLAGS_ALWAYS_SET);
}

static void enter_kernel(machine *m, const instruction *self)
{
    machine_give_up(m, "the code makes a system call with '%s', which is not performed",
                    ZydisMnemonicGetString((ZydisMnemonic)self->mnemonic));
}

static void set_carry(machine *m, const instruction *self)
{
    flag_set(m, FLAG_CARRY, constant(self->variant));
}

static void invert_carry(machine *m, const instruction *self)
{
    (void)self;
    flag_set(m, FLAG_CARRY, value_not(m->pool, 1, carry_flag(m)));
}

static void set_direction(machine *m, const instruction *self)
{
    cpu_of(m)->backwards = self->variant;
}

static value read_rflags(machine *m)
{
    uint64_t others = RFLAGS_ALWAYS_SET | (cpu_of(m)->backwards ? RFLAGS_DIRECTION : 0);
    return combine(m->pool, OP_OR, 64, flags_pack(m), constant(others));
}

static void push_flags(machine *m, const instruction *self)
{
    (void)self;
    push_value(m, 64, read_rflags(m));
}

static void pop_flags(machine *m, const instruction *self)
{
    (void)self;
    value packed = untagged(machine_load(m, cpu_of(m)->registers[RSP], 8));
    uint64_t modes = machine_pin(
        m, combine(m->pool, OP_AND, 64, packed, constant(RFLAGS_DIRECTION | RFLAGS_MODES)),
        "popf took the processor's modes from a symbolic value");
    if (modes & RFLAGS_MODES)
        machine_give_up(m, "popf turns on a processor mode that is not supported");
    cpu_of(m)->backwards = modes & RFLAGS_DIRECTION;
    flags_unpack(m, packed, FLAG_COUNT);
    cpu_of(m)->registers[RSP] = offset_address(m, cpu_of(m)->registers[RSP], 8);
}

static void flags_to_accumulator(machine *m, const instruction *self)
{
    (void)self;
    write_located(m, locate_register(OPERAND_HIGH_BYTE, RAX, 8),
                  value_extract(m->pool, read_rflags(m), 0, 8));
}

static void flags_from_accumulator(machine *m, const instruction *self)
{
    (void)self;
    flags_unpack(m, read_located(m, locate_register(OPERAND_HIGH_BYTE, RAX, 8)), FLAG_OVERFLOW);
}

static void write_pair(machine *m, value x)
{
    write_register(m, RAX, 32, value_extract(m->pool, x, 0, 32));
    write_register(m, RDX, 32, value_extract(m->pool, x, 32, 32));
}

static void read_time_stamp(machine *m, const instruction *self)
{
    value time = machine_outside_value(m, "rdtsc", SX_U64);
    if (self->mnemonic == ZYDIS_MNEMONIC_RDTSCP)
        write_register(m, RCX, 32, machine_outside_value(m, "processor", SX_U32));
    write_pair(m, time);
}

static void read_random(machine *m, const instruction *self)
{
    sx_type type = self->width == 64 ? SX_U64 : self->width == 32 ? SX_U32 : SX_U16;
    path_note_assumption(m->path, "the processor's random number generator never fails");
    write_operand(m, self, 0, machine_outside_value(m, "rdrand", type));
    flags_clear(m);
    flag_set(m, FLAG_CARRY, constant(1));
}

const instruction_rule system_instructions[] = {
    RULE(NOP, do_nothing), /* also endbr64, as the decoder is set up */
    RULE(PAUSE, do_nothing),
    RULE(LFENCE, do_nothing),
    RULE(MFENCE, do_nothing),
    RULE(SFENCE, do_nothing),
    RULE(PREFETCH, do_nothing),
    RULE(PREFETCHNTA, do_nothing),
    RULE(PREFETCHT0, do_nothing),
    RULE(PREFETCHT1, do_nothing),
    RULE(PREFETCHT2, do_nothing),
    RULE(PREFETCHW, do_nothing),
    RULE(FWAIT, do_nothing),
    RULE(FNOP, do_nothing),
    RULE(UD0, trap, TRAP_UNDEFINED, .traits = RULE_ENDS_BLOCK),
    RULE(UD1, trap, TRAP_UNDEFINED, .traits = RULE_ENDS_BLOCK),
    RULE(UD2, trap, TRAP_UNDEFINED, .traits = RULE_ENDS_BLOCK),
    RULE(INT3, trap, TRAP_BREAKPOINT, .traits = RULE_ENDS_BLOCK),
    RULE(HLT, trap, TRAP_HALT, .traits = RULE_ENDS_BLOCK),
    RULE(SYSCALL, call_kernel, .traits = RULE_ENDS_BLOCK),
    RULE(SYSENTER, enter_kernel, .traits = RULE_ENDS_BLOCK),
    RULE(INT, enter_kernel, .traits = RULE_ENDS_BLOCK),
    RULE(CLC, set_carry, 0),
    RULE(STC, set_carry, 1),
    RULE(CMC, invert_carry),
    RULE(CLD, set_direction, false),
    RULE(STD, set_direction, true),
    RULE(PUSHFQ, push_flags),
    RULE(POPFQ, pop_flags),
    RULE(LAHF, flags_to_accumulator),
    RULE(SAHF, flags_from_accumulator),
    RULE(RDTSC, read_time_stamp),
    RULE(RDTSCP, read_time_stamp),
    RULE(RDRAND, read_random),
    RULE(RDSEED, read_random),
    END_OF_RULES,
};
