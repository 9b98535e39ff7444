/* DHCP-style option walk: symbolic lengths move a symbolic cursor. Two defects are planted:
 * option_length() reads a length that may lie past the end, and lease_share() divides by a
 * field of the packet. */
#include <stddef.h>
#include <stdint.h>

enum { PAD = 0, LEASE = 51, END = 255 };

static size_t option_length(const uint8_t *option) { return option[1]; }

static unsigned lease_share(const uint8_t *value)
{
    volatile unsigned share =
        86400u / (unsigned)(value[0] << 8 | value[1]); /* keeps the division at -O2 */
    return share;
}

int target(const uint8_t *data, size_t size)
{
    int seen = 0;
    for (size_t at = 0; at < size && data[at] != END;) {
        if (data[at] == PAD) {
            at++;
            seen = seen * 5 + 1;
            continue;
        }
        size_t length = option_length(data + at);
        if (at + 2 + length > size)
            return -seen;
        if (data[at] != LEASE || length != 2)
            seen = seen * 5 + 2;
        else if (lease_share(data + at + 2) > 24)
            seen = seen * 5 + 3;
        else
            seen = seen * 5 + 4;
        at += 2 + length;
    }
    return seen;
}
