/* The registers and instructions of x86-64, and what the engine inlines of its ABI. */
#ifndef NATIVE_X86_64_TARGET_H
#define NATIVE_X86_64_TARGET_H

#include "native/layout.h"
#include "native/x86_64/instruction.h"
#include "native/x86_64/numbers.h"

enum { STACK_POINTER = RSP, FRAME_POINTER = RBP, RESULT_REGISTER = RAX };
enum { SECOND_RESULT_REGISTER = RDX, LARGEST_RESULT_IN_REGISTERS = 16 };

enum { CPU_FLAGS_WORD = REGISTER_COUNT * (1 + YMM_WORDS) + 2 * X87_REGISTER_COUNT + 2, CPU_WORDS };

/* The part of a call that leaves the return address for the function. */
static inline void abi_pass_return_address(machine *m, uint64_t address)
{
    value top = constant(cpu_of(m)->registers[RSP].bits - RETURN_ADDRESS_BYTES);
    machine_store(m, top, RETURN_ADDRESS_BYTES, constant(address));
    cpu_of(m)->registers[RSP] = top;
}

/* Where a return from here would go. */
static inline value abi_return_address(machine *m)
{
    return machine_load(m, constant(cpu_of(m)->registers[RSP].bits), RETURN_ADDRESS_BYTES);
}

#endif
