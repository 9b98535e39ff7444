/* A re-creation of a DHCP server's handling of one request, after RFC 2131 and RFC 2132; not any
 * real server's code. Unless CORRECTED is defined, it has defects of the kind that EXE found: it
 * trusts the lengths of options, and so reads past the end of the packet. */
#ifndef DHCP_H
#define DHCP_H

#include <stddef.h>
#include <stdint.h>

typedef enum { DHCP_SILENCE = 0, DHCP_OFFER = 2, DHCP_ACK = 5, DHCP_NAK = 6 } dhcp_answer;

typedef struct {
    uint32_t address;
    uint8_t hardware_address[6];
    char host_name[32];
} dhcp_lease;

/* Fills in the lease for an offer or an acknowledgement. */
dhcp_answer dhcp_serve(const uint8_t *packet, size_t size, dhcp_lease *lease);

#endif
