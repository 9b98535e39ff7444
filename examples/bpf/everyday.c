#include "everyday.h"

#include <stddef.h>

const char *const everyday_filters[] = {
    "tcp port 80",
    "udp port 53",
    "vlan and udp",
    "ip[2:2] > 576",
    "icmp or icmp6",
    "arp or rarp",
    "host 192.0.2.1",
    "net 10.0.0.0/8 and not port 22",
    "host 192.0.2.1 or host 192.0.2.2",
    "tcp port 80 or tcp port 443",
    "port 67 or port 68",
    "tcp portrange 6000-6063",
    "ip6 and tcp dst port 443",
    "ether broadcast or ip multicast",
    "greater 1000 and not tcp",
    "tcp[tcpflags] & (tcp-syn|tcp-fin) != 0",
    "icmp[icmptype] != icmp-echo and icmp[icmptype] != icmp-echoreply",
    "ether[0] & 1 = 0 and ip[16] >= 224",
    "tcp port 80 and (((ip[2:2] - ((ip[0]&0xf)<<2)) - ((tcp[12]&0xf0)>>2)) != 0)",
    NULL,
};
