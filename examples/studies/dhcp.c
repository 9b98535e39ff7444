#include "dhcp.h"

#include <stdbool.h>
#include <string.h>

/* Where the fields start. */
enum { OP = 0, HLEN = 2, CHADDR = 28, SNAME = 44, BOOT_FILE = 108, COOKIE = 236, OPTIONS = 240 };
enum { PAD = 0, HOST_NAME = 12, REQUESTED_ADDRESS = 50, OVERLOAD = 52, TYPE = 53, END = 255 };
enum { FILE_HOLDS_OPTIONS = 1, SNAME_HOLDS_OPTIONS = 2 };
enum { BOOT_REQUEST = 1, DISCOVER = 1, REQUEST = 3 };
enum { POOL_FIRST = 0x0a000010, POOL_LAST = 0x0a0000fe };

typedef struct {
    const uint8_t *value; /* NULL if the option is absent */
    size_t length;
} option;

typedef struct {
    option type, requested_address, host_name, overload;
} request;

static void note_option(request *found, uint8_t code, option next)
{
    if (code == TYPE && next.length == 1)
        found->type = next;
    else if (code == OVERLOAD && next.length == 1)
        found->overload = next;
    else if (code == REQUESTED_ADDRESS && next.length == 4)
        found->requested_address = next;
    else if (code == HOST_NAME)
        found->host_name = next;
}

/* Returns false if the field is malformed. */
static bool parse_field(const uint8_t *packet, size_t at, size_t end, request *found)
{
    while (at < end && packet[at] != END) {
        uint8_t code = packet[at++];
        if (code != PAD) {
#ifdef CORRECTED
            if (at == end || packet[at] > end - at - 1)
                return false;
#endif
            option next = {packet + at + 1, packet[at]};
            note_option(found, code, next);
            at += 1 + next.length;
        }
    }
    return true;
}

static bool parse_options(const uint8_t *packet, size_t size, request *found)
{
    if (!parse_field(packet, OPTIONS, size, found))
        return false;
    uint8_t overload = found->overload.value ? found->overload.value[0] : 0;
    if (overload & FILE_HOLDS_OPTIONS && !parse_field(packet, BOOT_FILE, COOKIE, found))
        return false;
    return !(overload & SNAME_HOLDS_OPTIONS) || parse_field(packet, SNAME, BOOT_FILE, found);
}

static uint32_t read_address(option address)
{
    uint32_t value = 0;
    for (int i = 0; address.value && i < 4; i++)
        value = value << 8 | address.value[i];
    return value;
}

static void record_host_name(dhcp_lease *lease, option name)
{
    size_t room = sizeof lease->host_name - 1;
    memset(lease->host_name, 0, sizeof lease->host_name);
    if (name.value)
        memcpy(lease->host_name, name.value, name.length < room ? name.length : room);
}

dhcp_answer dhcp_serve(const uint8_t *packet, size_t size, dhcp_lease *lease)
{
    static const uint8_t cookie[] = {99, 130, 83, 99};
    if (size < OPTIONS || packet[OP] != BOOT_REQUEST ||
        packet[HLEN] != sizeof lease->hardware_address ||
        memcmp(packet + COOKIE, cookie, sizeof cookie) != 0)
        return DHCP_SILENCE;
    request found = {0};
    if (!parse_options(packet, size, &found) || !found.type.value)
        return DHCP_SILENCE;
    uint8_t type = found.type.value[0];
    if (type != DISCOVER && type != REQUEST)
        return DHCP_SILENCE;

    uint32_t wanted = read_address(found.requested_address);
    bool in_pool = wanted >= POOL_FIRST && wanted <= POOL_LAST;
    if (type == REQUEST && !in_pool)
        return DHCP_NAK;
    lease->address = in_pool ? wanted : POOL_FIRST;
    memcpy(lease->hardware_address, packet + CHADDR, sizeof lease->hardware_address);
    record_host_name(lease, found.host_name);
    return type == REQUEST ? DHCP_ACK : DHCP_OFFER;
}
