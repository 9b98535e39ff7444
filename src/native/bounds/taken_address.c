/* The tag for an address that an instruction takes.
 *
 * Unoptimised code names each variable by its own address, so there the rules can give exact
 * bounds. Any other address gets only an origin, which first_use.c and symbolic.c go by later. */
#include "native/bounds/guarded.h"
#include "native/bounds/rules.h"

enum { MOST_CHOSEN_POINTERS = 16 };

typedef struct {
    executor *executor;
    uint64_t address;
    const memory_operand *operand;
    occupant occupant; /* no parameter */
} taken_address;

/* If it applies, it may give the occupant's bounds an alternative. */
typedef bool exactness_rule(const taken_address *taken, variable *bounds);

static instruction next_instruction(executor *ex)
{
    instruction next;
    decode_host_instruction(ex->engine, ex->current->address + ex->current->length, &next);
    return next;
}

static bool is_from_frame_base(const taken_address *taken)
{
    uint8_t base = taken->operand->base;
    return in_stack(taken->address) && taken->occupant.unoptimized &&
           (base == STACK_POINTER || base == FRAME_POINTER);
}

/* In some blocks clang folds an array's length into its address. It then folds every offset, so an
 * address that the next instruction adds to is a start. */
static bool is_folded_end(executor *ex, uint64_t address)
{
    if (image_locals(ex->engine->image, ex->current->address).dense ||
        !occupant_at(ex, address - 1).aggregate)
        return false;
    instruction next = next_instruction(ex);
    return !instruction_adds_to(&next, instruction_destination(ex->current));
}

/* The start of a local is that local, unless it may be the end of the array below.
 *
 *     char a[8]; f(a);            lea -8(%rbp), %rdi
 */
static bool start_of_local(const taken_address *taken, variable *bounds)
{
    if (!is_from_frame_base(taken) || taken->operand->index != NO_REGISTER ||
        taken->address != bounds->bytes.least)
        return false;
    if (is_folded_end(taken->executor, taken->address))
        allow_alternative(taken->executor, bounds, taken->address - 1);
    return true;
}

/* An indexed operand names its array. An address inside one does too, if no other array lies close
 * enough above for it to be that one's, less a folded offset.
 *
 *     a[i] = 0;                   movb $0, -32(%rbp,%rax)
 */
static bool indexed_local(const taken_address *taken, variable *bounds)
{
    return is_from_frame_base(taken) && taken->operand->index != NO_REGISTER &&
           taken->occupant.aggregate &&
           (taken->address == bounds->bytes.least ||
            !occupant_above(taken->executor, taken->address, FOLDING_REACH).aggregate);
}

/* The start of a global that is indexed at once is that global.
 *
 *     table[i]                    lea table(%rip), %rdx
 *                                 movzbl (%rax,%rdx), %eax
 */
static bool indexed_global(const taken_address *taken, variable *bounds)
{
    executor *ex = taken->executor;
    if (in_stack(taken->address) || taken->address != bounds->bytes.least)
        return false;
    if (!taken->operand->pc_relative && ex->current->execute != tag_immediate_address)
        return true; /* the address is this instruction's own displacement */
    memory_operand next = next_instruction(ex).memory;
    uint8_t held = instruction_destination(ex->current);
    return next.base != NO_REGISTER && next.index != NO_REGISTER &&
           (next.base == held || next.index == held);
}

/* gcc folds offsets into a global's address even at -O0. So any other start may be the end of the
 * variable below; and that of a small one may be the next one's, less an element.
 *
 *     end = below + sizeof below; lea above(%rip), %rax
 */
static bool start_of_global(const taken_address *taken, variable *bounds)
{
    if (in_stack(taken->address) || taken->address != bounds->bytes.least)
        return false;
    allow_alternative(taken->executor, bounds, taken->address - 1);
    if (interval_empty(bounds->alternative) && interval_size(bounds->bytes) <= WORD_BYTES)
        allow_alternative(taken->executor, bounds, interval_end(bounds->bytes));
    return true;
}

static exactness_rule *const rules_for_unoptimized_code[] = {
    start_of_local,
    indexed_local,
    indexed_global,
    start_of_global,
};

/* A temporary or a compound literal has no name, so it gets the gap that it lies in. That is unless
 * the address may be the end of the array below, or from clang, folded from the one above.
 *
 *     f((int[]){1, 2, 3});        lea -12(%rbp), %rdi
 */
static bool temporary(const taken_address *taken, variable *bounds)
{
    executor *ex = taken->executor;
    if (!is_from_frame_base(taken) || taken->operand->base != FRAME_POINTER ||
        taken->operand->index != NO_REGISTER || taken->operand->displacement >= 0 ||
        !interval_has(bounds->bytes, taken->address) || ex->engine->has_shadow ||
        occupant_at(ex, taken->address - 1).aggregate)
        return false;
    image_frame_layout layout = image_locals(ex->engine->image, ex->current->address);
    if (!layout.complete ||
        (!layout.dense && occupant_above(ex, taken->address, FOLDING_REACH).aggregate))
        return false;
    *bounds = bounds_of_occupant(ex, &taken->occupant);
    allow_alternative(ex, bounds, taken->address - 1);
    return true;
}

static bool find_exact_variable(executor *ex, origin_entry *entry, variable *out)
{
    uint64_t at = ex->current->address;
    if (role_at(ex, at) != MODULE_USER || image_function_at(ex->engine->image, at).checked ||
        image_locals(ex->engine->image, at).optimized)
        return false;
    taken_address taken = {ex, entry->address, &ex->current->memory,
                           occupant_at(ex, entry->address)};
    entry->nested = taken.occupant.nested;
    *out = taken.occupant.variable;
    out->binding = BINDING_EXACT;
    if (taken.occupant.parameter)
        return false;
    if (!out->name)
        return temporary(&taken, out);
    for (size_t i = 0; i < COUNT_OF(rules_for_unoptimized_code); i++) {
        if (rules_for_unoptimized_code[i](&taken, out)) {
            out->origin = interval_empty(out->alternative) ? 0 : at;
            return true;
        }
    }
    return false;
}

static variable origin_at(const executor *ex, uint64_t address)
{
    const call_stack *calls = &ex->state.calls;
    variable v = variable_of(NULL, NO_OFFSET, BINDING_ORIGIN);
    v.origin = address;
    /* An address above the frame is its caller's, or the end of something. */
    if (in_stack(address) && address < top_frame(calls)->cfa) {
        v.depth = (uint32_t)calls->frames.count - 1;
        v.frame = top_frame(calls)->identity;
    }
    return v;
}

origin_entry *find_origin(executor *ex, origin_entry *entry, uint64_t address)
{
    if (!in_stack(address) && role_at(ex, address) == MODULE_NONE)
        return entry;
    variable v;
    entry->exact = find_exact_variable(ex, entry, &v);
    if (!entry->exact)
        v = origin_at(ex, address);
    entry->tag = variable_tag(ex->engine, &v);
    return entry;
}

/* Code that is not position-independent takes an address as a number.
 *
 *     f(table);                   mov $table, %edi
 */
void tag_immediate_address(machine *m, const instruction *self)
{
    term tag = origin_of(executor_of(m), self->immediate)->tag;
    cpu_of(m)->registers[instruction_destination(self)].tag = tag;
}

/* The global offset table holds starts and nothing else, so they are exact at any -O level. A
 * pointer variable that still has its first value is like an address that unoptimised code takes.
 *
 *     f(table);                   mov table@GOTPCREL(%rip), %rdi
 *     char *cursor = buffer;      mov cursor(%rip), %rax
 */
static term tag_of_stored_start(executor *ex, uint64_t slot, uint64_t pointer)
{
    bool is_in_table = image_got_slot(ex->engine->image, slot);
    variable guarded;
    if (guarded_variable_of(ex, pointer, &guarded))
        return variable_tag(ex->engine, &guarded);
    if (!is_in_table && role_at(ex, slot) != MODULE_USER)
        return TERM_NONE;
    taken_address taken = {ex, pointer, NULL, occupant_at(ex, pointer)};
    variable v = taken.occupant.variable;
    v.binding = BINDING_EXACT;
    if (!v.name || v.bytes.least != pointer || (!is_in_table && !start_of_global(&taken, &v)))
        return TERM_NONE;
    return variable_tag(ex->engine, &v);
}

term bounds_of_loaded_pointer(executor *ex, uint64_t slot, uint64_t pointer)
{
    uint64_t at = ex->current->address;
    term known;
    if (recall_loaded_pointer(ex, at, slot, pointer, &known))
        return known;
    origin_entry *entry = &ex->engine->origins[at % ORIGIN_ENTRIES];
    *entry = (origin_entry){.instruction = at,
                            .address = slot,
                            .frame = pointer,
                            .tag = tag_of_stored_start(ex, slot, pointer)};
    return entry->tag;
}

/* The choice may already have become bits, of which those that are known give its spacing. */
static term tag_of_spaced_starts(executor *ex, term pointer)
{
    term_pool *pool = ex->machine.pool;
    term_facts facts = term_at(pool, pointer)->facts;
    uint64_t unknown = ~(facts.zeros | facts.ones), spacing = unknown ? unknown & -unknown : 1;
    if ((facts.range.most - facts.range.least) / spacing >= MOST_CHOSEN_POINTERS)
        return TERM_NONE;
    term choice = TERM_NONE;
    for (uint64_t start = facts.range.least; start <= facts.range.most; start += spacing) {
        term tag = tag_of_stored_start(ex, start, start);
        if (!tag)
            return TERM_NONE;
        choice =
            choice ? tag_ite(pool, term_eq(pool, pointer, word_term(ex, start)), tag, choice) : tag;
    }
    return choice;
}

static term tag_of_chosen_starts(executor *ex, term pointer, unsigned *choices_left)
{
    term_pool *pool = ex->machine.pool;
    tagged sides[2];
    term condition = pointer_split(pool, (tagged){pointer, TERM_NONE}, sides);
    if (!condition)
        return tag_of_spaced_starts(ex, pointer);
    if (*choices_left == 0)
        return TERM_NONE;
    --*choices_left;
    term then = tag_of_chosen_starts(ex, sides[1].value, choices_left);
    term otherwise = then ? tag_of_chosen_starts(ex, sides[0].value, choices_left) : TERM_NONE;
    return otherwise ? tag_ite(pool, condition, then, otherwise) : TERM_NONE;
}

/* Once an index is added, a choice between neighbours may be simplified into what looks like an
 * overrun of the first. So it gets its tags now, if it is among a few starts of variables.
 *
 *     rows[c][i]                  mov (%rdx,%rcx,8), %rcx    with rows = {a, b}, 64 bytes apart
 *                                 mov (%rcx,%rdi,8), %rax
 */
term bounds_of_chosen_pointer(executor *ex, term pointer)
{
    interval range = term_range(ex->machine.pool, pointer);
    unsigned choices_left = MOST_CHOSEN_POINTERS;
    return range.least >= LOWEST_MODULE && range.most < HOST_END &&
                   role_at(ex, range.least) == MODULE_USER
               ? tag_of_chosen_starts(ex, pointer, &choices_left)
               : TERM_NONE;
}

/* After a loop the compiler knows that its two pointers are equal. So it may use the one that
 * walked an array for the variable that comes next, and that one takes the other's origin.
 *
 *     for (p = a; p != a + 8; p++)    1: ... cmp %rax, %rdx; jne 1b
 *         ...;
 *     f(b);                           mov %rax, %rdi
 */
void tag_loop_end(machine *m, const instruction *self)
{
    executor *ex = executor_of(m);
    uint8_t numbers[2];
    compared_registers(self, numbers);
    value *pair[] = {&cpu_of(m)->registers[numbers[0]], &cpu_of(m)->registers[numbers[1]]};
    uint64_t address = pair[0]->bits;
    if (address != pair[1]->bits || !address || !is_constant(*pair[0]) || !is_constant(*pair[1]))
        return;
    for (unsigned i = 0; i < 2; i++) {
        if (origin_of_tag(ex->engine, pair[i]->tag) != address)
            continue;
        variable next = occupant_at(ex, address).variable;
        if (next.name && next.bytes.least == address && variable_of_tag(ex->engine, pair[!i]->tag))
            pair[!i]->tag = pair[i]->tag;
    }
}
