/* The guest's registers and memory, as generated code reaches them. */
#include "native/layout.h"
#include "native/x86_64/translator/translator.h"

void require_constant(translator *t, unsigned number)
{
    if (number == NO_REGISTER || t->known.constant >> number & 1)
        return;
    EMIT(t, CMP, moved(guest_terms(number), 0, sizeof(term)), host_register(HOST_ZERO, 4));
    FALL_BACK_IF(t, NZ);
    t->known.constant |= 1 << number;
}

void require_plain(translator *t, unsigned number)
{
    if (number == NO_REGISTER || is_plain(t, number))
        return;
    EMIT(t, CMP, guest_terms(number), host_word(HOST_ZERO));
    FALL_BACK_IF(t, NZ);
    t->known.constant |= 1 << number;
    t->known.plain |= 1 << number;
}

void forget_register(translator *t, unsigned number)
{
    t->known.constant &= ~(1 << number);
    t->known.plain &= ~(1 << number);
}

void make_plain(translator *t, unsigned number)
{
    if (!is_plain(t, number))
        EMIT(t, MOV, guest_terms(number), host_word(HOST_ZERO));
    t->known.constant |= 1 << number;
    t->known.plain |= 1 << number;
}

void load_number(translator *t, unsigned host, argument from)
{
    if (from.kind == OPERAND_IMMEDIATE) {
        uint64_t number = (uint64_t)from.amount & low_mask(8 * from.bytes);
        unsigned bytes = number >> 32 ? 8 : 4;
        EMIT(t, MOV, host_register(host, bytes), immediate(number, bytes));
    } else if (from.bytes < 4) {
        EMIT(t, MOVZX, host_register(host, 4), from);
    } else {
        EMIT(t, MOV, host_register(host, from.bytes), from);
    }
}

void call_engine(translator *t, uintptr_t function, const instruction *i)
{
    EMIT(t, MOV, host_word(RDI), host_word(HOST_MACHINE));
    if (i)
        EMIT(t, LEA, host_word(RSI),
             host_memory(HOST_BLOCK, (const char *)i - (const char *)t->block->block, 8));
    assemble_call(&t->code, function);
}

bool has_route(const instruction *i) { return !i->memory.narrow; }

bool addresses_with(const instruction *i, unsigned number)
{
    return number != RSP && (i->memory.base == number || i->memory.index == number);
}

static operand_route route_of(const memory_operand *operand)
{
    bool is_indexed = operand->index != NO_REGISTER;
    bool is_near_thread = operand->thread_local && operand->base == NO_REGISTER && !is_indexed &&
                          operand->displacement == (int32_t)operand->displacement;
    if (operand->pc_relative ? !operand->thread_local : is_near_thread)
        return is_near_thread ? ROUTE_THREAD : ROUTE_FIXED;
    if (operand->thread_local || operand->base == NO_REGISTER ||
        operand->displacement >= (int64_t)LOWEST_MODULE)
        return ROUTE_GENERAL;
    if (operand->base == RSP)
        return is_indexed ? ROUTE_GENERAL : ROUTE_SLOT;
    if (operand->base == RBP)
        return is_indexed ? ROUTE_INDEXED_FRAME : ROUTE_FRAME;
    return ROUTE_POINTER;
}

/* Also uses rax. */
static void add_up(translator *t, const memory_operand *operand, unsigned host, unsigned bytes)
{
    argument sum = host_memory(host, operand->displacement, 8);
    if (operand->base == NO_REGISTER)
        sum.number = HOST_ZERO;
    else
        EMIT(t, MOV, host_word(host), guest_bits(operand->base, 8));
    if (operand->index != NO_REGISTER) {
        sum.index = host == RAX ? RDX : RAX;
        sum.scale = operand->scale;
        EMIT(t, MOV, host_word(sum.index), guest_bits(operand->index, 8));
    }
    if (sum.amount || sum.scale || sum.number != host || bytes < 8)
        EMIT(t, LEA, host_register(host, bytes), sum);
}

/* The terms of an address, to rcx. An index that is not scaled may be the pointer. */
static void join_terms(translator *t, const memory_operand *operand)
{
    bool may_point = operand->index != NO_REGISTER && !is_plain(t, operand->index);
    if (may_point && operand->scale > 1)
        require_plain(t, operand->index);
    EMIT(t, MOV, host_word(RCX), guest_terms(operand->base));
    if (!may_point || operand->scale > 1)
        return;
    EMIT(t, MOV, host_word(RAX), guest_terms(operand->index));
    EMIT(t, TEST, host_word(RCX), host_word(RCX));
    EMIT(t, CMOVZ, host_word(RCX), host_word(RAX));
    EMIT(t, CMOVZ, host_word(RAX), host_word(HOST_ZERO));
    EMIT(t, TEST, host_word(RAX), host_word(RAX));
    FALL_BACK_IF(t, NZ);
}

/* To rdx and rcx, as far as the route wants it. */
static void pass_address(translator *t, const memory_operand *operand, operand_route route)
{
    if (route == ROUTE_GENERAL) {
        require_constant(t, operand->base);
        require_constant(t, operand->index);
    } else if (route == ROUTE_FIXED || route == ROUTE_THREAD) {
        load_number(t, RDX, immediate((uint64_t)operand->displacement, 8));
        if (operand->thread_local)
            EMIT(t, ADD, host_word(RDX), host_memory(HOST_MACHINE, t->services->thread_pointer, 8));
    } else {
        if (route != ROUTE_SLOT)
            join_terms(t, operand);
        add_up(t, operand, RDX, 8);
    }
}

/* Once an access is done, its registers are constants. But it may have given one of them a tag. */
static void note_access(translator *t, const memory_operand *operand)
{
    const uint8_t used[] = {operand->base, operand->index};
    for (size_t k = 0; k < COUNT_OF(used); k++) {
        if (used[k] == NO_REGISTER || used[k] == RSP)
            continue;
        t->known.constant |= 1 << used[k];
        if (k == 0 || operand->scale == 1)
            t->known.plain &= ~(1 << used[k]);
    }
}

static void call_on_route(translator *t, const instruction *i, operand_route route,
                          uintptr_t function)
{
    pass_address(t, &i->memory, route);
    call_engine(t, function, route == ROUTE_SLOT && !instruction_only_takes_address(i) ? NULL : i);
    note_access(t, &i->memory);
}

static void require_done(translator *t)
{
    EMIT(t, TEST, host_register(RAX, 1), host_register(RAX, 1));
    FALL_BACK_IF(t, Z);
}

static void require_constant_result(translator *t)
{
    EMIT(t, TEST, host_register(RDX, 4), host_register(RDX, 4));
    FALL_BACK_IF(t, NZ);
}

void load_memory(translator *t, const instruction *i, unsigned bytes, bool may_be_symbolic)
{
    operand_route route = route_of(&i->memory);
    if (route == ROUTE_FIXED && bytes == WORD_BYTES)
        load_number(t, RCX, immediate(i->address, 8));
    call_on_route(t, i, route, (uintptr_t)t->services->accesses->load[route][__builtin_ctz(bytes)]);
    if (!may_be_symbolic) {
        require_constant_result(t);
        return;
    }
    EMIT(t, CMP, host_register(RDX, 4), immediate(NOT_DONE, 4));
    FALL_BACK_IF(t, Z);
}

void store_memory(translator *t, const instruction *i, unsigned bytes)
{
    operand_route route = route_of(&i->memory);
    call_on_route(t, i, route,
                  (uintptr_t)t->services->accesses->store[route][__builtin_ctz(bytes)]);
    require_done(t);
}

static void require_alignment(translator *t, const memory_operand *operand, unsigned bytes)
{
    if (operand->pc_relative)
        load_number(t, RAX, immediate((uint64_t)operand->displacement, 4));
    else
        add_up(t, operand, RAX, 4);
    if (operand->thread_local)
        EMIT(t, ADD, host_word(RAX), host_memory(HOST_MACHINE, t->services->thread_pointer, 8));
    EMIT(t, TEST, host_register(RAX, 1), immediate(bytes - 1, 1));
    FALL_BACK_IF(t, NZ);
}

void access_vector(translator *t, const instruction *i, bool writing, argument words,
                   unsigned count, bool aligned)
{
    const quick_accesses *all = t->services->accesses;
    operand_route route = route_of(&i->memory);
    if (aligned)
        require_alignment(t, &i->memory, count * WORD_BYTES);
    EMIT(t, LEA, host_word(R8), moved(words, 0, 8));
    call_on_route(t, i, route,
                  (uintptr_t)(writing ? all->store_vector : all->load_vector)[route][count / 4]);
    require_done(t);
}

static bool is_plain_or_absent(const translator *t, unsigned number)
{
    return number == NO_REGISTER || is_plain(t, number);
}

bool compute_address(translator *t, const instruction *i)
{
    const memory_operand *operand = &i->memory;
    operand_route route = route_of(operand);
    bool is_number = t->block->plain_addresses && operand->displacement < (int64_t)LOWEST_MODULE &&
                     !operand->pc_relative && operand->base != RSP && operand->base != RBP;
    if (is_number && !operand->narrow && operand->base == NO_REGISTER)
        require_plain(t, operand->index);
    if (operand->narrow || (is_number && is_plain_or_absent(t, operand->base) &&
                            is_plain_or_absent(t, operand->index))) {
        require_constant(t, operand->base);
        require_constant(t, operand->index);
        if (operand->pc_relative)
            load_number(t, RAX, immediate((uint64_t)operand->displacement, 4));
        else
            add_up(t, operand, RAX, operand->narrow ? 4 : 8);
        return true;
    }
    if (route == ROUTE_SLOT || route == ROUTE_FIXED)
        load_number(t, RCX, immediate(i->address, 8));
    else if (!t->block->plain_addresses)
        route = ROUTE_GENERAL;
    call_on_route(t, i, route, (uintptr_t)t->services->accesses->address[route]);
    require_constant_result(t);
    return false;
}
