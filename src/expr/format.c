/* Writes a term as an S-expression for people to read. */
#include <inttypes.h>
#include <stdio.h>

#include "expr/store.h"

/* The text of a term that shares operands can be exponentially long, so both are bounded. */
enum { MOST_LEVELS = 24, MOST_NODES = 400 };

static const char *const operator_names[OP_COUNT] = {
    [OP_NOT] = "not",         [OP_AND] = "and",   [OP_OR] = "or",      [OP_XOR] = "xor",
    [OP_ADD] = "add",         [OP_SUB] = "sub",   [OP_MUL] = "mul",    [OP_UDIV] = "udiv",
    [OP_UREM] = "urem",       [OP_SDIV] = "sdiv", [OP_SREM] = "srem",  [OP_SHL] = "shl",
    [OP_LSHR] = "lshr",       [OP_ASHR] = "ashr", [OP_EQ] = "eq",      [OP_ULT] = "ult",
    [OP_SLT] = "slt",         [OP_ITE] = "ite",   [OP_SEXT] = "sext",  [OP_CONCAT] = "concat",
    [OP_EXTRACT] = "extract", [OP_NONE] = "none", [OP_TUPLE] = "tuple"};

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
        write_text(w, operator_names[node->op]);
        for (unsigned i = 0; i < node->arity; i++) {
            write_text(w, " ");
            write_term(w, node->operands[i], level + 1);
        }
        if (node->op == OP_EXTRACT)
            write_number(w, " ", node->value);
        if (node->op == OP_EXTRACT || node->op == OP_SEXT)
            write_number(w, " ", node->width);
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
