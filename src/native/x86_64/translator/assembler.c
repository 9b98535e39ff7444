#include "native/x86_64/translator/assembler.h"

#include <Zydis/Zydis.h>
#include <string.h>

#include "support/hash.h"

/* A number that gets no shorter encoding than any other that needs as much room. */
static int64_t example_amount(const argument *x)
{
    unsigned bytes = x->amount_bytes;
    if (x->kind == OPERAND_IMMEDIATE && x->bytes < bytes)
        bytes = x->bytes;
    return bytes ? (int64_t)low_mask(8 * bytes - 1) : 0;
}

static uint64_t shape_of(const argument *x)
{
    return (uint64_t)x->amount_bytes << 40 | (uint64_t)x->scale << 32 | (uint64_t)x->index << 24 |
           (uint64_t)x->number << 16 | (uint64_t)x->bytes << 8 | x->kind;
}

static ZydisRegister register_name(const argument *x)
{
    enum { HIGH_BYTES = 4 }; /* which Zydis lists between bl and spl */
    if (x->kind == OPERAND_VECTOR)
        return (x->bytes == 32 ? ZYDIS_REGISTER_YMM0 : ZYDIS_REGISTER_XMM0) + x->number;
    if (x->bytes == 1)
        return ZYDIS_REGISTER_AL + x->number + (x->number >= RSP ? HIGH_BYTES : 0);
    return x->number + (x->bytes == 2   ? ZYDIS_REGISTER_AX
                        : x->bytes == 4 ? ZYDIS_REGISTER_EAX
                                        : ZYDIS_REGISTER_RAX);
}

static ZydisEncoderOperand describe(const argument *x)
{
    if (x->kind == OPERAND_IMMEDIATE)
        return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE,
                                     .imm.s = example_amount(x)};
    if (x->kind != OPERAND_MEMORY)
        return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_REGISTER,
                                     .reg.value = register_name(x)};
    return (ZydisEncoderOperand){
        .type = ZYDIS_OPERAND_TYPE_MEMORY,
        .mem = {.base = ZYDIS_REGISTER_RAX + x->number,
                .index = x->scale ? ZYDIS_REGISTER_RAX + x->index : ZYDIS_REGISTER_NONE,
                .scale = x->scale,
                .displacement = example_amount(x),
                .size = x->bytes}};
}

/* The decoder says where the numbers have gone. */
static __attribute__((noinline)) encoded_form encode(ZydisMnemonic mnemonic, const argument *all)
{
    ZydisEncoderRequest request = {.machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
                                   .allowed_encodings = ZYDIS_ENCODABLE_ENCODING_LEGACY |
                                                        ZYDIS_ENCODABLE_ENCODING_VEX,
                                   .mnemonic = mnemonic};
    for (; request.operand_count < MOST_OPERANDS && all[request.operand_count].kind;
         request.operand_count++)
        request.operands[request.operand_count] = describe(&all[request.operand_count]);
    encoded_form form = {.length = 0};
    ZyanUSize length = sizeof form.bytes;
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, form.bytes, &length)) ||
        ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, form.bytes, length, &decoded)))
        return form;
    form.length = (uint8_t)length;
    for (unsigned k = 0; k < request.operand_count; k++) {
        if (all[k].kind == OPERAND_MEMORY) {
            form.amount_at[k] = decoded.raw.disp.offset;
        } else if (all[k].kind == OPERAND_IMMEDIATE) {
            form.amount_at[k] = decoded.raw.imm[0].offset;
        }
    }
    return form;
}

/* A form may be in either of two neighbouring places, of which the first has the newer. */
static const encoded_form *form_of(assembler *a, ZydisMnemonic mnemonic, const argument *all)
{
    const uint64_t shape[MOST_OPERANDS] = {shape_of(&all[0]) | (uint64_t)mnemonic << 48,
                                           shape_of(&all[1]), shape_of(&all[2]), shape_of(&all[3])};
    uint64_t hash = hash_word(shape[0] + (shape[1] + 3 * shape[2] + 5 * shape[3]) * GOLDEN_RATIO);
    encoded_form *pair = &a->forms[hash % (KEPT_FORMS / 2) * 2];
    if (memcmp(pair[0].shape, shape, sizeof shape) == 0)
        return &pair[0];
    if (memcmp(pair[1].shape, shape, sizeof shape) == 0)
        return &pair[1];
    pair[1] = pair[0];
    pair[0] = encode(mnemonic, all);
    memcpy(pair[0].shape, shape, sizeof shape);
    return &pair[0];
}

bool can_assemble(assembler *a, ZydisMnemonic mnemonic, const argument *arguments)
{
    return form_of(a, mnemonic, arguments)->length > 0;
}

/* Each number is written as a whole word. What follows it in the instruction is the next one, and
 * the rest is written over by the next instruction. */
void assemble(assembler *a, ZydisMnemonic mnemonic, const argument *arguments)
{
    const encoded_form *form = form_of(a, mnemonic, arguments);
    a->failed |= !form->length;
    memcpy(a->at, form->bytes, sizeof form->bytes);
    for (unsigned k = 0; k < MOST_OPERANDS; k++)
        if (form->amount_at[k])
            memcpy(a->at + form->amount_at[k], &arguments[k].amount, sizeof arguments[k].amount);
    a->at += form->length;
}

void redirect_jump(uint8_t *end, const void *destination)
{
    int32_t distance = (int32_t)((uintptr_t)destination - (uintptr_t)end);
    memcpy(end - sizeof distance, &distance, sizeof distance);
}

uint8_t *assemble_jump(assembler *a, ZydisMnemonic mnemonic, const void *destination)
{
    assemble(a, mnemonic, ARGUMENTS(immediate(INT32_MAX, 4)));
    if (!a->failed)
        redirect_jump(a->at, destination);
    return a->at;
}

void assemble_call(assembler *a, uintptr_t function)
{
    int64_t distance = (int64_t)(function - (uintptr_t)a->at - JUMP_BYTES);
    if (distance == (int32_t)distance) {
        assemble_jump(a, ZYDIS_MNEMONIC_CALL, (const void *)function);
        return;
    }
    assemble(a, ZYDIS_MNEMONIC_MOV, ARGUMENTS(host_word(RAX), immediate(function, 8)));
    assemble(a, ZYDIS_MNEMONIC_CALL, ARGUMENTS(host_word(RAX)));
}
