#include "native/executor/keywords.h"

#include "native/executor/space.h"
#include "path/question.h"
#include "path/trace.h"

enum { SHORTEST_KEYWORD = 2, LONGEST_KEYWORD = 48, CASE_BIT = 'a' - 'A' };

typedef struct {
    uint8_t text[LONGEST_KEYWORD];
    size_t length;
} keyword;

static bool is_text(uint64_t byte) { return (byte >= ' ' && byte <= '~') || byte == '\n'; }

/* The character that one byte of the input fails to equal here; else 0. A comparison that ignores
 * case may have become one with either of two. */
static uint8_t missed_character(path *p, term condition)
{
    const term_pool *pool = path_pool(p);
    const term_node *node = term_at(pool, condition);
    if (node->variable >= VARIABLES_MANY || node->uninitialized)
        return 0;
    if (node->op == OP_NOT)
        node = term_at(pool, condition = node->operands[0]);
    if (node->op == OP_OR)
        node = term_at(pool, node->operands[0]);
    for (unsigned i = 0; node->op == OP_EQ && i < 2; i++) {
        const term_node *side = term_at(pool, node->operands[i]);
        if (side->op == OP_CONST && side->width <= 64 && is_text(side->value)) {
            uint8_t character = (uint8_t)side->value;
            return path_evaluate(p, condition) ? 0 : character;
        }
    }
    return 0;
}

static bool read_constant(executor *ex, uint64_t address, uint8_t *byte)
{
    const page *p = readable_page(ex, address);
    if (!p || page_state(p, address % PAGE_BYTES) != CELL_CONSTANT)
        return false;
    *byte = p->bytes[address % PAGE_BYTES];
    return true;
}

/* The loop has just read the keyword, so its first page is at hand. */
static bool read_keyword(executor *ex, uint64_t address, uint8_t first, keyword *found)
{
    uint8_t byte;
    if (!was_read_lately(ex, address) || !read_constant(ex, address, &byte) ||
        (byte | CASE_BIT) != (first | CASE_BIT))
        return false;
    for (found->length = 0; is_text(byte) && found->length < LONGEST_KEYWORD;) {
        found->text[found->length++] = byte;
        if (!read_constant(ex, address + found->length, &byte))
            return false;
    }
    return !byte && found->length >= SHORTEST_KEYWORD;
}

/* The pointer or the index may have moved on already. */
static bool read_near(executor *ex, uint64_t address, uint8_t first, keyword *found)
{
    return read_keyword(ex, address, first, found) || read_keyword(ex, address - 1, first, found);
}

static bool find_keyword(executor *ex, uint8_t first, keyword *found)
{
    const value *registers = ex->state.cpu.registers;
    for (unsigned base = 0; base < REGISTER_COUNT; base++) {
        uint64_t start = registers[base].bits;
        if (!is_constant(registers[base]) || !was_read_lately(ex, start))
            continue;
        if (read_near(ex, start, first, found))
            return true;
        for (unsigned index = 0; index < REGISTER_COUNT; index++)
            if (is_constant(registers[index]) && registers[index].bits - 1 < LONGEST_KEYWORD &&
                read_near(ex, start + registers[index].bits, first, found))
                return true;
    }
    return false;
}

void keywords_look(executor *ex, term condition)
{
    path *p = executor_path(ex);
    uint8_t first = missed_character(p, condition);
    keyword found;
    if (first && find_keyword(ex, first, &found))
        trace_keyword(p, condition, found.text, found.length);
}
