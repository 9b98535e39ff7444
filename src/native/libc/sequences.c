#include "native/libc/sequences.h"

#include "memory/interval.h"

enum { MOST_SEQUENCES = 32, MOST_NUMBERS = 1024, WORD = sizeof(uint64_t) };

typedef struct {
    uint64_t seed, length;
    struct draw {
        uint64_t leading, bits; /* the number is at the top of its word */
    } draws[MOST_NUMBERS];
} sequence;

/* In the path's static memory. When it is full, the last sequence makes way. */
typedef struct {
    uint64_t count, has_arbitrary;
    sequence sequences[MOST_SEQUENCES];
} record;

#define FIELD(m, base, type, member) plus(m, base, offsetof(type, member))

static uint64_t number_at(machine *m, value address)
{
    return machine_enumerate(m, machine_load(m, address, WORD));
}

static value sequence_at(machine *m, value all, uint64_t index)
{
    return plus(m, FIELD(m, all, record, sequences), index * sizeof(sequence));
}

static value draw_at(machine *m, value one, uint64_t index)
{
    return plus(m, FIELD(m, one, sequence, draws), index * sizeof(struct draw));
}

void sequence_start(machine *m, const char *family, value seed, bool is_known)
{
    value all = machine_static(m, family, sizeof(record));
    uint64_t count = lesser(number_at(m, FIELD(m, all, record, count)) + 1, MOST_SEQUENCES);
    value one = sequence_at(m, all, count - 1);
    machine_store(m, FIELD(m, all, record, count), WORD, constant(count));
    machine_store(m, FIELD(m, one, sequence, seed), WORD, widened(m, seed));
    machine_store(m, FIELD(m, one, sequence, length), WORD, constant(0));
    if (!is_known)
        machine_store(m, FIELD(m, all, record, has_arbitrary), WORD, constant(true));
}

static void agree_with(machine *m, value earlier, value seed, uint64_t index, value leading,
                       unsigned bits)
{
    if (index >= number_at(m, FIELD(m, earlier, sequence, length)))
        return;
    value draw = draw_at(m, earlier, index);
    unsigned common = (unsigned)lesser(bits, number_at(m, FIELD(m, draw, struct draw, bits)));
    value theirs = machine_load(m, FIELD(m, draw, struct draw, leading), WORD);
    value same_number = equal(m, common, value_extract(m->pool, leading, 64 - common, common),
                              value_extract(m->pool, theirs, 64 - common, common));
    value same_seed = equal(m, 64, seed, machine_load(m, FIELD(m, earlier, sequence, seed), WORD));
    machine_assume(m, either(m, negated(m, same_seed), same_number));
}

void sequence_extend(machine *m, const char *family, value number, unsigned bits)
{
    value all = machine_static(m, family, sizeof(record));
    uint64_t count = number_at(m, FIELD(m, all, record, count));
    if (count == 0)
        return;
    value one = sequence_at(m, all, count - 1);
    uint64_t index = number_at(m, FIELD(m, one, sequence, length));
    if (index == MOST_NUMBERS)
        return;
    value leading = value_binary(m->pool, OP_SHL, 64, number, constant(64 - bits));
    value seed = machine_load(m, FIELD(m, one, sequence, seed), WORD);
    if (number_at(m, FIELD(m, all, record, has_arbitrary)))
        for (uint64_t i = 0; i + 1 < count; i++)
            agree_with(m, sequence_at(m, all, i), seed, index, leading, bits);
    value draw = draw_at(m, one, index);
    machine_store(m, FIELD(m, draw, struct draw, leading), WORD, leading);
    machine_store(m, FIELD(m, draw, struct draw, bits), WORD, constant(bits));
    machine_store(m, FIELD(m, one, sequence, length), WORD, constant(index + 1));
}
