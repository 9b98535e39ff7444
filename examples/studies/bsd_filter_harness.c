/* No filter that the BSD validator accepts may misbehave on any packet. The bound is the number of
 * instructions. */
#include "any_block.h"
#include "bsd_filter.h"
#include "study.h"

enum { LONGEST_PACKET = 64 };

static void valid_filters_are_safe(void *bound)
{
    size_t count = *(size_t *)bound, length = sx_any_size("length", 0, LONGEST_PACKET);
    instruction *filter = any_block("filter", count * sizeof *filter, count * sizeof *filter);
    uint8_t *packet = any_block("packet", length, LONGEST_PACKET);
    if (bsd_validate(filter, count))
        bsd_run(filter, packet, length);
    free(packet);
    free(filter);
}

const study this_study = {.property = valid_filters_are_safe, .bound = 3, .options = ""};
