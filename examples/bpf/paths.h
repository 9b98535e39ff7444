/* Finds a packet for each path through a filter. */
#ifndef BPF_PATHS_H
#define BPF_PATHS_H

#include "filter.h"

typedef void packet_sink(const packet *found, void *user);

typedef struct {
    uint64_t accepted, rejected;
    uint64_t disputed; /* packets on which pcap_offline_filter() gives the other verdict */
    const char *gap;   /* why paths may be missing, until the context's next use; else NULL */
} path_census;

/* Hands each packet to `sink`, unless that is NULL. */
path_census list_paths(sx_context *cx, const filter *code, const packet_scope *scope,
                       packet_sink *sink, void *user);

#endif
