/* Whole blocks: the ways into generated code and out of it, and the jumps between blocks. */
#include <string.h>

#include "native/layout.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/translator/translator.h"

/* No instruction's code is longer, in either part of the memory. */
enum { MOST_CODE_BYTES = 512, MOST_INSTRUCTIONS = 128 };

static const uint8_t saved_registers[] = {RBX, RBP, R12, R13, R14, R15};

/* With the return address and those, this keeps the host's stack aligned. */
enum { FRAME_BYTES = SPARE_BYTES + 8 };

static argument in_machine(size_t offset) { return host_memory(HOST_MACHINE, (int64_t)offset, 8); }

static argument beside_steps(const translator *t, int32_t offset, unsigned bytes)
{
    return host_memory(HOST_STEPS, offset - t->services->steps, bytes);
}

void swap_parts(translator *t)
{
    uint8_t *other = t->aside;
    t->aside = t->code.at;
    t->code.at = other;
}

static void make_shared_code(translator *t)
{
    t->way_in = t->code.at;
    for (size_t i = 0; i < COUNT_OF(saved_registers); i++)
        EMIT(t, PUSH, host_word(saved_registers[i]));
    EMIT(t, SUB, host_word(RSP), immediate(FRAME_BYTES, 8));
    EMIT(t, MOV, host_word(HOST_MACHINE), host_word(RDI));
    EMIT(t, LEA, host_word(HOST_REGISTERS),
         in_machine(sizeof(machine) + offsetof(cpu, registers) + R8 * sizeof(value)));
    EMIT(t, LEA, host_word(HOST_FLAGS), in_machine(sizeof(machine) + offsetof(cpu, flags)));
    EMIT(t, LEA, host_word(HOST_STEPS), in_machine((size_t)t->services->steps));
    load_number(t, HOST_ZERO, immediate(0, 4));
    EMIT(t, JMP, host_word(RSI));

    t->way_out = t->code.at;
    EMIT(t, ADD, host_word(RSP), immediate(FRAME_BYTES, 8));
    for (size_t i = COUNT_OF(saved_registers); i-- > 0;)
        EMIT(t, POP, host_word(saved_registers[i]));
    EMIT(t, RET, NO_ARGUMENT);

    t->arrival = t->code.at;
    call_engine(t, (uintptr_t)t->services->arrive, NULL);
    EMIT(t, JMP, host_word(RAX));
}

translator *translator_new(heap *h, const engine_services *services, code_memory space)
{
    translator *t = heap_zeroed(h, 1, sizeof *t);
    if (!t)
        return NULL;
    t->heap = h;
    t->code.at = space.start;
    t->aside = t->main_end = space.start + space.size / 4 * 3;
    t->aside_end = space.start + space.size;
    t->services = services;
    t->host_has_avx2 = __builtin_cpu_supports("avx2");
    make_shared_code(t);
    return t;
}

void translator_free(translator *t)
{
    if (!t)
        return;
    vector_results_free(t->heap, &t->results);
    heap_free(t->heap, t);
}

bool translator_has_room(const translator *t)
{
    const ptrdiff_t needed = (ptrdiff_t)MOST_CODE_BYTES * (MOST_INSTRUCTIONS + 1);
    return t->main_end - t->code.at > needed && t->aside_end - t->aside > needed;
}

/* A sanitizer would look for a C function's signature before the code. */
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
void translator_run(const translator *t, machine *m, const void *code)
{
    ((void (*)(machine *, const void *))(uintptr_t)t->way_in)(m, code);
}

const void *translator_way_out(const translator *t) { return t->way_out; }

void translator_link(block_exit from, const void *head) { redirect_jump(from.site, head); }

bool translator_may_enter(machine *m, uint64_t assumed)
{
    const cpu *c = cpu_of(m);
    knowledge known;
    memcpy(&known, &assumed, sizeof known);
    for (unsigned left = known.constant & ~(1U << RSP); left; left &= left - 1) {
        unsigned number = (unsigned)__builtin_ctz(left);
        if (c->registers[number].symbolic ||
            (c->registers[number].tag && known.plain >> number & 1))
            return false;
    }
    const lazy_flags *f = &c->flags;
    return !known.width || (f->origin == known.origin && f->overridden == known.overridden &&
                            f->width == known.width &&
                            !(f->left.symbolic | f->right.symbolic | f->result.symbolic));
}

/* Each place has a jump of its own, which the host predicts better than a shared one. */
static void go_on_by(translator *t, uintptr_t service, const instruction *i)
{
    call_engine(t, service, i);
    EMIT(t, JMP, host_word(RAX));
}

static void interpret(translator *t, const instruction *i)
{
    go_on_by(t, (uintptr_t)t->services->interpret, i);
}

void fall_back_if(translator *t, ZydisMnemonic jump)
{
    if (!t->fallback) {
        swap_parts(t);
        t->fallback = t->code.at;
        interpret(t, t->current);
        swap_parts(t);
    }
    assemble_jump(&t->code, jump, t->fallback);
}

/* Code that has the engine go on at an address. */
static const uint8_t *make_arrival(translator *t, uint64_t address)
{
    swap_parts(t);
    const uint8_t *start = t->code.at;
    load_number(t, RSI, immediate(address, 8));
    assemble_jump(&t->code, ZYDIS_MNEMONIC_JMP, t->arrival);
    swap_parts(t);
    return start;
}

static void make_exit(translator *t, ZydisMnemonic jump, uint64_t destination, block_exit *out)
{
    const uint8_t *arrival = make_arrival(t, destination);
    *out = (block_exit){assemble_jump(&t->code, jump, arrival), destination};
}

static void leave_for(translator *t, ZydisMnemonic jump, uint64_t destination)
{
    make_exit(t, jump, destination, &t->block->exits[jump == ZYDIS_MNEMONIC_JMP]);
}

static void jump(translator *t, const instruction *i)
{
    leave_for(t, ZYDIS_MNEMONIC_JMP, i->immediate);
}

/* Returns where the address of the code for the way back belongs. */
static uint8_t *pass_way_back(translator *t, const instruction *i)
{
    load_number(t, RDX, immediate(i->address + i->length, 8));
    EMIT(t, MOV, host_word(RCX), immediate(INT64_MAX, 8));
    return t->code.at - sizeof t->code.at;
}

static void make_way_back(translator *t, const instruction *i, uint8_t *place)
{
    memcpy(place, &t->code.at, sizeof t->code.at);
    leave_for(t, ZYDIS_MNEMONIC_JMP, i->address + i->length);
}

static void call(translator *t, const instruction *i)
{
    uint8_t *back = pass_way_back(t, i);
    load_number(t, R8, immediate(t->block->call_leaves ? i->immediate : 0, 8));
    call_engine(t, (uintptr_t)t->services->call, i);
    make_exit(t, ZYDIS_MNEMONIC_JMP, i->immediate, &t->block->exits[0]);
    make_way_back(t, i, back);
}

static void load_destination(translator *t, const instruction *i, unsigned host)
{
    if (i->operands[0].kind == OPERAND_MEMORY) {
        load_memory(t, i, WORD_BYTES, false);
        EMIT(t, MOV, host_word(host), host_word(RAX));
    } else {
        require_constant(t, i->operands[0].number);
        EMIT(t, MOV, host_word(host), guest_bits(i->operands[0].number, WORD_BYTES));
    }
}

static void jump_indirectly(translator *t, const instruction *i)
{
    load_destination(t, i, RSI);
    load_number(t, RDX, immediate(t->block->is_foreign, 4));
    go_on_by(t, (uintptr_t)t->services->jump_to, NULL);
}

static void call_indirectly(translator *t, const instruction *i)
{
    load_destination(t, i, R8);
    uint8_t *back = pass_way_back(t, i);
    load_number(t, R9, immediate(t->block->is_foreign, 4));
    go_on_by(t, (uintptr_t)t->services->call_to, i);
    make_way_back(t, i, back);
}

static void return_to_caller(translator *t, const instruction *i)
{
    go_on_by(t, (uintptr_t)t->services->return_from, i);
}

static void jump_if(translator *t, const instruction *i)
{
    leave_for(t, jumps_if[evaluate_condition(t, i->variant)], i->immediate);
    leave_for(t, ZYDIS_MNEMONIC_JMP, i->address + i->length);
}

static void note_if_equal(translator *t, const instruction *i)
{
    (void)i;
    fall_back_if(t, jumps_if[evaluate_condition(t, IF_Z)]);
}

#define JUMP_CASE(name) case ZYDIS_MNEMONIC_J##name:

static recipe control_recipe(const instruction *i)
{
    bool is_direct = i->operands[0].kind == OPERAND_IMMEDIATE;
    if (!is_direct && (i->width != 64 || !has_route(i)))
        return NO_RECIPE;
    switch (i->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return (recipe){is_direct ? jump : jump_indirectly, FLAGS_KEPT};
    case ZYDIS_MNEMONIC_CALL:
        return is_direct ? NO_RECIPE : (recipe){call_indirectly, FLAGS_KEPT};
    case ZYDIS_MNEMONIC_RET:
        return is_direct ? NO_RECIPE : (recipe){return_to_caller, FLAGS_KEPT};
        EACH_CONDITION(JUMP_CASE)
        return (recipe){jump_if, FLAGS_READ};
    default:
        return NO_RECIPE;
    }
}

static recipe recipe_of(translator *t, const instruction *i)
{
    if (i->execute == t->services->jump)
        return (recipe){jump, FLAGS_KEPT};
    if (i->ends_block && t->block->links_call)
        return (recipe){call, FLAGS_KEPT};
    if (i->execute == t->services->note_if_equal)
        return (recipe){note_if_equal, FLAGS_READ};
    /* The engine has handlers of its own, some of which stand for copies of real instructions. */
    if (!i->rule || i->execute != rule_handler(i->rule, i))
        return NO_RECIPE;
    if (i->ends_block)
        return control_recipe(i);
    bool is_vector = i->mnemonic == ZYDIS_MNEMONIC_VZEROUPPER ||
                     i->operands[0].kind == OPERAND_VECTOR || i->operands[1].kind == OPERAND_VECTOR;
    return is_vector ? vector_recipe(t, i) : integer_recipe(i);
}

static void make_head(translator *t, block_translation *b)
{
    const uint8_t *refusal = make_arrival(t, b->address);
    b->head = t->code.at;
    EMIT(t, MOV, host_word(RAX), beside_steps(t, t->services->steps, 8));
    EMIT(t, CMP, host_word(RAX), beside_steps(t, t->services->next_pause, 8));
    assemble_jump(&t->code, ZYDIS_MNEMONIC_JNB, refusal);
    if (b->permission) {
        EMIT(t, CMP, beside_steps(t, b->permission, 1), host_register(HOST_ZERO, 1));
        assemble_jump(&t->code, ZYDIS_MNEMONIC_JZ, refusal);
    }
    EMIT(t, ADD, host_word(RAX), immediate(b->count, 8));
    EMIT(t, MOV, beside_steps(t, t->services->steps, 8), host_word(RAX));
}

static void translate_instruction(translator *t, const instruction *i, recipe how,
                                  resume_point *entry)
{
    const knowledge at_first = {.constant = 1 << RSP, .plain = 1 << RSP};
    bool is_first = i == t->block->instructions;
    if (is_first)
        t->known = at_first;
    entry->code = t->code.at;
    memcpy(&entry->assumed, &t->known, sizeof entry->assumed);
    if (is_first) {
        load_number(t, HOST_BLOCK, immediate((uintptr_t)t->block->block, 8));
        EMIT(t, MOV, beside_steps(t, t->services->current_block, 8), host_word(HOST_BLOCK));
    }
    t->current = i;
    t->fallback = NULL;
    t->had_host_flags = t->has_host_flags && !is_first;
    t->has_host_flags = t->uses_host_flags = false;
    if (!how.emit) {
        entry->assumed = 0;
        interpret(t, i);
        t->known = at_first;
        return;
    }
    how.emit(t, i);
    /* Where the interpreter runs it instead, it does leave a record. */
    if (!t->flags_are_used)
        t->known.width = 0;
    if (t->uses_host_flags)
        entry->code = NULL;
}

bool translate_block(translator *t, block_translation *b)
{
    recipe recipes[MOST_INSTRUCTIONS];
    bool flags_are_used[MOST_INSTRUCTIONS], is_used = true;
    if (b->count == 0 || b->count > MOST_INSTRUCTIONS)
        return false;
    t->block = b;
    for (uint32_t k = b->count; k-- > 0;) {
        recipes[k] = recipe_of(t, &b->instructions[k]);
        flags_are_used[k] = is_used;
        is_used = recipes[k].flags == FLAGS_KEPT ? is_used : recipes[k].flags == FLAGS_READ;
    }
    if (b->follows_last)
        t->code.at -= JUMP_BYTES;
    make_head(t, b);
    for (uint32_t k = 0; k < b->count; k++) {
        t->flags_are_used = flags_are_used[k];
        translate_instruction(t, &b->instructions[k], recipes[k], &b->entries[k]);
    }
    const instruction *last = &b->instructions[b->count - 1];
    if (!last->ends_block && recipes[b->count - 1].emit)
        leave_for(t, ZYDIS_MNEMONIC_JMP, last->address + last->length);
    return !t->code.failed;
}
