/* Interned strings: names that paths share without counting references. A zeroed table is empty. */
#ifndef SUPPORT_NAMES_H
#define SUPPORT_NAMES_H

#include "support/map.h"
#include "support/vector.h"

typedef struct {
    map by_hash;
    VECTOR(char *) all;
} name_table;

/* The table's copy of `text`, which lives as long as it does; "" when memory runs out. */
const char *name_intern(heap *h, name_table *table, const char *text);
void name_table_free(heap *h, name_table *table);

#endif
