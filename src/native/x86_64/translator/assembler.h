/* Writes instructions for the host. Zydis encodes each form once, and later uses of the form only
 * fill in their numbers, since encoding takes longer than running an instruction many times. */
#ifndef NATIVE_X86_64_TRANSLATOR_ASSEMBLER_H
#define NATIVE_X86_64_TRANSLATOR_ASSEMBLER_H

#include <Zydis/Mnemonic.h>

#include "native/x86_64/instruction.h"
#include "support/map.h"
#include "support/vector.h"

/* An operand of the host's instruction: OPERAND_REGISTER, _VECTOR, _MEMORY or _IMMEDIATE. */
typedef struct {
    uint8_t kind, bytes;
    uint8_t number;       /* of the register, or of an address's base */
    uint8_t index, scale; /* of an address, if the scale is not 0 */
    int64_t amount;       /* the displacement, or the immediate */
} argument;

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
    return (argument){
        .kind = OPERAND_MEMORY, .bytes = bytes, .number = base, .amount = displacement};
}

/* The low `bytes` of the number count, and are extended by their sign. */
static inline argument immediate(uint64_t number, unsigned bytes)
{
    return (argument){.kind = OPERAND_IMMEDIATE,
                      .bytes = bytes,
                      .amount = (int64_t)sign_extend(number & low_mask(8 * bytes), 8 * bytes)};
}

typedef struct {
    uint8_t bytes[16];
    uint8_t length; /* 0 if there is no such form */
    uint8_t displacement_at, displacement_bytes, immediate_at, immediate_bytes;
} encoded_form;

typedef struct {
    heap *heap;
    uint8_t *at; /* its user leaves room */
    bool failed;
    map by_shape; /* to an index in `forms` */
    VECTOR(encoded_form) forms;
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

void assembler_free(assembler *a);

#endif
