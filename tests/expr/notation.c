#include "expr/notation.h"

#include <stdlib.h>
#include <string.h>

#include "common/unit.h"
#include "expr/float_term.h"
#include "expr/store.h"

typedef struct {
    term_pool *pool;
    const char *rest;
    unsigned width;
} reader;

static const char *const binary_names[OP_COUNT] = {
    [OP_AND] = "and",      [OP_OR] = "or",     [OP_XOR] = "xor",   [OP_ADD] = "add",
    [OP_SUB] = "sub",      [OP_MUL] = "mul",   [OP_UDIV] = "udiv", [OP_UREM] = "urem",
    [OP_SDIV] = "sdiv",    [OP_SREM] = "srem", [OP_SHL] = "shl",   [OP_LSHR] = "lshr",
    [OP_ASHR] = "ashr",    [OP_EQ] = "eq",     [OP_ULT] = "ult",   [OP_SLT] = "slt",
    [OP_CONCAT] = "concat"};

term input_of(term_pool *pool, uint32_t first, unsigned width)
{
    term input = term_variable(pool, first, false);
    for (unsigned bit = 8; bit < width; bit += 8)
        input = term_concat(pool, term_variable(pool, first + bit / 8, false), input);
    return term_extract(pool, input, 0, width);
}

static bool take(reader *r, const char *word)
{
    r->rest += strspn(r->rest, " ");
    size_t length = strlen(word);
    if (strncmp(r->rest, word, length) != 0)
        return false;
    r->rest += length;
    return true;
}

static unsigned read_size(reader *r)
{
    if (take(r, "H"))
        return r->width / 2;
    if (take(r, "W") || *r->rest == ')')
        return r->width;
    char *end;
    unsigned size = (unsigned)strtoul(r->rest, &end, 0);
    r->rest = end;
    return size;
}

static term read_constant(reader *r)
{
    uint64_t words[TERM_MAX_WORDS];
    memset(words, *r->rest == '-' ? 0xff : 0, sizeof words);
    char *end;
    words[0] = strtoull(r->rest, &end, 0);
    assert_ptr_not_equal(end, r->rest);
    r->rest = end;
    return term_const_words(r->pool, take(r, ":") ? read_size(r) : r->width, words);
}

static term read_input(reader *r)
{
    char name = *r->rest++;
    uint32_t first = (uint32_t)(name - 'a') * 2 * TERM_MAX_BITS / 8;
    if (strchr("ab", name))
        return input_of(r->pool, first, 8);
    if (strchr("cd", name))
        return term_ult(r->pool, input_of(r->pool, first, 8), input_of(r->pool, first + 1, 8));
    if (name == 'f')
        return term_float_compare(r->pool, IS_LESS, input_of(r->pool, first, 32),
                                  input_of(r->pool, first + 4, 32));
    if (strchr("gh", name))
        return input_of(r->pool, first, r->width / 2);
    term input = input_of(r->pool, first, r->width);
    if (strchr("pq", name))
        return term_xor(r->pool, input, input_of(r->pool, first + TERM_MAX_BITS / 8, r->width));
    return input;
}

static term read_term(reader *r);

/* What built an operand must not be taken for the rule that applied to the operation. */
static term read_operand(reader *r)
{
    term operand = read_term(r);
    r->pool->store->last_rule = NULL;
    return operand;
}

static term read_operation(reader *r)
{
    term_pool *pool = r->pool;
    for (term_op op = OP_AND; op < OP_COUNT; op++) {
        if (binary_names[op] && take(r, binary_names[op])) {
            term first = read_operand(r);
            return term_binary(pool, op, first, read_operand(r));
        }
    }
    if (take(r, "not"))
        return term_not(pool, read_operand(r));
    if (take(r, "neg"))
        return term_neg(pool, read_operand(r));
    if (take(r, "bswap"))
        return term_bswap(pool, read_operand(r));
    const char *name = r->rest;
    r->rest += strcspn(name, " ");
    term first = read_operand(r);
    if (name[0] == 'z' || name[0] == 's')
        return (name[0] == 'z' ? term_zext : term_sext)(pool, first, read_size(r));
    if (name[0] == 'e') {
        unsigned lowest_bit = read_size(r);
        return term_extract(pool, first, lowest_bit, read_size(r));
    }
    term second = read_operand(r);
    if (name[0] == 'r')
        return (name[3] == 'l' ? term_rotl : term_rotr)(pool, first, second);
    return term_ite(pool, first, second, read_operand(r));
}

static term read_term(reader *r)
{
    if (!take(r, "("))
        return *r->rest >= 'a' && *r->rest <= 'z' ? read_input(r) : read_constant(r);
    term result = read_operation(r);
    assert_true(take(r, ")"));
    return result;
}

term term_from(term_pool *pool, const char *text, unsigned width)
{
    reader r = {pool, text, width};
    term result = read_term(&r);
    assert_string_equal(r.rest, "");
    return result;
}
