/* Writes instructions for the host. Zydis encodes each form once, and later uses of the form only
 * fill in their numbers, since encoding takes longer than running an instruction many times. */
#ifndef NATIVE_X86_64_TRANSLATOR_ASSEMBLER_H
#define NATIVE_X86_64_TRANSLATOR_ASSEMBLER_H

#include <Zydis/Mnemonic.h>

#include "native/x86_64/instruction.h"

/* An operand of the host's instruction: OPERAND_REGISTER, _VECTOR, _MEMORY or _IMMEDIATE. */
typedef struct {
    uint8_t kind, bytes;
    uint8_t number;       /* of the register, or of an address's base */
    uint8_t index, scale; /* of an address, if the scale is not 0 */
    uint8_t amount_bytes; /* 0, 1, 4 or 8: how much room the next needs */
    int64_t amount;       /* the displacement, or the immediate */
} argument;

static inline uint8_t room_for(int64_t amount)
{
    return amount == (int8_t)amount ? 1 : amount == (int32_t)amount ? 4 : 8;
}

static inline argument host_register(unsigned number, unsigned bytes)
{
    return (argument){.kind = OPERAND_REGISTER, .bytes = bytes, .number = number};
}

static inline argument host_word(unsigned number) { return host_register(number, 8); }

static inline argument host_vector(unsigned number, unsigned bytes)
{
    return (argument){.kind = OPERAND_VECTOR, .bytes = bytes, .number = number};
}

static inline argument host_memory(unsigned base, int64_t displacement, unsigned bytes)
{
    return (argument){.kind = OPERAND_MEMORY,
                      .bytes = bytes,
                      .number = base,
                      .amount_bytes = displacement ? room_for(displacement) : 0,
                      .amount = displacement};
}

/* The low `bytes` of the number count, and are extended by their sign. */
static inline argument immediate(uint64_t number, unsigned bytes)
{
    int64_t amount = (int64_t)sign_extend(number & low_mask(8 * bytes), 8 * bytes);
    return (argument){.kind = OPERAND_IMMEDIATE,
                      .bytes = bytes,
                      .amount_bytes = room_for(amount),
                      .amount = amount};
}

typedef struct {
    uint64_t shape[MOST_OPERANDS]; /* all that decides the encoding */
    uint8_t bytes[16];
    uint8_t length; /* 0 if there is no such form */
    /* Where each operand's amount goes; 0 for none. */
    uint8_t amount_at[MOST_OPERANDS];
} encoded_form;

enum { KEPT_FORMS = 2048 };

typedef struct {
    uint8_t *at; /* its user leaves room */
    bool failed;
    encoded_form forms[KEPT_FORMS]; /* by a hash of the shape */
} assembler;

/* Each takes MOST_OPERANDS, of which the unused are zeros. */
void assemble(assembler *a, ZydisMnemonic mnemonic, const argument *arguments);
bool can_assemble(assembler *a, ZydisMnemonic mnemonic, const argument *arguments);

#define ARGUMENTS(...) ((const argument[MOST_OPERANDS]){__VA_ARGS__})
#define NO_ARGUMENT ((argument){0})

/* A jump, a conditional one or a call, with a displacement of 32 bits. Returns its end. */
uint8_t *assemble_jump(assembler *a, ZydisMnemonic mnemonic, const void *destination);
void redirect_jump(uint8_t *end, const void *destination);
enum { JUMP_BYTES = 5 };

/* May use rax. */
void assemble_call(assembler *a, uintptr_t function);

#endif
