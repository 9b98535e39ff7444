/* What the network delivers: one queue of packets, each of which goes to the socket that reads
 * next. A datagram socket gets a packet at a time. For a stream they are the pieces in which its
 * bytes arrive, and an empty one, or the end of the queue, closes the connection. */
#ifndef NATIVE_WORLD_PACKETS_H
#define NATIVE_WORLD_PACKETS_H

#include "native/world/descriptors.h"

bool is_datagram_socket(machine *m, row node);

/* The path gives up if the node is a socket that has nowhere to send. */
void require_peer(machine *m, row node);

/* Whether a read, or on a listening socket accept(), would return at once. */
bool socket_is_ready(machine *m, row node);

/* Whether the node is a connection that has no more to give. */
bool stream_has_ended(machine *m, row node);

/* For a socket that is not ready: fails with EAGAIN, or ends the path, which would wait for ever.
 */
value wait_for_packet(machine *m, row opening, int flags);

void count_connection(machine *m);

/* What is left of the next packet, and its first bytes. */
value packet_size(machine *m);
span packet_look(machine *m, row opening, value wanted, int flags);
void packet_take(machine *m, row node, value count);

#endif
