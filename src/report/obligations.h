/* What some path of a search must get to do, if the verdict is to mean anything. No single path can
 * tell that none did, so these are gathered from all paths and workers. */
#ifndef REPORT_OBLIGATIONS_H
#define REPORT_OBLIGATIONS_H

#include <stdint.h>

#include "support/vector.h"

typedef struct {
    uint64_t key;
    char *gap; /* for the report, if it is never met */
    bool is_met;
} obligation;

typedef VECTOR(obligation) obligation_list;

/* Lists it unless its key is known. Once met, it stays so. */
void obligation_note(heap *h, obligation_list *list, uint64_t key, const char *gap, bool is_met);
void obligations_clear(heap *h, obligation_list *list);

#endif
