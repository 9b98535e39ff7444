/* The system's libpcap: a filter that bpf_validate() accepts must run safely in bpf_filter(), and
 * one that bsd_filter.c accepts must get the same answer from both. The bound is the number of
 * arbitrary instructions. */
#include <assert.h>

#include <pcap/pcap.h>

#include "any_block.h"
#include "bsd_filter.h"
#include "study.h"

enum { LONGEST_PACKET = 64 };

/* libpcap leaves the scratch slots unwritten, so the filter starts by clearing them. It also allows
 * jumps backwards, with which a filter need not end; those are left out. */
static instruction *any_filter(size_t count)
{
    instruction *filter = calloc(count, sizeof *filter);
    assert(filter);
    for (uint32_t slot = 0; slot < SCRATCH_SLOTS; slot++)
        filter[slot] = (instruction){.code = ST, .k = slot};
    sx_any_bytes("filter", filter + SCRATCH_SLOTS, (count - SCRATCH_SLOTS) * sizeof *filter);
    for (size_t i = SCRATCH_SLOTS; i < count; i++)
        sx_given((filter[i].code != (JMP | JA)) | (filter[i].k <= INT32_MAX));
    return filter;
}

static void filters_agree(void *bound)
{
    size_t count = SCRATCH_SLOTS + *(size_t *)bound;
    size_t length = sx_any_size("length", 0, LONGEST_PACKET);
    instruction *filter = any_filter(count);
    uint8_t *packet = any_block("packet", length, LONGEST_PACKET);
    const struct bpf_insn *theirs = (const struct bpf_insn *)filter;
    if (bpf_validate(theirs, (int)count)) {
        uint32_t kept = bpf_filter(theirs, packet, length, length);
        assert(!bsd_validate(filter, count) || bsd_run(filter, packet, length) == kept);
    } else {
        assert(!bsd_validate(filter, count));
    }
    free(packet);
    free(filter);
}

const study this_study = {.property = filters_agree, .bound = 2, .options = ""};
