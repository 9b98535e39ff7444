#include "filter.h"

#include "validate.h"

bool filter_compile(filter *code, const char *expression, int link_type, bool optimize,
                    char error[PCAP_ERRBUF_SIZE])
{
    pcap_t *compiler = pcap_open_dead(link_type, LONGEST_PACKET);
    if (!compiler) {
        snprintf(error, PCAP_ERRBUF_SIZE, "out of memory");
        return false;
    }
    bool compiled = pcap_compile(compiler, code, expression, optimize, PCAP_NETMASK_UNKNOWN) == 0;
    if (!compiled)
        snprintf(error, PCAP_ERRBUF_SIZE, "%s", pcap_geterr(compiler));
    pcap_close(compiler);
    if (!compiled)
        return false;

    unsigned at;
    const char *flaw = find_flaw(code, &at);
    if (flaw) {
        snprintf(error, PCAP_ERRBUF_SIZE, "instruction %u of libpcap's code %s", at, flaw);
        pcap_freecode(code);
    }
    return !flaw;
}

uint32_t filter_run(const filter *code, const packet *sample)
{
    struct pcap_pkthdr header = {.caplen = sample->captured_length, .len = sample->wire_length};
    return (uint32_t)pcap_offline_filter(code, &header, sample->bytes);
}
