/* Proves that two filters treat all packets alike, or finds a packet that tells them apart. */
#ifndef BPF_COMPARE_H
#define BPF_COMPARE_H

#include "filter.h"

typedef enum { EQUIVALENT, DIFFERENT, UNDECIDED } relation;

typedef struct {
    relation outcome;
    uint64_t paths;
    packet witness;     /* if DIFFERENT; pcap_offline_filter() has confirmed it */
    const char *reason; /* if UNDECIDED; valid until the context's next use */
} comparison;

comparison compare_filters(sx_context *cx, const filter pair[2], const packet_scope *scope);

/* Takes a comparison that is DIFFERENT and makes its witness as long as any can be, so that the
 * filters are equivalent on all longer packets. Returns false if that stays undecided. */
bool lengthen_witness(sx_context *cx, const filter pair[2], const packet_scope *scope,
                      comparison *difference);

#endif
