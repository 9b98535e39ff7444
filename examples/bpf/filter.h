/* The real libpcap, as the compiler of filters and as the judge of every packet found. */
#ifndef BPF_FILTER_H
#define BPF_FILTER_H

#include <pcap/pcap.h>

#include "packet.h"

typedef struct bpf_program filter;

/* Compiles and validates a tcpdump expression; release the result with pcap_freecode(). */
bool filter_compile(filter *code, const char *expression, int link_type, bool optimize,
                    char error[PCAP_ERRBUF_SIZE]);

/* What pcap_offline_filter() returns: the number of bytes to keep, so 0 rejects. */
uint32_t filter_run(const filter *code, const packet *sample);

#endif
