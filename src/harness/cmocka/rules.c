#include "harness/cmocka/rules.h"

#include <inttypes.h>
#include <string.h>

#include "native/libc/scan.h"
#include "support/text.h"

enum { SHOWN_CHARACTERS = 48, WORD = sizeof(uint64_t) };

typedef struct {
    value characters[SHOWN_CHARACTERS];
} shown_text;

/* What the message needs, still symbolic, since the witness is chosen later. */
typedef struct {
    check check;
    term_pool *pool;
    const rule *rule;
    value actual;
    value offset, bytes[2]; /* of the first difference between blocks */
    shown_text texts[2];
} comparison;

rule rule_of_model(machine *m, unsigned *next)
{
    static const struct {
        const char *word;
        rule_kind kind;
        unsigned operand_count;
    } words[] = {{"_any", RULE_ANY, 0},       {"_range", RULE_RANGE, 2},
                 {"_set", RULE_SET, 2},       {"_string", RULE_STRING, 1},
                 {"_memory", RULE_MEMORY, 2}, {"_check", RULE_CUSTOM, 2},
                 {"", RULE_VALUE, 1}};
    const char *name = machine_model_name(m);
    size_t found = 0;
    while (!strstr(name, words[found].word))
        found++;
    rule r = {.kind = words[found].kind, .inverted = strstr(name, "_not_") != NULL};
    if (r.kind == RULE_RANGE && strstr(name, "_int_"))
        r.kind = RULE_SIGNED_RANGE;
    for (unsigned i = 0; i < words[found].operand_count; i++)
        r.operands[i] = machine_argument(m, (*next)++);
    return r;
}

static value is_in_set(machine *m, value x, value items, value count)
{
    scan s = scan_start(m, WORD);
    for (; scan_goes_on_below(&s, count, constant(false)); s.index++)
        scan_stop_if(&s, equal(m, 64, scan_read(&s, items), x), constant(true));
    scan_check_span(&s, items);
    return low_bits(m, scan_result(&s), 1);
}

#define NO_DIFFERENCE UINT64_MAX

static value first_difference(machine *m, value a, value b, value limit, bool terminated)
{
    scan s = scan_start(m, NARROW);
    for (; scan_goes_on_below(&s, limit, constant(NO_DIFFERENCE)); s.index++) {
        value left = scan_read(&s, a), right = scan_read(&s, b);
        scan_stop_if(&s, negated(m, equal(m, 8, left, right)), constant(s.index));
        if (terminated)
            scan_stop_if(&s, equals(m, 8, is_constant(left) ? left : right, 0),
                         constant(NO_DIFFERENCE));
    }
    scan_check_span(&s, a);
    scan_check_span(&s, b);
    return scan_result(&s);
}

/* Whether the rule holds, before any inversion. */
static value holds(machine *m, comparison *c)
{
    const value *operands = c->rule->operands;
    switch (c->rule->kind) {
    case RULE_ANY:
        return constant(true);
    case RULE_VALUE:
        return equal(m, 64, c->actual, operands[0]);
    case RULE_RANGE:
        return negated(
            m, either(m, below(m, c->actual, operands[0]), below(m, operands[1], c->actual)));
    case RULE_SIGNED_RANGE:
        return negated(m, either(m, value_binary(m->pool, OP_SLT, 64, c->actual, operands[0]),
                                 value_binary(m->pool, OP_SLT, 64, operands[1], c->actual)));
    case RULE_SET:
        return is_in_set(m, c->actual, operands[0], operands[1]);
    case RULE_STRING:
        c->offset = first_difference(m, c->actual, operands[0], NO_LIMIT, true);
        return equals(m, 64, c->offset, NO_DIFFERENCE);
    case RULE_MEMORY:
        machine_check_access(m, c->actual, operands[1], USE_READ);
        machine_check_access(m, operands[0], operands[1], USE_READ);
        c->offset = first_difference(m, c->actual, operands[0], operands[1], false);
        return equals(m, 64, c->offset, NO_DIFFERENCE);
    default: {
        value arguments[] = {c->actual, operands[1]};
        value result = machine_run_function(m, operands[0], arguments, COUNT_OF(arguments));
        return negated(m, equals(m, 32, low_bits(m, result, 32), 0));
    }
    }
}

/* Only for the inputs that fail, on which cmocka reads the strings too. */
static void read_shown_text(machine *m, shown_text *out, value text, value fails)
{
    for (size_t i = 0; i < SHOWN_CHARACTERS && machine_may(m, fails); i++) {
        out->characters[i] = machine_load_if(m, fails, plus(m, text, i), 1);
        fails = both(m, fails, negated(m, equals(m, 8, out->characters[i], 0)));
    }
}

static void read_evidence(machine *m, comparison *c, value fails)
{
    const value sides[] = {c->actual, c->rule->operands[0]};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (c->rule->kind == RULE_STRING)
            read_shown_text(m, &c->texts[i], sides[i], fails);
        else if (c->rule->kind == RULE_MEMORY && !c->rule->inverted && machine_may(m, fails))
            c->bytes[i] = machine_load_if(m, fails, sum(m, sides[i], c->offset), 1);
    }
}

/* cmocka has lost the type, and a number with the top bit set was most likely negative. */
static void write_number(wording *w, const char *before, value x)
{
    uint64_t bits = evaluated(w, x);
    write_format(&w->out, "%s%" PRId64, before, (int64_t)bits);
    if (bits > 9)
        write_format(&w->out, " (0x%" PRIx64 ")", bits);
}

static void write_string(wording *w, const char *before, const shown_text *text)
{
    write_format(&w->out, "%s\"", before);
    size_t length = 0;
    for (; length < SHOWN_CHARACTERS; length++) {
        unsigned byte = (unsigned)evaluated(w, text->characters[length]);
        if (!byte)
            break;
        write_escaped(&w->out, (uint8_t)byte);
    }
    write_text(&w->out, length == SHOWN_CHARACTERS ? "\"..." : "\"");
}

static void write_difference(wording *w, const comparison *c)
{
    if (c->rule->inverted)
        write_format(&w->out, "all %" PRIu64 " bytes are equal",
                     evaluated(w, c->rule->operands[1]));
    else
        write_format(&w->out, "0x%02" PRIx64 " != 0x%02" PRIx64 " at offset %" PRIu64,
                     evaluated(w, c->bytes[0]), evaluated(w, c->bytes[1]), evaluated(w, c->offset));
}

static void describe(const check *self, const model *witness, char *text, size_t capacity)
{
    const comparison *c = (const comparison *)self;
    const rule *r = c->rule;
    wording w = {writer_to_buffer(text, capacity), c->pool, witness};
    const char *relation = r->inverted ? " == " : " != ";
    write_text(&w.out, self->message);
    write_text(&w.out, ": ");
    if (r->kind == RULE_MEMORY) {
        write_difference(&w, c);
    } else if (r->kind == RULE_STRING) {
        write_string(&w, "", &c->texts[0]);
        write_string(&w, relation, &c->texts[1]);
    } else {
        write_number(&w, "", c->actual);
    }
    if (r->kind == RULE_VALUE) {
        write_number(&w, relation, r->operands[0]);
    } else if (r->kind == RULE_RANGE || r->kind == RULE_SIGNED_RANGE) {
        write_number(&w, r->inverted ? " is between " : " is not between ", r->operands[0]);
        write_number(&w, " and ", r->operands[1]);
    } else if (r->kind == RULE_SET) {
        write_text(&w.out, r->inverted ? " is in the set" : " is not in the set");
    } else if (r->kind == RULE_CUSTOM) {
        write_text(&w.out, " is refused by the check function");
    }
}

void rule_enforce(machine *m, const rule *r, value actual, source_line where, const char *topic)
{
    comparison c = {.pool = m->pool, .rule = r, .actual = actual};
    value fails = holds(m, &c);
    fails = r->inverted ? fails : negated(m, fails);
    if (is_false(fails))
        return;
    read_evidence(m, &c, fails);
    c.check = (check){.fails = value_term(m->pool, fails, 1),
                      .kind = FAULT_ASSERTION,
                      .message = topic,
                      .describe = describe};
    check_at(m, where, &c.check);
}
