/* Writes a term as an S-expression for people to read. */
#include <inttypes.h>
#include <stdio.h>

#include "expr/float_term.h"
#include "expr/store.h"

/* The text of a term that shares operands can be exponentially long, so both are bounded. */
enum { MOST_LEVELS = 24, MOST_NODES = 400 };

typedef struct {
    const term_pool *pool;
    char *buffer;
    size_t size, length;
    unsigned nodes_left;
} writer;

static void write_text(writer *w, const char *text)
{
    for (; *text; text++, w->length++)
        if (w->length + 1 < w->size)
            w->buffer[w->length] = *text;
}

static void write_number(writer *w, const char *prefix, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    write_text(w, prefix);
    write_text(w, digits);
}

static void write_constant(writer *w, term t)
{
    wide value = constant_wide(w->pool, t);
    unsigned length = wide_length(&value);
    write_text(w, length ? "0x" : "0x0");
    for (unsigned digit = (length + 3) / 4; digit-- > 0;) {
        char text[2] = {"0123456789abcdef"[value.words[digit / 16] >> digit % 16 * 4 & 15]};
        write_text(w, text);
    }
    write_number(w, ":", term_width(w->pool, t));
}

static void write_float_parameters(writer *w, float_operation op)
{
    static const char *const roundings[] = {"", " down", " up", " to-zero", " away"};
    static const char *const relations[] = {"", " <", " ==", " <=", " >", " <>", " >=", " ordered"};
    if (!float_compares(op))
        write_number(w, " ", op.target);
    write_text(w, float_compares(op) ? relations[op.relations] : roundings[op.rounding]);
    write_text(w, op.flushes_operands ? " daz" : "");
    write_text(w, op.flushes_result ? " ftz" : "");
    write_text(w, op.gives_flags ? " flags" : "");
}

/* What the operands do not tell. */
static void write_parameters(writer *w, const term_node *node)
{
    switch (op_form(node->op)) {
    case FORM_EXTRACT:
        write_number(w, " ", node->value);
        write_number(w, " ", node->width);
        break;
    case FORM_SEXT:
        write_number(w, " ", node->width);
        break;
    case FORM_FLOAT:
        write_float_parameters(w, float_operation_of(node));
        break;
    case FORM_INTERNAL:
    case FORM_UNARY:
    case FORM_BINARY:
    case FORM_PREDICATE:
    case FORM_CONST:
    case FORM_VARIABLE:
    case FORM_ITE:
    case FORM_CONCAT:
        break;
    }
}

static void write_term(writer *w, term t, unsigned level)
{
    const term_node *node = term_at(w->pool, t);
    if (node->op == OP_CONST) {
        write_constant(w, t);
    } else if (node->op == OP_VARIABLE) {
        write_number(w, node->uninitialized ? "unwritten" : "byte", node->value);
    } else if (level == MOST_LEVELS || w->nodes_left == 0) {
        write_text(w, "...");
    } else {
        w->nodes_left--;
        write_text(w, "(");
        write_text(w,
                   node->op == OP_FLOAT ? float_name(float_operation_of(node)) : op_name(node->op));
        for (unsigned i = 0; i < node->arity; i++) {
            write_text(w, " ");
            write_term(w, node->operands[i], level + 1);
        }
        write_parameters(w, node);
        write_text(w, ")");
    }
}

size_t term_format(const term_pool *pool, term t, char *buffer, size_t size)
{
    writer w = {pool, buffer, size, 0, MOST_NODES};
    write_term(&w, t, 0);
    if (size)
        buffer[w.length < size ? w.length : size - 1] = '\0';
    return w.length;
}
