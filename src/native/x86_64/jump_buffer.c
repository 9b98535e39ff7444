/* glibc's jmp_buf. The registers are stored as they are, with their tags, where glibc would
 * scramble some; no path can change the signal mask, so none is kept. */
#include "native/x86_64/formulas.h"
#include "native/x86_64/target.h"

static const register_number preserved[] = {RBX, RBP, R12, R13, R14, R15};

/* The seal lies in padding, and tells these buffers from the host's. */
enum { STACK_OFFSET = 48, RESUME_OFFSET = 56, SEAL_OFFSET = 68, SEAL = 0x5e7c0de5 };

void abi_fill_jump_buffer(machine *m, value buffer)
{
    const value *registers = cpu_of(m)->registers;
    machine_check_access(m, buffer, constant(SEAL_OFFSET + 4), USE_WRITE);
    for (size_t i = 0; i < COUNT_OF(preserved); i++)
        machine_store(m, offset_address(m, buffer, i * WORD_BYTES), WORD_BYTES,
                      registers[preserved[i]]);
    machine_store(m, offset_address(m, buffer, STACK_OFFSET), WORD_BYTES,
                  offset_address(m, registers[RSP], RETURN_ADDRESS_BYTES));
    machine_store(m, offset_address(m, buffer, RESUME_OFFSET), WORD_BYTES, abi_return_address(m));
    machine_store(m, offset_address(m, buffer, SEAL_OFFSET), 4, constant(SEAL));
}

void abi_long_jump(machine *m, value buffer, value result)
{
    value *registers = cpu_of(m)->registers;
    value seal = machine_load(m, offset_address(m, buffer, SEAL_OFFSET), 4);
    if (machine_may(m, value_not(m->pool, 1, combine(m->pool, OP_EQ, 32, seal, constant(SEAL)))))
        machine_give_up(m, "longjmp uses a buffer that no setjmp of this run has filled");
    value stack = machine_load(m, offset_address(m, buffer, STACK_OFFSET), WORD_BYTES);
    value resume = machine_load(m, offset_address(m, buffer, RESUME_OFFSET), WORD_BYTES);
    machine_check(m, FAULT_INVALID_POINTER, combine(m->pool, OP_ULT, 64, stack, registers[RSP]),
                  "longjmp to a function that has returned");
    if (!is_constant(stack))
        stack = constant(machine_enumerate(m, stack));
    for (size_t i = 0; i < COUNT_OF(preserved); i++)
        registers[preserved[i]] =
            machine_load(m, offset_address(m, buffer, i * WORD_BYTES), WORD_BYTES);
    registers[RSP] = stack;
    registers[RAX] = result;
    machine_unwind_to(m, resume);
}
