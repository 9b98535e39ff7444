#include "forms.h"

#include <string.h>

#include "common/unit.h"
#include "support/hash.h"

enum { MOST_FORMS = 4096, SEEN_SLOTS = 4 * MOST_FORMS };

/* The first four are in the order of VEX's field. */
static const char *const prefix_lists[] = {"",         "\x66", "\xf3",     "\xf2", "\x66\xf3",
                                           "\x66\xf2", "\xf0", "\x66\xf0", "\x67"};
static const char *const map_escapes[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};

static bool decode(instance *i)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_CET, ZYAN_FALSE);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, i->bytes, sizeof i->bytes, &i->decoded, i->operands));
}

static uint8_t *append(uint8_t *at, const char *text)
{
    while (*text)
        *at++ = (uint8_t)*text++;
    return at;
}

/* `noise` chooses whatever the form leaves open. */
static bool encode(const form *f, uint8_t modrm, uint64_t noise, instance *out)
{
    uint8_t *at = out->bytes;
    if (noise % 16 == 1)
        *at++ = 0x64;
    if (f->vex) {
        *at++ = 0xc4;
        *at++ = (uint8_t)((~noise >> 8 & 0xe0) | f->map);
        *at++ = (uint8_t)(f->wide << 7 | (noise & 16 ? 0x78 : ~noise >> 8 << 3 & 0x78) |
                          f->on_ymm << 2 | f->prefixes);
    } else {
        at = append(at, prefix_lists[f->prefixes]);
        if (f->wide || noise & 16)
            *at++ = (uint8_t)(0x40 | f->wide << 3 | (noise >> 8 & 7));
        at = append(at, map_escapes[f->map]);
    }
    *at++ = f->opcode;
    *at++ = modrm;
    while (at < out->bytes + sizeof out->bytes)
        *at++ = (uint8_t)(noise = hash_word(noise + 1));
    return decode(out);
}

/* Equal for instances of one form. */
static uint64_t signature(const instance *i)
{
    const ZydisDecodedInstruction *d = &i->decoded;
    uint64_t hash = hash_join(hash_join(d->mnemonic, d->opcode), d->opcode_map);
    hash = hash_join(hash, d->attributes & (ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_REP |
                                            ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE));
    for (unsigned k = 0; k < d->operand_count; k++) {
        const ZydisDecodedOperand *operand = &i->operands[k];
        hash = hash_join(hash_join(hash, operand->type), operand->size);
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            hash = hash_join(hash, ZydisRegisterGetClass(operand->reg.value));
    }
    if (d->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX)
        hash = hash_join(hash, d->raw.vex.L);
    return hash_join(hash, d->address_width);
}

/* Leaves out what the engine refuses, and what processors disagree on. */
static bool is_wanted(const instance *i)
{
    const ZydisDecodedInstruction *d = &i->decoded;
    for (unsigned k = 0; k < d->operand_count_visible; k++) {
        if (i->operands[k].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            i->operands[k].mem.base == ZYDIS_REGISTER_R13D && d->raw.modrm.mod == 0)
            return false;
        if (i->operands[k].type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        ZydisRegisterClass class = ZydisRegisterGetClass(i->operands[k].reg.value);
        if (class > ZYDIS_REGCLASS_X87 && class != ZYDIS_REGCLASS_XMM &&
            class != ZYDIS_REGCLASS_YMM)
            return false;
    }
    if (d->mnemonic == ZYDIS_MNEMONIC_PAUSE && d->raw.rex.B)
        return false;
    const instruction_rule *rule =
        rule_find(d->mnemonic, d->meta.category == ZYDIS_CATEGORY_STRINGOP);
    bool shortened = d->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE;
    bool ill_defined_if_short = d->mnemonic == ZYDIS_MNEMONIC_BSWAP ||
                                d->meta.isa_ext == ZYDIS_ISA_EXT_X87 ||
                                d->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
    return rule && d->meta.branch_type != ZYDIS_BRANCH_TYPE_FAR &&
           !(shortened && ill_defined_if_short) &&
           !(rule->traits & RULE_FIXED_REGISTERS &&
             (d->address_width != 64 || d->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS));
}

static bool is_new(uint64_t hash)
{
    static uint64_t seen[SEEN_SLOTS];
    size_t slot = hash % SEEN_SLOTS;
    while (seen[slot] && seen[slot] != hash)
        slot = (slot + 1) % SEEN_SLOTS;
    bool absent = !seen[slot];
    seen[slot] = hash;
    return absent;
}

static form all_forms[MOST_FORMS * 2];
static const instruction_rule *rule_of_form[MOST_FORMS * 2];
static size_t form_count;
static ZydisMnemonic without_rule[ZYDIS_ISA_EXT_MAX_VALUE + 1];

static void find_forms_of_opcode(form f)
{
    /* Only these opcodes tell instructions apart by all of the ModRM byte. */
    bool whole_byte =
        (f.map == 0 && f.opcode >= 0xd8 && f.opcode <= 0xdf) || (f.map == 1 && f.opcode == 1);
    bool needs_index = f.vex && f.map == 2 && f.opcode >> 2 == 0x90 >> 2; /* the gathers */
    for (unsigned modrm = needs_index ? 4 : 0; modrm < 256;
         modrm += modrm < 0xc0 || !whole_byte ? 8 : 1) {
        instance i;
        if (modrm >= 0x40 && modrm < 0xc0)
            continue;
        f.modrm = (uint8_t)modrm;
        if (!encode(&f, f.modrm, 0, &i) || i.decoded.opcode != f.opcode ||
            i.decoded.opcode_map != f.map)
            continue;
        if (!rule_find(i.decoded.mnemonic, false))
            without_rule[i.decoded.meta.isa_ext] = i.decoded.mnemonic;
        if (is_wanted(&i) && is_new(signature(&i))) {
            assert_true(form_count < sizeof all_forms / sizeof *all_forms);
            rule_of_form[form_count] =
                rule_find(i.decoded.mnemonic, i.decoded.meta.category == ZYDIS_CATEGORY_STRINGOP);
            all_forms[form_count++] = f;
        }
        if (!(i.decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM))
            return;
    }
}

static void find_forms(void)
{
    for (unsigned prefixes = 0; prefixes < sizeof prefix_lists / sizeof *prefix_lists; prefixes++) {
        for (unsigned bits = 0; bits < 1 << 13; bits++) {
            form f = {.prefixes = prefixes,
                      .opcode = bits & 0xff,
                      .map = bits >> 8 & 3,
                      .wide = bits >> 10 & 1,
                      .vex = bits >> 11 & 1,
                      .on_ymm = bits >> 12};
            if (f.vex ? prefixes < 4 && f.map > 0 : !f.on_ymm)
                find_forms_of_opcode(f);
        }
    }
}

size_t forms_of(const instruction_rule *table, const form **forms)
{
    static form chosen[MOST_FORMS];
    if (form_count == 0)
        find_forms();
    size_t count = 0;
    for (const instruction_rule *rule = table; rule->execute; rule++)
        for (size_t i = 0; i < form_count; i++)
            if (rule_of_form[i] == rule && count < MOST_FORMS)
                chosen[count++] = all_forms[i];
    assert_in_range(count, 1, MOST_FORMS - 1);
    *forms = chosen;
    return count;
}

ZydisMnemonic instruction_without_rule(ZydisISAExt extension)
{
    if (form_count == 0)
        find_forms();
    return without_rule[extension];
}

static uint8_t random_modrm(uint8_t modrm, uint64_t noise)
{
    unsigned reg = noise & 1 ? modrm >> 3 & 7 : noise >> 1 & 7;
    if (modrm < 0xc0)
        return (uint8_t)((noise >> 8) % 3 << 6 | reg << 3 | (noise >> 4 & 7));
    return (uint8_t)(0xc0 | reg << 3 | (noise >> 8 & 7 ? noise >> 4 & 7 : reg));
}

void instantiate(const form *f, uint64_t *random, instance *out)
{
    static const uint64_t edges[] = {0, 1, UINT64_MAX, 7, 8, 15, 16, 17, 31, 32, 63, 64};
    assert_true(encode(f, f->modrm, 0, out));
    uint64_t wanted = signature(out);
    for (bool found = false; !found;) {
        uint8_t modrm = random_modrm(f->modrm, random_next(random));
        found = encode(f, modrm, random_next(random), out) && signature(out) == wanted &&
                is_wanted(out);
    }
    uint64_t noise = random_next(random);
    if (noise & 1)
        instance_patch(out, out->decoded.raw.imm[0].offset, out->decoded.raw.imm[0].size,
                       edges[noise / 2 % (sizeof edges / sizeof *edges)]);
}

void instance_patch(instance *i, size_t offset, unsigned bits, uint64_t number)
{
    memcpy(i->bytes + offset, &number, bits / 8);
    assert_true(decode(i));
}
