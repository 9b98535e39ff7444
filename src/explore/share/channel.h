/* Messages between a worker and the process that started it, over a socket. */
#ifndef EXPLORE_SHARE_CHANNEL_H
#define EXPLORE_SHARE_CHANNEL_H

#include "support/codec.h"

typedef enum {
    /* To a worker. */
    MESSAGE_EXPLORE, /* subspaces */
    MESSAGE_SHARE,   /* another is idle */
    MESSAGE_STOP,
    /* From a worker. */
    MESSAGE_PATHS, /* how many more have finished */
    MESSAGE_INPUT,
    MESSAGE_FAULT,
    MESSAGE_OFFER,    /* subspaces that it gives up */
    MESSAGE_FRONTIER, /* all that is left of its share */
    MESSAGE_REMARKS,  /* those so far */
    MESSAGE_STOPPED,  /* the reason, and the subspaces that it leaves */
    MESSAGE_IDLE,
    MESSAGE_FAILED, /* a status and its message */
    MESSAGE_STATISTICS,
    MESSAGE_PROVED, /* it has covered every input, those of the others included */
    MESSAGE_KINDS
} message_kind;

typedef struct {
    int socket;
    bool closed;
    encoder message; /* the one being written */
    encoder outgoing, incoming;
    size_t consumed;
} channel;

/* The socket stays the caller's to close. */
channel channel_on(heap *h, int socket);
void channel_free(channel *c);

/* Queues what has been put in `c->message` since the last call. */
void channel_queue(channel *c, message_kind kind);

/* Sends what is queued; without `wait`, only as much as fits now. */
void channel_flush(channel *c, bool wait);

/* Reads what has arrived, or with `wait` at least something. That ends earlier messages' lives.
 * Returns whether there was anything. */
bool channel_fill(channel *c, bool wait);

/* Returns false if no whole message has been read. */
bool channel_next(channel *c, message_kind *kind, decoder *contents);

#endif
