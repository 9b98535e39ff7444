/* SSE4.2's comparisons of strings: pcmpistri and its three relatives. The first operand is the
 * pattern, and the second the text, for each character of which there is a bit of the result. */
#include "native/x86_64/flags.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

/* The bits of the immediate. */
enum {
    WIDE_CHARACTERS = 1,
    SIGNED_CHARACTERS = 2,
    AGGREGATION = 0xc,
    NEGATED = 0x10,
    ONLY_INSIDE_TEXT = 0x20,
    LAST_OR_WHOLE_LANES = 0x40, /* for an index, and for a mask */
};
enum { EQUAL_ANY = 0, RANGES = 4, EQUAL_EACH = 8, EQUAL_ORDERED = 0xc };

/* The bits of a rule's variant. */
enum { GIVES_MASK = 1, HAS_LENGTHS = 2 };

typedef struct {
    value characters[MOST_LANES];
    value inside[MOST_LANES]; /* whether each comes before the end */
} string;

typedef struct {
    term_pool *pool;
    unsigned control, width, count;
    string pattern, text;
} comparison;

static value both(term_pool *pool, value a, value b) { return value_binary(pool, OP_AND, 1, a, b); }
static value either(term_pool *pool, value a, value b)
{
    return value_binary(pool, OP_OR, 1, a, b);
}

/* A string ends at a zero, or else has the magnitude of a register for its length. */
static void read_string(machine *m, const instruction *self, const comparison *c, unsigned index,
                        string *out)
{
    term_pool *pool = m->pool;
    xmm x = read_xmm_as(m, self, index, UNALIGNED);
    unsigned width = self->wide_lengths ? 64 : 32;
    value length = untagged(read_register(m, index ? RDX : RAX, width));
    if (self->variant & HAS_LENGTHS)
        length = value_ite(pool, width, is_negative(pool, width, length),
                           combine(pool, OP_SUB, width, constant(0), length), length);
    for (unsigned i = 0; i < c->count; i++) {
        out->characters[i] = lane_get(pool, &x, c->width, i);
        out->inside[i] = self->variant & HAS_LENGTHS
                             ? combine(pool, OP_ULT, width, constant(i), length)
                             : both(pool, i ? out->inside[i - 1] : constant(1),
                                    is_nonzero(pool, c->width, out->characters[i]));
    }
}

static value are_equal(const comparison *c, unsigned in_pattern, unsigned in_text)
{
    value inside = both(c->pool, c->pattern.inside[in_pattern], c->text.inside[in_text]);
    return both(c->pool, inside,
                value_binary(c->pool, OP_EQ, c->width, c->pattern.characters[in_pattern],
                             c->text.characters[in_text]));
}

static value is_in_range(const comparison *c, unsigned in_pattern, unsigned in_text)
{
    term_pool *pool = c->pool;
    term_op less = c->control & SIGNED_CHARACTERS ? OP_SLT : OP_ULT;
    const value *ends = &c->pattern.characters[in_pattern];
    value below = combine(pool, less, c->width, c->text.characters[in_text], ends[0]);
    value above = combine(pool, less, c->width, ends[1], c->text.characters[in_text]);
    value inside = both(pool, c->pattern.inside[in_pattern + 1], c->text.inside[in_text]);
    return both(pool, inside, value_not(pool, 1, either(pool, below, above)));
}

static value matches_at(const comparison *c, unsigned at)
{
    term_pool *pool = c->pool;
    value found = constant(0);
    switch (c->control & AGGREGATION) {
    case EQUAL_ANY:
        for (unsigned i = 0; i < c->count; i++)
            found = either(pool, found, are_equal(c, i, at));
        return found;
    case RANGES:
        for (unsigned i = 0; i < c->count; i += 2)
            found = either(pool, found, is_in_range(c, i, at));
        return found;
    case EQUAL_EACH:
        found = value_not(pool, 1, either(pool, c->pattern.inside[at], c->text.inside[at]));
        return either(pool, found, are_equal(c, at, at));
    default:
        found = constant(1);
        for (unsigned i = 0; at + i < c->count; i++) {
            value ended = value_not(pool, 1, c->pattern.inside[i]);
            found = both(pool, found, either(pool, ended, are_equal(c, i, at + i)));
        }
        return found;
    }
}

static value index_of_match(const comparison *c, const value *matches)
{
    value index = constant(c->count);
    for (unsigned i = 0; i < c->count; i++) {
        unsigned at = c->control & LAST_OR_WHOLE_LANES ? i : c->count - 1 - i;
        index = value_ite(c->pool, 32, matches[at], constant(at), index);
    }
    return index;
}

static xmm mask_of_matches(const comparison *c, const value *matches, value bits)
{
    if (!(c->control & LAST_OR_WHOLE_LANES))
        return (xmm){{value_zext(c->pool, bits, 64)}};
    value lanes[MOST_LANES];
    for (unsigned i = 0; i < c->count; i++)
        lanes[i] = value_sext(c->pool, matches[i], 1, c->width);
    return join_lanes(c->pool, c->width, lanes);
}

static void compare_strings(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    comparison c = {.pool = pool, .control = (uint8_t)self->immediate};
    c.width = c.control & WIDE_CHARACTERS ? 16 : 8;
    c.count = XMM_BITS / c.width;
    read_string(m, self, &c, 0, &c.pattern);
    read_string(m, self, &c, 1, &c.text);

    value matches[MOST_LANES], bits = constant(0);
    for (unsigned i = 0; i < c.count; i++) {
        matches[i] = matches_at(&c, i);
        if (c.control & NEGATED)
            matches[i] = combine(pool, OP_XOR, 1, matches[i],
                                 c.control & ONLY_INSIDE_TEXT ? c.text.inside[i] : constant(1));
        bits = i ? value_concat(pool, matches[i], 1, bits, i) : matches[i];
    }
    if (self->variant & GIVES_MASK) {
        instruction to_xmm0 = *self;
        to_xmm0.operands[0].number = 0;
        write_xmm(m, &to_xmm0, mask_of_matches(&c, matches, bits));
    } else {
        write_register(m, RCX, 32, index_of_match(&c, matches));
    }
    flags_clear(m);
    flag_set(m, FLAG_CARRY, is_nonzero(pool, c.count, bits));
    flag_set(m, FLAG_ZERO, value_not(pool, 1, c.text.inside[c.count - 1]));
    flag_set(m, FLAG_SIGN, value_not(pool, 1, c.pattern.inside[c.count - 1]));
    flag_set(m, FLAG_OVERFLOW, matches[0]);
}

const instruction_rule vector_string_instructions[] = {
    RULE(PCMPISTRI, compare_strings, 0),
    RULE(PCMPISTRM, compare_strings, GIVES_MASK),
    RULE(PCMPESTRI, compare_strings, HAS_LENGTHS),
    RULE(PCMPESTRM, compare_strings, HAS_LENGTHS | GIVES_MASK),
    END_OF_RULES,
};
