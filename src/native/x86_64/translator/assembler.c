#include "native/x86_64/translator/assembler.h"

#include <Zydis/Zydis.h>
#include <string.h>

/* How much room a number needs. */
enum { SIZE_NONE, SIZE_BYTE, SIZE_HALF, SIZE_WORD };

static unsigned size_class(const argument *x)
{
    if (x->amount == 0 && x->kind != OPERAND_IMMEDIATE)
        return SIZE_NONE;
    return x->amount == (int8_t)x->amount    ? SIZE_BYTE
           : x->amount == (int32_t)x->amount ? SIZE_HALF
                                             : SIZE_WORD;
}

/* A number that gets no shorter encoding than any other of its class. */
static int64_t example_amount(const argument *x)
{
    static const int64_t examples[] = {0, INT8_MAX, INT32_MAX, INT64_MAX};
    bool is_short = x->kind == OPERAND_IMMEDIATE && x->bytes == 2 && size_class(x) == SIZE_HALF;
    return is_short ? INT16_MAX : examples[size_class(x)];
}

_Static_assert(ZYDIS_MNEMONIC_MAX_VALUE < 1 << 11, "a shape has 11 bits for it");

/* All that decides the encoding. Only the second operand can have an index. */
static uint64_t shape_of(ZydisMnemonic mnemonic, const argument *all)
{
    static const uint8_t kinds[] = {[OPERAND_REGISTER] = 0,
                                    [OPERAND_MEMORY] = 1,
                                    [OPERAND_IMMEDIATE] = 2,
                                    [OPERAND_VECTOR] = 3};
    uint64_t shape = 0;
    for (const argument *x = all; x < all + MOST_OPERANDS && x->kind; x++)
        shape = shape << 11 | (__builtin_ctz(x->bytes) + 1U) << 8 | kinds[x->kind] << 6 |
                size_class(x) << 4 | x->number;
    return shape << 19 | (uint64_t)all[1].scale << 15 | all[1].index << 11 | mnemonic;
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
static encoded_form encode(ZydisMnemonic mnemonic, const argument *all)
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
    form.displacement_at = decoded.raw.disp.offset;
    form.displacement_bytes = decoded.raw.disp.size / 8;
    form.immediate_at = decoded.raw.imm[0].offset;
    form.immediate_bytes = decoded.raw.imm[0].size / 8;
    return form;
}

/* NULL if there is no such form, or when memory runs out. */
static const encoded_form *form_of(assembler *a, ZydisMnemonic mnemonic, const argument *all)
{
    uint64_t shape = shape_of(mnemonic, all);
    const uint64_t *known = map_find(&a->by_shape, shape);
    uint64_t index = known ? *known : a->forms.count;
    if (!known && (!vector_push(a->heap, &a->forms, encode(mnemonic, all)) ||
                   !map_set(a->heap, &a->by_shape, shape, index)))
        return NULL;
    return a->forms.items[index].length ? &a->forms.items[index] : NULL;
}

bool can_assemble(assembler *a, ZydisMnemonic mnemonic, const argument *arguments)
{
    return form_of(a, mnemonic, arguments) != NULL;
}

static void put_number(uint8_t *at, unsigned bytes, int64_t number)
{
    for (unsigned i = 0; i < bytes; i++)
        at[i] = (uint8_t)((uint64_t)number >> 8 * i);
}

void assemble(assembler *a, ZydisMnemonic mnemonic, const argument *arguments)
{
    const encoded_form *form = form_of(a, mnemonic, arguments);
    a->failed |= !form;
    if (!form)
        return;
    memcpy(a->at, form->bytes, sizeof form->bytes);
    for (const argument *x = arguments; x < arguments + MOST_OPERANDS && x->kind; x++) {
        if (x->kind == OPERAND_MEMORY)
            put_number(a->at + form->displacement_at, form->displacement_bytes, x->amount);
        else if (x->kind == OPERAND_IMMEDIATE)
            put_number(a->at + form->immediate_at, form->immediate_bytes, x->amount);
    }
    a->at += form->length;
}

void redirect_jump(uint8_t *end, const void *destination)
{
    put_number(end - sizeof(int32_t), sizeof(int32_t),
               (int64_t)((uintptr_t)destination - (uintptr_t)end));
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

void assembler_free(assembler *a)
{
    map_free(a->heap, &a->by_shape);
    vector_free(a->heap, &a->forms);
}
