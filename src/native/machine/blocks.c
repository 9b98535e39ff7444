#include "native/machine/blocks.h"

#include <Zydis/Mnemonic.h>
#include <string.h>

#include "native/machine/binding.h"
#include "native/machine/run.h"
#include "native/machine/space.h"

enum { MOST_IN_BLOCK = 64, MOST_NOTES = 2, STUB_INSTRUCTIONS = 2 };

/* The ModRM bytes of `call [rip + slot]` and `jmp [rip + slot]`, which the offset follows. */
enum { CALL_THROUGH_SLOT = 0x15, JUMP_THROUGH_SLOT = 0x25, MODRM_FROM_END = 5 };

static size_t fetch(engine *e, uint64_t address, uint8_t bytes[LONGEST_INSTRUCTION])
{
    size_t size = 0;
    while (size < LONGEST_INSTRUCTION) {
        const uint8_t *code = image_page(e->image, address + size);
        if (!code)
            break;
        size_t offset = (address + size) % HOST_PAGE_BYTES;
        size_t count = lesser(LONGEST_INSTRUCTION - size, HOST_PAGE_BYTES - offset);
        memcpy(bytes + size, code + offset, count);
        size += count;
    }
    return size;
}

void decode_host_instruction(engine *e, uint64_t address, instruction *out)
{
    uint8_t bytes[LONGEST_INSTRUCTION];
    instruction_decode(out, bytes, fetch(e, address, bytes), address);
}

static void jump_to_import(machine *m, const instruction *self) { m->cpu.rip = self->immediate; }

static void call_import(machine *m, const instruction *self)
{
    machine_call(m, constant(self->immediate));
}

/* Resolves a call or a jump through a PLT slot now, so that the loader's code never runs. */
static void link_import(engine *e, block *b)
{
    instruction *last = &b->instructions[b->count - 1];
    const char *name;
    uint64_t destination;
    uint8_t bytes[LONGEST_INSTRUCTION] = {0};
    if (!last->ends_block || !last->memory.rip_relative || last->length < MODRM_FROM_END ||
        !image_plt_slot(e->image, (uint64_t)last->memory.displacement, &name, &destination))
        return;
    fetch(e, last->address, bytes);
    uint8_t form = bytes[last->length - MODRM_FROM_END];
    if (form != CALL_THROUGH_SLOT && form != JUMP_THROUGH_SLOT)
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

static block *new_block(thread *t, uint64_t address, const instruction *code, uint32_t count)
{
    heap *h = engine_heap(t->engine);
    block_cache *cache = &t->engine->code;
    block *b = heap_alloc(h, sizeof *b + count * sizeof *code);
    if (!b || !vector_push(h, &cache->all, b)) {
        heap_free(h, b);
        thread_stop(t);
    }
    *b = (block){.address = address, .count = count};
    memcpy(b->instructions, code, count * sizeof *code);
    return b;
}

static _Noreturn void refuse_target(thread *t, uint64_t address)
{
    fault_kind kind = near_null(address) ? FAULT_NULL_DEREFERENCE : FAULT_INVALID_POINTER;
    machine_fault(&t->machine, kind, bad_jump_message(kind));
}

/* Copies an instruction, with those that watch how it moves rsp, or tag the address that it takes.
 */
static uint32_t add_instruction(engine *e, instruction *out, const instruction *decoded)
{
    const instruction_operand *to = &decoded->operands[0], *from = &decoded->operands[1];
    uint32_t count = 0;
    bool moves_stack = to->kind == OPERAND_REGISTER && to->number == RSP && !decoded->ends_block;
    bool computed = moves_stack && decoded->mnemonic != ZYDIS_MNEMONIC_CMP &&
                    (from->kind == OPERAND_REGISTER || from->kind == OPERAND_MEMORY);
    if (computed)
        out[count++] = (instruction){.execute = note_stack_seam, .address = decoded->address};
    else if (moves_stack && from->kind == OPERAND_IMMEDIATE &&
             decoded->immediate == HOST_PAGE_BYTES)
        out[count++] = (instruction){.execute = note_stack_probe, .address = decoded->address};
    out[count++] = *decoded;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_MOV && to->kind == OPERAND_REGISTER && !moves_stack &&
        from->kind == OPERAND_IMMEDIATE && decoded->immediate >= LOWEST_MODULE &&
        image_module_role(e->image, decoded->immediate) == MODULE_USER) {
        out[count] = *decoded;
        out[count++].execute = tag_immediate_address;
    }
    if (computed)
        out[count++] = (instruction){.execute = note_stack_seam,
                                     .address = decoded->address + decoded->length};
    return count;
}

static bool is_word_register(const instruction_operand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->width == 64;
}

/* Adds a note before the jump of a loop of one block that ends when two registers are equal. */
static uint32_t watch_loop_end(instruction *code, uint32_t count)
{
    const instruction *jump = &code[count - 1];
    if (count < 2 || jump->mnemonic != ZYDIS_MNEMONIC_JNZ || jump->immediate < code->address ||
        jump->immediate >= jump->address)
        return count;
    const instruction *test = jump - 1;
    if (test->mnemonic != ZYDIS_MNEMONIC_CMP || !is_word_register(&test->operands[0]) ||
        !is_word_register(&test->operands[1]))
        return count;
    code[count] = *jump;
    code[count - 1] = *test;
    code[count - 1].execute = tag_loop_end;
    return count + 1;
}

static block *decode_block(thread *t, uint64_t address)
{
    engine *e = t->engine;
    bound_model bound = registry_model_at(e, address);
    if (bound.entry.name) {
        instruction enter = {.execute = enter_model, .address = address, .ends_block = true};
        block *b = new_block(t, address, &enter, 1);
        b->model = bound;
        b->foreign = true;
        return b;
    }

    module_role role = image_module_role(e->image, address);
    if (role == MODULE_VDSO)
        machine_give_up(&t->machine, "the kernel's code in the vDSO is not run");
    image_mapping mapping = image_mapping_at(e->image, address);
    if (!(mapping.permissions & MAY_EXECUTE))
        refuse_target(t, address);

    instruction code[MOST_IN_BLOCK + MOST_NOTES], decoded;
    uint32_t count = 0;
    uint64_t next = address;
    do {
        decode_host_instruction(e, next, &decoded);
        next += decoded.length;
        count += add_instruction(e, code + count, &decoded);
    } while (!decoded.ends_block && count < MOST_IN_BLOCK && next < mapping.end);
    block *b = new_block(t, address, code, watch_loop_end(code, count));
    b->foreign = role == MODULE_RUNTIME;
    b->writable = mapping.permissions & MAY_WRITE;
    e->code.outside_modules |= role == MODULE_NONE || b->writable;
    link_import(e, b);
    return b;
}

const block *block_known_at(const block_cache *cache, uint64_t address)
{
    const uint64_t *known = map_find(&cache->by_address, address);
    return known ? (const block *)(uintptr_t)*known : NULL;
}

block *block_at(thread *t, uint64_t address)
{
    block_cache *cache = &t->engine->code;
    const uint64_t *known = map_find(&cache->by_address, address);
    if (known)
        return (block *)(uintptr_t)*known;
    block *b = decode_block(t, address);
    stop_if_dead(t);
    map_set(engine_heap(t->engine), &cache->by_address, address, (uintptr_t)b);
    return b;
}

void block_check_unchanged(thread *t, const block *b)
{
    const instruction *last = &b->instructions[b->count - 1];
    for (uint64_t at = b->address; at < last->address + last->length; at++) {
        const uint8_t *original = image_page(t->engine->image, at);
        const page *cells = readable_page(t, at);
        if (!original || !cells || cells->states[at % PAGE_BYTES] != CELL_CONSTANT ||
            cells->bytes[at % PAGE_BYTES] != original[at % HOST_PAGE_BYTES])
            machine_give_up(&t->machine, "code that the path has written is not run");
    }
}

void block_cache_clear(heap *h, block_cache *cache)
{
    for (size_t i = 0; i < cache->all.count; i++) {
        heap_free(h, cache->all.items[i]->probes);
        heap_free(h, cache->all.items[i]);
    }
    vector_free(h, &cache->all);
    map_free(h, &cache->by_address);
    cache->outside_modules = false;
}
