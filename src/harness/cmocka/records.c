/* The lists in which the models of cmocka keep mocks and blocks. */
#include "harness/cmocka/models.h"

enum { WORD = sizeof(uint64_t), MOST_RECORDS = 4096 };

/* Offsets in a list. */
enum { COUNT = 0, FIRST_LIVE = WORD, RECORDS = 2 * WORD };

record_list record_list_open(machine *m, const char *what, size_t field_count)
{
    return (record_list){m, what, field_count,
                         machine_static(m, what, RECORDS + MOST_RECORDS * field_count * WORD)};
}

static value word_at(const record_list *list, uint64_t offset)
{
    return machine_load(list->machine, plus(list->machine, list->start, offset), WORD);
}

static void set_word(const record_list *list, uint64_t offset, value x)
{
    machine_store(list->machine, plus(list->machine, list->start, offset), WORD, x);
}

static uint64_t field_offset(const record_list *list, uint64_t index, size_t field)
{
    return RECORDS + (index * list->field_count + field) * WORD;
}

uint64_t record_count(const record_list *list)
{
    return machine_enumerate(list->machine, word_at(list, COUNT));
}

value record_get(const record_list *list, uint64_t index, size_t field)
{
    return word_at(list, field_offset(list, index, field));
}

uint64_t record_number(const record_list *list, uint64_t index, size_t field)
{
    return machine_enumerate(list->machine, record_get(list, index, field));
}

void record_set(const record_list *list, uint64_t index, size_t field, value x)
{
    set_word(list, field_offset(list, index, field), x);
}

uint64_t record_first_live(const record_list *list)
{
    uint64_t count = record_count(list);
    uint64_t first = machine_enumerate(list->machine, word_at(list, FIRST_LIVE));
    while (count > first && record_number(list, count - 1, 0) == 0)
        count--;
    while (first < count && record_number(list, first, 0) == 0)
        first++;
    if (first == count)
        first = count = 0;
    set_word(list, COUNT, constant(count));
    set_word(list, FIRST_LIVE, constant(first));
    return first;
}

static uint64_t close_up(const record_list *list)
{
    uint64_t kept = 0;
    for (uint64_t i = 0; i < MOST_RECORDS; i++) {
        take_step(list->machine);
        if (record_number(list, i, 0) == 0)
            continue;
        for (size_t field = 0; field < list->field_count; field++)
            record_set(list, kept, field, record_get(list, i, field));
        kept++;
    }
    set_word(list, FIRST_LIVE, constant(0));
    return kept;
}

void record_append(const record_list *list, const value *fields)
{
    uint64_t count = record_count(list);
    if (count == MOST_RECORDS && (count = close_up(list)) == MOST_RECORDS)
        machine_give_up(list->machine, "there are more than %d %s at once", MOST_RECORDS,
                        list->what);
    for (size_t field = 0; field < list->field_count; field++)
        record_set(list, count, field, fields[field]);
    set_word(list, COUNT, constant(count + 1));
}
