#include "harness/flip/support.h"

#include <stdlib.h>

enum { NEIGHBOURS_AT_EACH_END = 24, MOST_NARROW_BYTES = 16 };

static void add_variable(flipper *f, support *s, uint32_t number)
{
    uint32_t offset = number - f->first_variable;
    if (number - f->first_size_variable < f->size_variables)
        s->has_size = true;
    else if (offset >= f->size)
        s->has_others = true;
    else
        s->count += vector_push(f->heap, &f->offsets, offset);
}

static uint32_t cost_of(const term_node *node)
{
    term_op op = node->op;
    if (op == OP_CONCAT || op == OP_EXTRACT || op == OP_SEXT || op == OP_NOT)
        return 0;
    bool divides = op == OP_UDIV || op == OP_UREM || op == OP_SDIV || op == OP_SREM;
    return divides || op == OP_FLOAT ? 2U * node->width : op == OP_MUL ? node->width / 2U : 1;
}

support support_of(flipper *f, term t, size_t most_operations)
{
    support s = {.first = (uint32_t)f->offsets.count};
    marks_clear(&f->seen);
    f->pending.count = 0;
    (void)vector_push(f->heap, &f->pending, t);
    for (size_t operations = 0; f->pending.count && !s.is_wide;) {
        term current = vector_pop(&f->pending);
        const term_node *node = term_at(f->pool, current);
        bool is_leaf = node->variable != VARIABLES_MANY;
        /* Variables have the odd marks, and terms the even ones. */
        if (node->variable == VARIABLES_NONE ||
            !marks_add(f->heap, &f->seen, is_leaf ? 2 * node->variable + 1 : 2 * current))
            continue;
        if (is_leaf)
            add_variable(f, &s, node->variable);
        for (unsigned i = 0; !is_leaf && i < node->arity; i++)
            (void)vector_push(f->heap, &f->pending, node->operands[i]);
        s.cost += is_leaf ? 0 : cost_of(node);
        s.is_wide = !is_leaf && ++operations > most_operations;
    }
    return s;
}

static int compare_words(const void *a, const void *b)
{
    uint64_t ours = *(const uint64_t *)a, theirs = *(const uint64_t *)b;
    return (ours > theirs) - (ours < theirs);
}

static uint64_t reader_of(uint32_t offset, uint32_t event)
{
    return (uint64_t)offset << 32 | event;
}

size_t support_index(flipper *f)
{
    size_t reach = 0;
    f->supports.count = f->offsets.count = f->readers.count = 0;
    for (uint32_t i = 0; i < f->trace.events.count; i++) {
        const trace_event *event = event_at(f, i);
        support s = support_of(f, event->holds, SMALL_TERM);
        s.is_wide |= s.count > MOST_NARROW_BYTES;
        bool constrains = !s.is_wide && event->kind != EVENT_CHECK;
        for (uint32_t k = 0; k < s.count; k++) {
            reach = greater(reach, offset_in(f, s, k) + 1);
            if (constrains)
                (void)vector_push(f->heap, &f->readers, reader_of(offset_in(f, s, k), i));
        }
        if (constrains && s.has_size)
            (void)vector_push(f->heap, &f->readers, reader_of(THE_SIZE, i));
        if (s.is_wide) {
            f->offsets.count = s.first;
            s.count = 0;
        }
        (void)vector_push(f->heap, &f->supports, s);
    }
    if (f->readers.count)
        qsort(f->readers.items, f->readers.count, sizeof *f->readers.items, compare_words);
    return reach;
}

static size_t first_reader_from(const flipper *f, uint64_t key)
{
    size_t least = 0, end = f->readers.count;
    while (least < end) {
        size_t middle = least + (end - least) / 2;
        if (f->readers.items[middle] < key)
            least = middle + 1;
        else
            end = middle;
    }
    return least;
}

void find_neighbours(flipper *f, uint32_t offset, uint32_t event)
{
    size_t first = first_reader_from(f, reader_of(offset, 0));
    size_t end = first_reader_from(f, reader_of(offset, event));
    for (size_t i = first; i < end; i++) {
        if (i - first == NEIGHBOURS_AT_EACH_END && end - i > NEIGHBOURS_AT_EACH_END)
            i = end - NEIGHBOURS_AT_EACH_END;
        uint32_t neighbour = (uint32_t)f->readers.items[i];
        if (marks_add(f->heap, &f->chosen, neighbour))
            (void)vector_push(f->heap, &f->neighbours, neighbour);
    }
}

size_t count_neighbours(const flipper *f, uint32_t offset, uint32_t event)
{
    return first_reader_from(f, reader_of(offset, event)) -
           first_reader_from(f, reader_of(offset, 0));
}

uint32_t last_reader(const flipper *f, uint32_t offset)
{
    size_t end = first_reader_from(f, reader_of(offset, UINT32_MAX));
    return count_neighbours(f, offset, UINT32_MAX) ? (uint32_t)f->readers.items[end - 1] : 0;
}

void clear_neighbours(flipper *f)
{
    marks_clear(&f->chosen);
    f->neighbours.count = 0;
}

static int compare_numbers(const void *a, const void *b)
{
    return compare_words(&(uint64_t){*(const uint32_t *)a}, &(uint64_t){*(const uint32_t *)b});
}

void sort_neighbours(flipper *f)
{
    if (f->neighbours.count)
        qsort(f->neighbours.items, f->neighbours.count, sizeof(uint32_t), compare_numbers);
}
