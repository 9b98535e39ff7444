#include "native/libc/output.h"

#include "native/libc/members.h"
enum { MOST_DIGITS = 64 };

typedef enum { PIECE_REPEAT, PIECE_MEMORY, PIECE_TEXT, PIECE_NUMERAL, PIECE_FLOAT } piece_kind;

typedef struct piece {
    piece_kind kind;
    value size;
    value source; /* the byte, or the address */
    const char *text;
    numeral numeral;
    printed_float real;
} piece;

static void add_piece(output *out, piece added)
{
    if (is_constant(added.size) && added.size.bits == 0)
        return;
    out->pieces = scratch_extend(out->machine, out->pieces, out->piece_count, sizeof added);
    out->pieces[out->piece_count++] = added;
    out->size = sum(out->machine, out->size, added.size);
}

void output_repeat(output *out, value byte, value count)
{
    add_piece(out, (piece){.kind = PIECE_REPEAT, .size = count, .source = byte});
}

void output_memory(output *out, value address, value size)
{
    add_piece(out, (piece){.kind = PIECE_MEMORY, .size = size, .source = address});
}

void output_text(output *out, const char *text, value size)
{
    add_piece(out, (piece){.kind = PIECE_TEXT, .size = size, .text = text});
}

void output_numeral(output *out, const numeral *n, value size)
{
    add_piece(out, (piece){.kind = PIECE_NUMERAL, .size = size, .numeral = *n});
}

void output_float(output *out, const printed_float *p)
{
    add_piece(
        out, (piece){.kind = PIECE_FLOAT, .size = printed_float_size(out->machine, p), .real = *p});
}

void output_depends_on(output *out, byte_range source)
{
    out->sources = scratch_extend(out->machine, out->sources, out->source_count, sizeof source);
    out->sources[out->source_count++] = source;
}

value numeral_size(machine *m, const numeral *n)
{
    uint64_t most = machine_range(m, n->magnitude).most;
    value size = constant(0);
    for (uint64_t digits = 1, power = 1; most > 0; digits++, power *= n->base, most /= n->base) {
        value shorter = value_binary(m->pool, OP_ULT, n->width, n->magnitude, constant(power));
        size = choose(m, shorter, size, constant(digits));
    }
    return size;
}

static value spell_digit(machine *m, const numeral *n, value digit)
{
    value decimal = value_binary(m->pool, OP_ADD, 8, digit, constant('0'));
    if (n->base <= 10)
        return decimal;
    value letter =
        value_binary(m->pool, OP_ADD, 8, digit, constant((n->upper_case ? 'A' : 'a') - 10));
    return value_ite(m->pool, 8, between(m, 8, digit, 0, 9), decimal, letter);
}

/* Lays the digits out so that they end at a fixed place, and returns the address of the first. */
static value stage_numeral(machine *m, const piece *p)
{
    const numeral *n = &p->numeral;
    value end = plus(m, machine_static(m, "digits", MOST_DIGITS), MOST_DIGITS), rest = n->magnitude;
    uint64_t most = machine_range(m, p->size).most;
    for (uint64_t i = 1; i <= most && i <= MOST_DIGITS; i++) {
        value digit = value_binary(m->pool, OP_UREM, n->width, rest, constant(n->base));
        machine_store(m, plus(m, end, -i), 1, spell_digit(m, n, low_bits(m, digit, 8)));
        rest = value_binary(m->pool, OP_UDIV, n->width, rest, constant(n->base));
    }
    return difference(m, end, p->size);
}

static void store_piece(machine *m, const piece *p, value to, value size)
{
    switch (p->kind) {
    case PIECE_REPEAT:
        machine_fill(m, to, p->source, size);
        break;
    case PIECE_MEMORY:
        machine_copy(m, to, p->source, size);
        break;
    case PIECE_NUMERAL:
        machine_copy(m, to, stage_numeral(m, p), size);
        break;
    case PIECE_FLOAT:
        machine_copy(m, to, stage_printed_float(m, &p->real, size), size);
        break;
    case PIECE_TEXT:
        for (size_t i = 0; p->text[i]; i++)
            machine_fill(m, plus(m, to, i), constant((uint8_t)p->text[i]),
                         widened(m, below(m, constant(i), size)));
        break;
    }
}

void output_store(const output *out, value to, value capacity)
{
    machine *m = out->machine;
    value room = excess(m, capacity, constant(1)), kept = smaller(m, out->size, room);
    value terminators = widened(m, negated(m, is_zero(m, capacity)));
    byte_range written = {to, sum(m, kept, terminators)};
    machine_check_access(m, to, written.size, USE_WRITE);
    check_string_in_member(m, to, written.size);
    for (size_t i = 0; i < out->source_count; i++)
        check_no_overlap(m, ranges_overlap(m, written, out->sources[i]));
    bool may_cut = machine_may(m, below(m, room, out->size));
    value offset = constant(0);
    for (size_t i = 0; i < out->piece_count; i++) {
        const piece *p = &out->pieces[i];
        value size = may_cut ? smaller(m, p->size, excess(m, room, offset)) : p->size;
        store_piece(m, p, sum(m, to, offset), size);
        offset = sum(m, offset, p->size);
    }
    machine_fill(m, sum(m, to, may_cut ? kept : out->size), constant(0), terminators);
}
