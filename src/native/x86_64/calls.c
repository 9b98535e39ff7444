/* The System V calling convention, and thread-local storage. */
#include "memory/interval.h"
#include "native/x86_64/target.h"

static const uint8_t argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};

size_t abi_argument_registers(const uint8_t **numbers)
{
    *numbers = argument_registers;
    return COUNT_OF(argument_registers);
}

void abi_pass_arguments(machine *m, const value *arguments, size_t count)
{
    value *registers = cpu_of(m)->registers;
    size_t in_registers = lesser(count, COUNT_OF(argument_registers));
    uint64_t top =
        (registers[RSP].bits - WORD_BYTES * (count - in_registers)) & -(uint64_t)STACK_ALIGNMENT;
    for (size_t i = in_registers; i < count; i++)
        machine_store(m, constant(top + WORD_BYTES * (i - in_registers)), WORD_BYTES, arguments[i]);
    for (size_t i = 0; i < in_registers; i++)
        registers[argument_registers[i]] = arguments[i];
    registers[RAX] = constant(0); /* a variadic function's count of vector arguments */
    registers[RSP] = constant(top);
}

void abi_pass_float(machine *m, unsigned index, value word) { cpu_of(m)->vectors[index][0] = word; }

value abi_float_result(machine *m) { return cpu_of(m)->vectors[0][0]; }

value abi_argument(machine *m, unsigned index)
{
    const value *registers = cpu_of(m)->registers;
    if (index < COUNT_OF(argument_registers))
        return registers[argument_registers[index]];
    uint64_t first = registers[RSP].bits + RETURN_ADDRESS_BYTES;
    uint64_t at = first + WORD_BYTES * (index - COUNT_OF(argument_registers));
    return machine_load(m, constant(at), WORD_BYTES);
}

void abi_set_float_result(machine *m, value bits)
{
    cpu_of(m)->vectors[0][0] = bits;
    cpu_of(m)->vectors[0][1] = constant(0);
}

bool abi_pass_float_argument(machine *m, unsigned index, value bits)
{
    enum { FLOAT_REGISTERS = 8 };
    if (index < FLOAT_REGISTERS)
        cpu_of(m)->vectors[index][0] = bits;
    return index < FLOAT_REGISTERS;
}

void abi_fill_result(machine *m, value (*new_word)(machine *m))
{
    cpu *c = cpu_of(m);
    value *words[] = {&c->registers[RAX], &c->registers[RDX], &c->vectors[0][0], &c->vectors[0][1],
                      &c->vectors[1][0]};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        *words[i] = new_word(m);
}

uint8_t abi_register_of_dwarf(unsigned number)
{
    static const uint8_t first[] = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP};
    return number < COUNT_OF(first) ? first[number] : (uint8_t)number;
}

void abi_set_long_double_result(machine *m, value significand, value exponent)
{
    cpu_push_x87(cpu_of(m), (x87_number){significand, exponent});
}

uint64_t abi_thread_pointer(void)
{
    uint64_t base; /* the ABI keeps it in the first word that it points to */
    __asm__ volatile("mov %%fs:0, %0" : "=r"(base));
    return base;
}

/* The blocks of the first modules lie just below it. */
bool abi_is_beside_thread_pointer(uint64_t thread_pointer, uint64_t address)
{
    enum { REACH = 4096 };
    return thread_pointer - address < REACH;
}
