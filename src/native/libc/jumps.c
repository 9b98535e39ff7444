/* setjmp and longjmp. The registers are stored as they are, with their tags, where glibc would
 * scramble some; no path can change the signal mask, so none is kept. */
#include "native/libc/call.h"
#include "native/libc/tables.h"

static const register_number preserved[] = {RBX, RBP, R12, R13, R14, R15};

/* Offsets in a jmp_buf. The seal lies in padding, and tells these buffers from the host's. */
enum { WORD = 8, STACK_OFFSET = 48, RESUME_OFFSET = 56, SEAL_OFFSET = 68, SEAL = 0x5e7c0de5 };

static void model_setjmp(machine *m)
{
    value buffer = machine_argument(m, 0), stack = m->cpu.registers[RSP];
    machine_check_access(m, buffer, constant(SEAL_OFFSET + 4), USE_WRITE);
    for (size_t i = 0; i < COUNT_OF(preserved); i++)
        machine_store(m, plus(m, buffer, i * WORD), WORD, m->cpu.registers[preserved[i]]);
    machine_store(m, plus(m, buffer, STACK_OFFSET), WORD, plus(m, stack, WORD));
    machine_store(m, plus(m, buffer, RESUME_OFFSET), WORD, machine_load(m, stack, WORD));
    machine_store(m, plus(m, buffer, SEAL_OFFSET), 4, constant(SEAL));
    return_zero(m);
}

static void model_longjmp(machine *m)
{
    value buffer = machine_argument(m, 0), result = widened(m, int_argument(m, 1));
    if (machine_may(
            m, negated(m, equals(m, 32, machine_load(m, plus(m, buffer, SEAL_OFFSET), 4), SEAL))))
        machine_give_up(m, "longjmp uses a buffer that no setjmp of this run has filled");
    value stack = machine_load(m, plus(m, buffer, STACK_OFFSET), WORD);
    value resume = machine_load(m, plus(m, buffer, RESUME_OFFSET), WORD);
    machine_check(m, FAULT_INVALID_POINTER, below(m, stack, m->cpu.registers[RSP]),
                  "longjmp to a function that has returned");
    if (!is_constant(stack))
        stack = constant(machine_enumerate(m, stack));
    for (size_t i = 0; i < COUNT_OF(preserved); i++)
        m->cpu.registers[preserved[i]] = machine_load(m, plus(m, buffer, i * WORD), WORD);
    m->cpu.registers[RSP] = stack;
    machine_set_result(m, choose(m, is_zero(m, result), constant(1), result));
    machine_unwind_to(m, resume);
}

const model_entry jump_models[] = {
    MODEL("setjmp", model_setjmp),         MODEL("_setjmp", model_setjmp),
    MODEL("__sigsetjmp", model_setjmp),    MODEL("longjmp", model_longjmp),
    MODEL("_longjmp", model_longjmp),      MODEL("siglongjmp", model_longjmp),
    MODEL("__longjmp_chk", model_longjmp), END_OF_MODELS,
};
