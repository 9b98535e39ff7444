#include "native/image/unwind_table.h"

#include <dwarf.h>
#include <string.h>

#include "native/image/module.h"

/* Reads within one of a module's mappings. Past its end, it gives zeros and has failed. */
typedef struct {
    uint64_t at, end;
    bool failed;
} reader;

static reader reader_at(const module *m, uint64_t address)
{
    image_mapping mapping = module_mapping(m, address);
    return (reader){address, mapping.permissions & MAY_READ ? mapping.addresses.most + 1 : address,
                    false};
}

static bool has_more(const reader *r) { return !r->failed && r->at < r->end; }

/* Takes the next bytes out as a reader of their own. */
static reader take_part(reader *r, uint64_t size)
{
    r->failed |= size > r->end - r->at;
    reader part = {r->at, r->failed ? r->at : r->at + size, r->failed};
    r->at = part.end;
    return part;
}

static uint64_t take_unsigned(reader *r, size_t size)
{
    uint64_t number = 0;
    reader part = take_part(r, size);
    if (!part.failed)
        memcpy(&number, (const void *)part.at, size);
    return number;
}

static uint64_t extend_sign(uint64_t number, size_t bits)
{
    return bits < 64 && number >> (bits - 1) ? number | UINT64_MAX << bits : number;
}

static uint64_t take_leb128(reader *r, bool is_signed)
{
    uint64_t number = 0, byte;
    size_t bits = 0;
    do {
        byte = take_unsigned(r, 1);
        number |= bits < 64 ? (byte & 0x7f) << bits : 0;
        bits += 7;
    } while (byte & 0x80);
    return is_signed ? extend_sign(number, bits) : number;
}

static uint64_t take_encoded_number(reader *r, unsigned encoding)
{
    static const uint8_t sizes[8] = {
        [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8};
    unsigned format = encoding % COUNT_OF(sizes);
    if (format == DW_EH_PE_uleb128)
        return take_leb128(r, encoding & DW_EH_PE_signed);
    r->failed |= !sizes[format];
    uint64_t number = take_unsigned(r, sizes[format]);
    return number && encoding & DW_EH_PE_signed ? extend_sign(number, (size_t)8 * sizes[format])
                                                : number;
}

static uint64_t take_pointer(const module *m, reader *r, unsigned encoding)
{
    enum { RELATION = 0x70 };
    uint64_t place = r->at;
    uint64_t pointer = encoding == DW_EH_PE_omit ? 0 : take_encoded_number(r, encoding);
    if (!pointer)
        return 0;
    if ((encoding & RELATION) == DW_EH_PE_pcrel)
        pointer += place;
    else
        r->failed |= encoding & RELATION;
    if (!(encoding & DW_EH_PE_indirect))
        return pointer;
    reader slot = reader_at(m, pointer);
    pointer = take_unsigned(&slot, sizeof pointer);
    r->failed |= slot.failed;
    return pointer;
}

static reader record_at(const module *m, uint64_t address)
{
    reader r = reader_at(m, address);
    return take_part(&r, take_unsigned(&r, sizeof(uint32_t)));
}

/* What several functions share: a "common information entry". */
typedef struct {
    uint64_t code_factor, data_factor, personality;
    unsigned address_encoding, handlers_encoding;
    bool is_augmented;
    reader program;
} common_entry;

static common_entry read_common_entry(const module *m, uint64_t address)
{
    common_entry common = {.handlers_encoding = DW_EH_PE_omit};
    reader r = record_at(m, address);
    take_part(&r, sizeof(uint32_t) + 1); /* its kind and version */
    reader letters = r;
    while (take_unsigned(&r, 1)) {
    }
    common.code_factor = take_leb128(&r, false);
    common.data_factor = take_leb128(&r, true);
    take_leb128(&r, false); /* the column of the return address */

    reader data = {0};
    for (uint64_t letter; (letter = take_unsigned(&letters, 1));) {
        common.is_augmented |= letter == 'z';
        if (letter == 'z')
            data = take_part(&r, take_leb128(&r, false));
        else if (letter == 'R')
            common.address_encoding = (unsigned)take_unsigned(&data, 1);
        else if (letter == 'L')
            common.handlers_encoding = (unsigned)take_unsigned(&data, 1);
        else if (letter == 'P')
            common.personality = take_pointer(m, &data, (unsigned)take_unsigned(&data, 1));
        else
            r.failed = true;
    }
    r.failed |= data.failed;
    common.program = r;
    return common;
}

enum { MOST_REMEMBERED = 8 };

/* Runs call frame instructions. Those on the canonical frame address are skipped, since the
 * engine's call stack has it. */
typedef struct {
    const common_entry *common;
    uint64_t location;
    unwind_entry *entry;
    saved_register initial[DWARF_REGISTER_COUNT];
    saved_register remembered[MOST_REMEMBERED][DWARF_REGISTER_COUNT];
    size_t remembered_count;
} interpreter;

static void set_rule(interpreter *i, uint64_t number, saved_register rule)
{
    if (number < DWARF_REGISTER_COUNT)
        i->entry->saved[number] = rule;
}

static void restore_rule(interpreter *i, uint64_t number)
{
    set_rule(i, number, i->initial[number % DWARF_REGISTER_COUNT]);
}

static saved_register take_offset_rule(const interpreter *i, reader *r, bool is_signed)
{
    uint64_t offset = take_leb128(r, is_signed) * i->common->data_factor;
    return (saved_register){.how = SAVED_IN_FRAME, .offset = (int64_t)offset};
}

/* A function that realigns its stack names the slots by its frame pointer. */
static saved_register take_expression_rule(reader *r)
{
    reader expression = take_part(r, take_leb128(r, false));
    uint64_t base = take_unsigned(&expression, 1) - DW_OP_breg0;
    int64_t offset = (int64_t)take_leb128(&expression, true);
    bool is_plain = base < DWARF_REGISTER_COUNT && !expression.failed && !has_more(&expression);
    return (saved_register){is_plain ? SAVED_BY_REGISTER : SAVED_OTHERWISE, (unsigned)base, offset};
}

static void run_rule_instruction(interpreter *i, reader *r, unsigned operation)
{
    uint64_t number = take_leb128(r, false);
    saved_register rule = {.how = SAVED_OTHERWISE};
    switch (operation) {
    case DW_CFA_restore_extended:
        restore_rule(i, number);
        return;
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        rule = take_offset_rule(i, r, operation == DW_CFA_offset_extended_sf);
        break;
    case DW_CFA_expression:
        rule = take_expression_rule(r);
        break;
    case DW_CFA_same_value:
    case DW_CFA_undefined:
        rule.how = NOT_SAVED;
        break;
    case DW_CFA_register:
        take_leb128(r, false);
        break;
    default:
        r->failed = true;
    }
    set_rule(i, number, rule);
}

static void run_instruction(interpreter *i, reader *r)
{
    enum { OPERAND = 0x3f };
    unsigned byte = (unsigned)take_unsigned(r, 1);
    switch (byte > OPERAND ? byte & ~(unsigned)OPERAND : byte) {
    case DW_CFA_nop:
        break;
    case DW_CFA_advance_loc:
        i->location += (byte & OPERAND) * i->common->code_factor;
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        i->location +=
            take_unsigned(r, (size_t)1 << (byte - DW_CFA_advance_loc1)) * i->common->code_factor;
        break;
    case DW_CFA_offset:
        set_rule(i, byte & OPERAND, take_offset_rule(i, r, false));
        break;
    case DW_CFA_restore:
        restore_rule(i, byte & OPERAND);
        break;
    case DW_CFA_remember_state:
        r->failed |= i->remembered_count == MOST_REMEMBERED;
        if (!r->failed)
            memcpy(i->remembered[i->remembered_count++], i->entry->saved, sizeof i->initial);
        break;
    case DW_CFA_restore_state:
        r->failed |= i->remembered_count == 0;
        if (!r->failed)
            memcpy(i->entry->saved, i->remembered[--i->remembered_count], sizeof i->initial);
        break;
    case DW_CFA_GNU_args_size:
        i->entry->argument_bytes = take_leb128(r, false);
        break;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        take_leb128(r, false);
        take_leb128(r, false);
        break;
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
        take_leb128(r, false);
        break;
    case DW_CFA_def_cfa_expression:
        take_part(r, take_leb128(r, false));
        break;
    default:
        run_rule_instruction(i, r, byte);
    }
}

static bool run_until(interpreter *i, reader program, uint64_t address)
{
    while (has_more(&program) && i->location <= address)
        run_instruction(i, &program);
    return !program.failed;
}

static unwind_lookup read_entry(const module *m, uint64_t record, uint64_t address,
                                unwind_entry *out)
{
    reader r = record_at(m, record);
    uint64_t link = r.at;
    common_entry common = read_common_entry(m, link - take_unsigned(&r, sizeof(uint32_t)));
    uint64_t start = take_pointer(m, &r, common.address_encoding);
    uint64_t size = take_encoded_number(&r, common.address_encoding);
    if (r.failed || common.program.failed)
        return UNWIND_NOT_UNDERSTOOD;
    if (address - start >= size)
        return UNWIND_ABSENT;
    out->addresses = interval_of_bytes(start, size);
    out->personality = common.personality;
    reader data = take_part(&r, common.is_augmented ? take_leb128(&r, false) : 0);
    out->handlers = take_pointer(m, &data, common.handlers_encoding);

    interpreter i = {.common = &common, .location = start, .entry = out};
    bool understood = !data.failed && run_until(&i, common.program, address);
    memcpy(i.initial, out->saved, sizeof i.initial);
    return understood && run_until(&i, r, address) ? UNWIND_FOUND : UNWIND_NOT_UNDERSTOOD;
}

/* The header is followed by pairs of a function and its record, sorted by function. Only the
 * encoding that linkers write is read: 32-bit offsets from the header. */
static unwind_lookup search_index(const module *m, uint64_t header, uint64_t address,
                                  unwind_entry *out)
{
    enum { VERSION = 1, WORD = sizeof(uint32_t), PAIR = 2 * WORD };
    const uint64_t usual_header = VERSION | (DW_EH_PE_pcrel | DW_EH_PE_sdata4) << 8 |
                                  DW_EH_PE_udata4 << 16 |
                                  (DW_EH_PE_datarel | DW_EH_PE_sdata4) << 24;
    reader r = reader_at(m, header);
    bool is_usual = take_unsigned(&r, WORD) == usual_header;
    take_part(&r, WORD);
    uint64_t count = take_unsigned(&r, WORD), record = 0;
    reader pairs = take_part(&r, count * PAIR);
    if (!is_usual || r.failed)
        return UNWIND_NOT_UNDERSTOOD;
    for (uint64_t low = 0, high = count; low < high;) {
        uint64_t middle = (low + high) / 2;
        reader pair = {pairs.at + middle * PAIR, pairs.end, false};
        if (address < header + take_encoded_number(&pair, DW_EH_PE_sdata4)) {
            high = middle;
        } else {
            record = header + take_encoded_number(&pair, DW_EH_PE_sdata4);
            low = middle + 1;
        }
    }
    return record ? read_entry(m, record, address, out) : UNWIND_ABSENT;
}

unwind_lookup image_unwind_entry(image *im, uint64_t address, unwind_entry *out)
{
    *out = (unwind_entry){.addresses = NO_OFFSET};
    const module *m = module_at(im, address);
    for (size_t i = 0; m && i < m->segment_count; i++)
        if (m->segments[i].p_type == PT_GNU_EH_FRAME)
            return search_index(m, m->bias + m->segments[i].p_vaddr, address, out);
    /* Code may have registered its tables by hand. */
    return UNWIND_NOT_UNDERSTOOD;
}
