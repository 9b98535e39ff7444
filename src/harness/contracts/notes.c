#include "harness/contracts/notes.h"

#include <string.h>

#include "harness/frameworks/site.h"

enum { WORD = sizeof(uint64_t), MOST_CONTRACTS = 256, MOST_CALLS = 1024, MOST_RANGES = 32 };
enum { RANGE_IS_WRITTEN = 1, RANGE_IS_PART = 2 };

typedef struct {
    uint64_t function, use;
} used_contract;

typedef struct {
    contract_call call;
    uint64_t ranges[MOST_RANGES][3]; /* the start, the size and the flags */
} stored_call;

typedef struct {
    contract_state state;
    used_contract in_use[MOST_CONTRACTS];
    stored_call calls[MOST_CALLS];
} layout;

static value place(machine *m, size_t offset)
{
    return plus(m, machine_notes(m, "contracts", sizeof(layout)), offset);
}

static void load_words(machine *m, size_t offset, void *to, size_t size)
{
    value from = place(m, offset);
    for (size_t at = 0; at < size; at += WORD) {
        uint64_t word = machine_enumerate(m, machine_load(m, plus(m, from, at), WORD));
        memcpy((char *)to + at, &word, WORD);
    }
}

static void store_words(machine *m, size_t offset, const void *from, size_t size)
{
    value to = place(m, offset);
    for (size_t at = 0; at < size; at += WORD) {
        uint64_t word;
        memcpy(&word, (const char *)from + at, WORD);
        machine_store(m, plus(m, to, at), WORD, constant(word));
    }
}

/* The offset of the function's entry, or else of the first that is free; 0 if there is none. */
static size_t find_contract(machine *m, uint64_t function, used_contract *found)
{
    for (size_t i = 0; i < MOST_CONTRACTS; i++) {
        size_t offset = offsetof(layout, in_use) + i * sizeof *found;
        load_words(m, offset, found, sizeof *found);
        if (!found->function || found->function == function)
            return offset;
    }
    return 0;
}

contract_use use_of_contract(machine *m, uint64_t function)
{
    used_contract found;
    return find_contract(m, function, &found) ? (contract_use)found.use : NOT_IN_USE;
}

void set_use_of_contract(machine *m, uint64_t function, contract_use use)
{
    used_contract found;
    size_t offset = find_contract(m, function, &found);
    if (!offset)
        machine_give_up(m, "more than %d contracts are in use", MOST_CONTRACTS);
    if (use > found.use)
        store_words(m, offset, &(used_contract){function, use}, sizeof found);
}

contract_state load_state(machine *m)
{
    contract_state state;
    load_words(m, offsetof(layout, state), &state, sizeof state);
    return state;
}

void store_state(machine *m, const contract_state *state)
{
    store_words(m, offsetof(layout, state), state, sizeof *state);
}

static size_t offset_of_call(machine *m, uint64_t number)
{
    if (number > MOST_CALLS)
        machine_give_up(m, "calls of contracts are nested more than %d deep", MOST_CALLS);
    return offsetof(layout, calls) + (number - 1) * sizeof(stored_call);
}

contract_call load_call(machine *m, uint64_t number)
{
    contract_call call;
    load_words(m, offset_of_call(m, number), &call, sizeof call);
    return call;
}

void store_call(machine *m, const contract_call *call)
{
    store_words(m, offset_of_call(m, call->number), call, sizeof *call);
}

contract_call named_call(machine *m)
{
    uint64_t number = machine_enumerate(m, int_argument(m, 0));
    contract_state state = load_state(m);
    if (number == 0 || number > state.calls)
        machine_give_up(m, "a clause of a contract is used outside its call");
    state.calls = number; /* longjmp() may have left later ones */
    store_state(m, &state);
    return load_call(m, number);
}

const char *name_of_call(machine *m, const contract_call *call)
{
    return macro_text(m, constant(call->name));
}

static value range_at(machine *m, const contract_call *call, uint64_t index)
{
    return place(m, offset_of_call(m, call->number) + offsetof(stored_call, ranges) +
                        index * 3 * WORD);
}

contract_range load_range(machine *m, const contract_call *call, uint64_t index)
{
    value at = range_at(m, call, index);
    uint64_t flags = machine_enumerate(m, machine_load(m, plus(m, at, (size_t)2 * WORD), WORD));
    value start = machine_load(m, at, WORD), size = machine_load(m, plus(m, at, WORD), WORD);
    return (contract_range){start, size, flags & RANGE_IS_WRITTEN, flags & RANGE_IS_PART};
}

void add_range(machine *m, contract_call *call, contract_range range)
{
    if (call->range_count == MOST_RANGES)
        machine_give_up(m, "the contract of %s has more than %d ranges", name_of_call(m, call),
                        MOST_RANGES);
    value at = range_at(m, call, call->range_count++);
    machine_store(m, at, WORD, range.start);
    machine_store(m, plus(m, at, WORD), WORD, range.size);
    machine_store(m, plus(m, at, (size_t)2 * WORD), WORD,
                  constant(range.is_written * RANGE_IS_WRITTEN | range.is_part * RANGE_IS_PART));
    store_call(m, call);
}

value is_declared(machine *m, const contract_call *call, value start, value size, pointer_use use)
{
    value inside = is_zero(m, size);
    for (uint64_t i = 0; i < call->range_count && !is_true(inside); i++) {
        contract_range r = load_range(m, call, i);
        if (use == USE_WRITE && !r.is_written)
            continue;
        value into = difference(m, untagged(start), untagged(r.start));
        value overruns =
            either(m, below(m, r.size, into), below(m, difference(m, r.size, into), size));
        inside = either(m, inside, negated(m, overruns));
    }
    return inside;
}

value meets_range(machine *m, const contract_call *call, uint64_t count, value start, value size)
{
    term_pool *pool = m->pool;
    term meets = TERM_FALSE;
    for (uint64_t i = 0; i < count; i++) {
        contract_range r = load_range(m, call, i);
        if (!r.is_part)
            meets =
                term_or(pool, meets,
                        bytes_overlap(pool, value_term(pool, start, 64), value_term(pool, size, 64),
                                      value_term(pool, r.start, 64), value_term(pool, r.size, 64)));
    }
    return value_of(pool, meets);
}
