/* No filter that Linux's check accepts may misbehave on any packet. The bound is the number of
 * instructions. */
#include "any_block.h"
#include "linux_filter.h"
#include "study.h"

enum { LONGEST_PART = 32 };

static void checked_filters_are_safe(void *bound)
{
    size_t count = *(size_t *)bound;
    size_t header_length = sx_any_size("header_length", 0, LONGEST_PART);
    size_t fragment_length = sx_any_size("fragment_length", 0, LONGEST_PART);
    instruction *filter = any_block("filter", count * sizeof *filter, count * sizeof *filter);
    uint8_t *header = any_block("header", header_length, LONGEST_PART);
    uint8_t *fragment = any_block("fragment", fragment_length, LONGEST_PART);
    socket_buffer packet = {header, fragment, (int)header_length, (int)fragment_length};
    if (linux_check_filter(filter, count))
        linux_run_filter(filter, &packet);
    free(fragment);
    free(header);
    free(filter);
}

const study this_study = {.property = checked_filters_are_safe, .bound = 3, .options = ""};
