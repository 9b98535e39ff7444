/* Every form of every instruction that has a rule, found by decoding the whole opcode space, and
 * random instances of each. */
#ifndef TESTS_NATIVE_X86_64_FORMS_H
#define TESTS_NATIVE_X86_64_FORMS_H

#include <Zydis/Zydis.h>

#include "native/x86_64/instructions/rules.h"

typedef struct {
    uint8_t prefixes; /* which of a fixed list */
    bool vex, wide, on_ymm;
    uint8_t map, opcode, modrm;
} form;

typedef struct {
    uint8_t bytes[32];
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} instance;

/* Returns their number. */
size_t forms_of(const instruction_rule *table, const form **forms);

/* One of the extension's, or else ZYDIS_MNEMONIC_INVALID. */
ZydisMnemonic instruction_without_rule(ZydisISAExt extension);

/* With random registers, addressing and immediate. */
void instantiate(const form *f, uint64_t *random, instance *out);

/* Replaces bytes of the instruction, and decodes it again. */
void instance_patch(instance *i, size_t offset, unsigned bits, uint64_t number);

#endif
