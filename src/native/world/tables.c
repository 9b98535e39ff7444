#include "native/world/tables.h"

#include <string.h>

#include "native/layout.h"
#include "path/access.h"

/* Row 0 of a key holds the table's last row. */
enum { COLUMN_BYTES = (MOST_ROWS + 1) * WORD_BYTES };

typedef struct {
    column key, last;
    const char *rows;
} table;

static const table tables[] = {
    {DESCRIPTOR_OPENING, DESCRIPTOR_FLAGS, "descriptors"},
    {OPENING_NODE, OPENING_OFFSET, "open files"},
    {NODE_KIND, NODE_STATE, "files"},
    {ENTRY_FOLDER, ENTRY_NODE, "names of files"},
    {MAPPING_ADDRESS, MAPPING_WRITABLE, "mappings"},
    {WATCH_POLLER, WATCH_DATA, "descriptors under epoll"},
    {PACKET_DATA, PACKET_TAKEN, "packets"},
};

static const table *table_of(column c)
{
    const table *t = tables;
    while (t->last < c)
        t++;
    return t;
}

static value address_of(machine *m, column c, row r)
{
    const table *t = table_of(c);
    value start = machine_static(m, t->rows, (uint64_t)(t->last - t->key + 1) * COLUMN_BYTES);
    return plus(m, start, (uint64_t)(c - t->key) * COLUMN_BYTES + r * WORD_BYTES);
}

value cell(machine *m, column c, row r) { return machine_load(m, address_of(m, c, r), WORD_BYTES); }

void set_cell(machine *m, column c, row r, value x)
{
    machine_store(m, address_of(m, c, r), WORD_BYTES, x);
}

uint64_t number_in(machine *m, column c, row r) { return machine_enumerate(m, cell(m, c, r)); }
void set_number(machine *m, column c, row r, uint64_t number)
{
    set_cell(m, c, r, constant(number));
}

row last_row(machine *m, column c) { return number_in(m, table_of(c)->key, 0); }

void reach_row(machine *m, column c, row r)
{
    if (r > MOST_ROWS)
        machine_give_up(m, "a path has more than %d %s", MOST_ROWS, table_of(c)->rows);
    if (r > last_row(m, c))
        set_number(m, table_of(c)->key, 0, r);
}

row add_row(machine *m, column key, value x)
{
    row r = 1;
    for (row last = last_row(m, key); r <= last && number_in(m, key, r);)
        r++;
    reach_row(m, key, r);
    for (column c = key; c <= table_of(key)->last; c++)
        set_cell(m, c, r, c == key ? x : constant(0));
    return r;
}

row find_row(machine *m, column c, uint64_t number, row after)
{
    for (row r = after + 1, last = last_row(m, c); r <= last; r++)
        if (number_in(m, c, r) == number && number_in(m, table_of(c)->key, r))
            return r;
    return 0;
}

uint64_t variable_named(machine *m, const char *name)
{
    return machine_enumerate(m, machine_load(m, machine_static(m, name, WORD_BYTES), WORD_BYTES));
}

void set_variable_named(machine *m, const char *name, uint64_t number)
{
    machine_store(m, machine_static(m, name, WORD_BYTES), WORD_BYTES, constant(number));
}

value text_to_path(machine *m, const char *text)
{
    size_t length = strlen(text);
    value copy = machine_add_object(m, "that names a file", constant(length + 1));
    path_initialize_newest(m->path, (const uint8_t *)text, length);
    return copy;
}

char *text_from_path(machine *m, value text)
{
    size_t size = 1;
    while (machine_pin(m, machine_load(m, plus(m, text, size - 1), 1), "a file's name was pinned"))
        size++;
    char *copy = machine_scratch(m, size);
    for (size_t i = 0; i < size; i++)
        copy[i] = (char)machine_enumerate(m, machine_load(m, plus(m, text, i), 1));
    return copy;
}
