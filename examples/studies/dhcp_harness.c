/* The DHCP server must survive any packet. The bound is the packet's size. The option loop has more
 * paths than can ever be run, so the proof is by induction. Best-first search finds the faults
 * soonest, since depth-first search keeps varying only the loop's last rounds. */
#include "dhcp.h"
#include "study.h"

static int serve(const uint8_t *packet, size_t size)
{
    dhcp_lease lease;
    return dhcp_serve(packet, size, &lease);
}

const study this_study = {
    .target = serve, .bound = 548, .options = "search=best-first max-faults=5"};
