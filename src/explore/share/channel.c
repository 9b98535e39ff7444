#include "explore/share/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_AT_ONCE = 1 << 16 };

channel channel_on(heap *h, int socket)
{
    return (channel){socket, false, {.heap = h}, {.heap = h}, {.heap = h}, 0};
}

void channel_close(channel *c)
{
    if (c->socket >= 0)
        close(c->socket);
    c->socket = -1;
    c->closed = true;
    encoder_free(&c->message);
    encoder_free(&c->outgoing);
    encoder_free(&c->incoming);
    c->consumed = 0;
}

void channel_queue(channel *c, message_kind kind)
{
    put_number(&c->outgoing, kind);
    put_bytes(&c->outgoing, c->message.bytes.items, c->message.bytes.count);
    c->message.bytes.count = 0;
}

static void drop_front(encoder *e, size_t count)
{
    e->bytes.count -= count;
    if (count)
        memmove(e->bytes.items, e->bytes.items + count, e->bytes.count);
}

/* Returns false if the socket would block and the caller will not wait. */
static bool handle_failure(channel *c, short event, bool wait)
{
    if (errno != EAGAIN)
        c->closed = errno != EINTR;
    else if (wait)
        poll(&(struct pollfd){.fd = c->socket, .events = event}, 1, -1);
    return wait || errno != EAGAIN;
}

void channel_flush(channel *c, bool wait)
{
    /* A message that lost a piece must never be sent. */
    c->closed |= c->outgoing.heap->exhausted;
    size_t sent = 0;
    while (!c->closed && sent < c->outgoing.bytes.count) {
        ssize_t count = send(c->socket, c->outgoing.bytes.items + sent,
                             c->outgoing.bytes.count - sent, MSG_NOSIGNAL);
        if (count >= 0)
            sent += (size_t)count;
        else if (!handle_failure(c, POLLOUT, wait))
            break;
    }
    drop_front(&c->outgoing, sent);
}

bool channel_fill(channel *c, bool wait)
{
    encoder *in = &c->incoming;
    drop_front(in, c->consumed);
    c->consumed = 0;
    c->closed |= !vector_reserve(in->heap, &in->bytes, in->bytes.count + READ_AT_ONCE);
    while (!c->closed) {
        ssize_t count = recv(c->socket, in->bytes.items + in->bytes.count, READ_AT_ONCE, 0);
        if (count >= 0) {
            in->bytes.count += (size_t)count;
            c->closed = count == 0;
            return count > 0;
        }
        if (!handle_failure(c, POLLIN, wait))
            break;
    }
    return false;
}

bool channel_next(channel *c, message_kind *kind, decoder *contents)
{
    if (c->consumed == c->incoming.bytes.count)
        return false;
    const uint8_t *start = c->incoming.bytes.items;
    decoder d = {start + c->consumed, start + c->incoming.bytes.count, false};
    *kind = (message_kind)take_below(&d, MESSAGE_KINDS);
    *contents = take_bytes(&d);
    if (!d.failed)
        c->consumed = (size_t)(d.at - start);
    return !d.failed;
}
