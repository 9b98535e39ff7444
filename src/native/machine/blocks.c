#include "native/machine/blocks.h"

#include <string.h>

#include "native/bounds/bounds.h"
#include "native/executor/assumptions.h"
#include "native/executor/space.h"
#include "native/machine/run.h"

enum { MOST_IN_BLOCK = 64, STUB_INSTRUCTIONS = 2 };

void jump_to_import(machine *m, const instruction *self) { cpu_of(m)->pc = self->immediate; }

static void call_import(machine *m, const instruction *self)
{
    machine_call(m, constant(self->immediate));
}

bool is_direct_call(const instruction *i)
{
    return i->execute == call_import || instruction_is_direct_call(i);
}

/* Resolves a call or a jump through a PLT slot now, so that the loader's code never runs. */
static void link_import(engine *e, block *b)
{
    instruction *last = &b->instructions[b->count - 1];
    const char *name;
    uint64_t destination;
    slot_transfer form = instruction_slot_transfer(last);
    if (form == NO_SLOT_TRANSFER ||
        !image_plt_slot(e->image, (uint64_t)last->memory.displacement, &name, &destination))
        return;
    last->execute = form == CALL_THROUGH_SLOT ? call_import : jump_to_import;
    last->immediate = registry_import(e, name, destination);
    if (form == CALL_THROUGH_SLOT || b->count > STUB_INSTRUCTIONS)
        return;
    sx_frame place;
    image_frames(e->image, b->address, &place, 1);
    if (!place.function) {
        b->import = name;
        b->foreign = true;
    }
}

static block *new_block(executor *ex, uint64_t address, const instruction *code, uint32_t count)
{
    heap *h = engine_heap(ex->engine);
    block_cache *cache = &ex->engine->code;
    block *b = heap_alloc(h, sizeof *b + count * sizeof *code);
    if (!b || !vector_push(h, &cache->all, b)) {
        heap_free(h, b);
        executor_stop(ex);
    }
    *b = (block){.address = address, .count = count};
    memcpy(b->instructions, code, count * sizeof *code);
    return b;
}

static _Noreturn void refuse_target(executor *ex, uint64_t address)
{
    fault_kind kind = near_null(address) ? FAULT_NULL_DEREFERENCE : FAULT_INVALID_POINTER;
    machine_fault(&ex->machine, kind, bad_jump_message(kind));
}

static block *decode_block(executor *ex, uint64_t address)
{
    engine *e = ex->engine;
    bound_model bound = registry_model_at(e, address);
    if (bound.entry.name) {
        instruction enter = {.execute = enter_model, .address = address, .ends_block = true};
        block *b = new_block(ex, address, &enter, 1);
        b->model = bound;
        b->foreign = true;
        return b;
    }

    module_role role = image_module_role(e->image, address);
    if (role == MODULE_VDSO)
        machine_give_up(&ex->machine, "the kernel's code in the vDSO is not run");
    image_mapping mapping = image_mapping_at(e->image, address);
    if (!(mapping.permissions & MAY_EXECUTE))
        refuse_target(ex, address);

    instruction code[MOST_IN_BLOCK + MOST_NOTES], decoded;
    image_function function =
        role == MODULE_USER ? image_function_at(e->image, address) : (image_function){0};
    uint32_t count = 0;
    uint64_t next = address;
    do {
        decode_host_instruction(e, next, &decoded);
        next += decoded.length;
        count += bounds_annotate(e, code + count, &decoded, function.checked);
    } while (!decoded.ends_block && count < MOST_IN_BLOCK && next <= mapping.addresses.most);
    block *b = new_block(ex, address, code, bounds_annotate_block(code, count));
    b->foreign = role == MODULE_RUNTIME;
    b->writable = mapping.permissions & MAY_WRITE;
    e->code.outside_modules |= role == MODULE_NONE || b->writable;
    link_import(e, b);
    b->checked = function.checked;
    if (role == MODULE_USER && !b->import)
        find_blind_spot(ex, b, function);
    return b;
}

block *block_at(executor *ex, uint64_t address)
{
    block_cache *cache = &ex->engine->code;
    const uint64_t *known = map_find(&cache->by_address, address);
    if (known)
        return (block *)(uintptr_t)*known;
    block *b = decode_block(ex, address);
    stop_if_dead(ex);
    map_set(engine_heap(ex->engine), &cache->by_address, address, (uintptr_t)b);
    return b;
}

void block_check_unchanged(executor *ex, const block *b)
{
    const instruction *last = &b->instructions[b->count - 1];
    for (uint64_t at = b->address; at < last->address + last->length; at++) {
        const uint8_t *original = image_page(ex->engine->image, at);
        const page *cells = readable_page(ex, at);
        if (!original || !cells || cells->states[at % PAGE_BYTES] != CELL_CONSTANT ||
            cells->bytes[at % PAGE_BYTES] != original[at % HOST_PAGE_BYTES])
            machine_give_up(&ex->machine, "code that the path has written is not run");
    }
}
