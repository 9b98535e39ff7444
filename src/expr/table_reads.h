/* Remembers the terms that were built for reads of constant tables. Each path of a parser reads
 * `class[data[i]]` anew, and the term has a node for nearly every entry. */
#ifndef EXPR_TABLE_READS_H
#define EXPR_TABLE_READS_H

#include "expr/term.h"

enum { LARGEST_REMEMBERED_TABLE = 1024 };

/* All that the term of a read depends on. The meaning of `details` is the caller's. */
typedef struct {
    term index;
    uint32_t size;
    uint64_t details[3];
    uint8_t bytes[LARGEST_REMEMBERED_TABLE];
} table_read;

/* TERM_NONE unless this very read has been remembered since the last sweep. */
term table_reads_recall(const term_pool *pool, const table_read *read);
void table_reads_remember(term_pool *pool, const table_read *read, term value);

void table_reads_forget(term_pool *pool);

#endif
