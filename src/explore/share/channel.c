#include "explore/share/channel.h"

#include <string.h>

#include "support/process.h"

enum { READ_AT_ONCE = 1 << 16 };

channel channel_on(heap *h, int socket)
{
    return (channel){socket, false, {.heap = h}, {.heap = h}, {.heap = h}, 0};
}

void channel_free(channel *c)
{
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

static const wait_limit no_wait = {0};

void channel_flush(channel *c, bool wait)
{
    /* A message that lost a piece must never be sent. */
    c->closed |= c->outgoing.heap->exhausted;
    if (c->closed)
        return;
    transfer sent = process_send(c->socket, c->outgoing.bytes.items, c->outgoing.bytes.count,
                                 wait ? NULL : &no_wait);
    c->closed = sent.end == TRANSFER_CLOSED;
    drop_front(&c->outgoing, sent.count);
}

bool channel_fill(channel *c, bool wait)
{
    encoder *in = &c->incoming;
    drop_front(in, c->consumed);
    c->consumed = 0;
    c->closed |= !vector_reserve(in->heap, &in->bytes, in->bytes.count + READ_AT_ONCE);
    if (c->closed)
        return false;
    transfer got = process_receive(c->socket, in->bytes.items + in->bytes.count, 1, READ_AT_ONCE,
                                   wait ? NULL : &no_wait);
    c->closed = got.end == TRANSFER_CLOSED;
    in->bytes.count += got.count;
    return got.count > 0;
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
