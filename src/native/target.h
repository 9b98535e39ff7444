/* All that the engine asks of a processor and its ABI. One folder, such as x86_64/, defines these
 * functions and those of varargs.h, and is chosen when the library is built.
 *
 * What must be known at compile time is in two headers of that folder. TARGET_NUMBERS has the ABI's
 * constants, and TARGET_HEADER adds the types `cpu` and `instruction`. Of a `cpu` the engine uses
 * only `pc` and `registers`, which it indexes by an operand or by a role such as STACK_POINTER. */
#ifndef NATIVE_TARGET_H
#define NATIVE_TARGET_H

#include "native/machine.h"

typedef struct cpu cpu;

/* ---- Registers. They are plain data, so that a snapshot is an assignment. ---- */

/* Zeros, with the floating-point modes of the host's calling thread. */
void cpu_init(cpu *c);

/* Gives each register that a function may find anything in, but the stack pointer, a new value. */
void cpu_fill(machine *m, value (*new_word)(machine *m));

void cpu_mark(const cpu *c, term_pool *pool);

typedef enum {
    STATES_EQUAL,
    STATES_JOINABLE, /* they differ only in what a conditional value, or a safe bound, can hold */
    STATES_APART,
} state_relation;

state_relation cpu_compare(const cpu *a, const cpu *b);

/* Gives `into` the values of `other` for the inputs that meet the condition. */
void cpu_join(term_pool *pool, cpu *into, const cpu *other, value condition);

/* The registers that hold data, as CPU_WORDS words of 64 bits. The integer registers come first,
 * and the last word has a byte for each flag. */
value cpu_word(term_pool *pool, cpu *c, unsigned index);
void cpu_set_word(term_pool *pool, cpu *c, unsigned index, value word);
void cpu_copy_words(cpu *to, const cpu *from);

/* Whether it rounds and flushes as the host's calling thread does, and whether an exception may
 * trap. */
bool cpu_has_host_float_mode(const cpu *c);
bool cpu_has_float_traps(const cpu *c);
bool cpu_flushes_floats(const cpu *c); /* takes subnormal operands or results as zero */
uint8_t cpu_float_rounding(const cpu *c, unsigned width); /* a float_rounding, for that format */

/* Notes the exceptions that a library function raises, of FLOAT_FLAG_BITS bits. None traps. */
void cpu_raise_float_flags(machine *m, value flags);

/* Those modes of the host, as a number to compare. */
uint64_t host_float_mode(void);

/* Zeroes the integer registers that a call need not preserve. */
void cpu_clear_scratch(cpu *c);

/* ---- Calls ---- */

/* Puts integer arguments where a function expects them, and aligns the stack for the call. */
void abi_pass_arguments(machine *m, const value *arguments, size_t count);

/* A float goes where the first ABI_FLOAT_ARGUMENTS do, and comes back, in the low bits of a word.
 */
void abi_pass_float(machine *m, unsigned index, value word);
value abi_float_result(machine *m);

/* The registers that hold the first integer arguments. */
size_t abi_argument_registers(const uint8_t **numbers);

/* These are for a function that has just been entered. A float is in the low half of `bits`. */
value abi_argument(machine *m, unsigned index);
void abi_set_float_result(machine *m, value bits);
void abi_set_long_double_result(machine *m, value significand, value exponent);

/* After abi_pass_arguments(), for the `index`th float. False if no register is left for it. */
bool abi_pass_float_argument(machine *m, unsigned index, value bits);

/* Gives a new value to each register in which a small structure, or a float, may be returned. A
 * larger one is written where the first argument points, which is then the result. */
void abi_fill_result(machine *m, value (*new_word)(machine *m));

/* setjmp(), and longjmp(), which makes it return `result`. */
void abi_fill_jump_buffer(machine *m, value buffer);
_Noreturn void abi_long_jump(machine *m, value buffer, value result);

/* The integer register that has a number of DWARF's, below DWARF_REGISTER_COUNT. */
uint8_t abi_register_of_dwarf(unsigned number);

/* That of the calling thread of the host. */
uint64_t abi_thread_pointer(void);

/* Whether the address is where the C library keeps its own thread-local variables. */
bool abi_is_beside_thread_pointer(uint64_t thread_pointer, uint64_t address);

/* ---- Instructions ---- */

/* Never fails: bytes that are no instruction, or too few, give one that says so when it runs. */
void instruction_decode(instruction *out, const uint8_t *bytes, size_t size, uint64_t address);

/* ---- Compilers' idioms. A target that recognises none only gets looser bounds. ---- */

bool instruction_is_padding(const instruction *i);
bool instruction_is_call(const instruction *i);
bool instruction_is_direct_call(const instruction *i); /* of its immediate */
bool instruction_has_memory_operand(const instruction *i);
bool instruction_only_takes_address(const instruction *i); /* of that operand */

typedef enum { NO_SLOT_TRANSFER, CALL_THROUGH_SLOT, JUMP_THROUGH_SLOT } slot_transfer;

/* Whether it goes to the address that is stored at its pc-relative operand, as in a PLT. */
slot_transfer instruction_slot_transfer(const instruction *i);

/* Whether the DIRECT_CALL_BYTES that start with this byte are a call of a fixed address. */
bool starts_direct_call(uint8_t first_byte);

typedef enum {
    STACK_STEP_PLAIN,     /* none, or by an amount that the compiler knew */
    STACK_STEP_COMPUTED,  /* as for a variable-length array */
    STACK_STEP_RESTORING, /* to a fixed distance from another register */
    STACK_STEP_PROBE,     /* by one page, as under -fstack-clash-protection */
} stack_step;

stack_step instruction_stack_step(const instruction *i);

/* Where unoptimised code rounds the size of a block on the stack up to the stack's alignment: the
 * register that holds the size plus STACK_ALIGNMENT - 1 before `i` runs. Else NO_REGISTER. */
uint8_t instruction_rounds_size(const instruction *i);

/* How much of that size the compiler has added as room to align the block, by the instruction that
 * moves the stack pointer and the two after it. False unless the block starts at the stack pointer,
 * rounded up to `alignment`. */
bool find_block_slack(const instruction *steps, uint64_t *slack, uint64_t *alignment);

/* Whether it may be the push with which a prologue starts its frame anew, once it has realigned the
 * stack. The base of its operand then holds the canonical frame address. */
bool instruction_copies_return_address(const instruction *i);

/* The register that its first operand is. */
uint8_t instruction_destination(const instruction *i);

bool instruction_loads_immediate(const instruction *i); /* into a register */
bool instruction_loads_word(const instruction *i);      /* from memory, into a register */
/* Whether it moves a pointer in a register by a constant, and by how much. */
bool instruction_moves_pointer(const instruction *i, uint64_t *distance);
/* Whether it copies the stack pointer to a register, or aligns one. */
bool instruction_may_make_base(const instruction *i);
bool instruction_adds_to(const instruction *i, uint8_t number);

/* The register that it adds to another, or NO_REGISTER. */
uint8_t instruction_added_register(const instruction *i);

/* Whether `jump` is taken exactly while the two registers that `test` compares differ. */
bool jumps_while_unequal(const instruction *test, const instruction *jump);
void compared_registers(const instruction *test, uint8_t pair[2]);

#endif
