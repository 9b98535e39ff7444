#include "native/image/frame_rule.h"

#include <dwarf.h>
#include <stdlib.h>

#include "native/image/scopes.h"

enum { STACK_PROBE_BYTES = 4096 };

static const frame_rule no_rule = {NO_FRAME_REGISTER, 0};

typedef struct {
    frame_rule rule;
    uint64_t saved_bytes; /* from the lowest saved register to the canonical frame address, or 0 */
    uint64_t end;         /* of the instructions that it covers */
} unwind_row;

static uint64_t saved_bytes(Dwarf_Frame *frame)
{
    uint64_t deepest = 0;
    static const int callee_saved[] = {DWARF_CALLEE_SAVED};
    for (size_t i = 0; i < COUNT_OF(callee_saved); i++) {
        Dwarf_Op storage[3], *operations;
        size_t count;
        if (dwarf_frame_register(frame, callee_saved[i], storage, &operations, &count) == 0 &&
            count) {
            bool is_below = count == 2 && operations[0].atom == DW_OP_call_frame_cfa &&
                            operations[1].atom == DW_OP_plus_uconst;
            deepest = greater(deepest, is_below ? -operations[1].number : MOST_SAVED_BYTES);
        }
    }
    return deepest;
}

static Dwarf_Frame *find_frame(module *m, uint64_t address)
{
    debug_index *index = m->debug;
    if (!index->unwind_tables && m->files.own)
        index->unwind_tables = dwarf_getcfi_elf(m->files.own);
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(index->unwind_tables, address, &frame) == 0 ||
        dwarf_cfi_addrframe(dwarf_getcfi(index->dwarf), address, &frame) == 0)
        return frame;
    return NULL;
}

static bool read_row(module *m, uint64_t address, unwind_row *row)
{
    Dwarf_Frame *frame = find_frame(m, address);
    if (!frame)
        return false;
    *row = (unwind_row){.rule = no_rule, .saved_bytes = saved_bytes(frame)};
    dwarf_frame_info(frame, NULL, &row->end, NULL);
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 1 &&
        operations->atom == DW_OP_bregx)
        row->rule = (frame_rule){(int)operations->number, (int64_t)operations->number2};
    free(frame);
    return row->end > address;
}

frame_rule frame_rule_at(module *m, uint64_t address)
{
    unwind_row row;
    return read_row(m, address, &row) ? row.rule : no_rule;
}

uint64_t frame_saved_bytes_at(module *m, uint64_t address)
{
    unwind_row row;
    return read_row(m, address, &row) ? greater(row.saved_bytes, RETURN_ADDRESS_BYTES)
                                      : MOST_SAVED_BYTES;
}

/* A frame pointer settles the matter. Otherwise the base is the stack pointer, and clang, which
 * alone counts from it, records the saved registers once the whole frame is allocated. If it saves
 * none, the frame is allocated in one step, after any probes of whole pages. */
frame_rule frame_rule_of_body(module *m, debug_function *function)
{
    if (function->body_rule_known)
        return function->body_rule;
    frame_rule with_pointer = no_rule, after_saves = no_rule, after_step = no_rule;
    frame_rule deepest = {DWARF_STACK_POINTER, RETURN_ADDRESS_BYTES};
    bool regular = true;
    const span_vector *ranges = &function->ranges;
    for (size_t i = 0; regular && i < ranges->count && ranges->items[i].owner == 0; i++) {
        unwind_row row;
        interval code = ranges->items[i].addresses;
        for (uint64_t at = code.least; at <= code.most; at = row.end) {
            regular = read_row(m, at, &row) && row.rule.base != NO_FRAME_REGISTER;
            if (!regular)
                break;
            if (row.rule.base == DWARF_FRAME_POINTER)
                with_pointer = row.rule;
            if (row.rule.base != DWARF_STACK_POINTER)
                continue;
            if (!after_saves.offset && row.saved_bytes)
                after_saves = row.rule;
            if (!after_step.offset && row.rule.offset % STACK_PROBE_BYTES != RETURN_ADDRESS_BYTES)
                after_step = row.rule;
            if (row.rule.offset > deepest.offset)
                deepest = row.rule;
        }
    }
    function->body_rule = !regular              ? no_rule
                          : with_pointer.offset ? with_pointer
                          : after_saves.offset  ? after_saves
                          : after_step.offset   ? after_step
                                                : deepest;
    if (!regular || with_pointer.offset) {
        interval code = interval_shifted(ranges->items[0].addresses, m->bias);
        image_mapping holder = module_mapping(m, code.least);
        if (holder.permissions & MAY_READ && interval_holds(holder.addresses, code))
            function->realignment =
                find_stack_realignment((const uint8_t *)code.least, interval_size(code));
    }
    function->body_rule_known = true;
    return function->body_rule;
}
