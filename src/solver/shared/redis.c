/* The store on a Redis server. */
#include <hiredis.h>
#include <stdlib.h>
#include <string.h>

#include "solver/shared/store.h"

static const char wrong_type[] = "WRONGTYPE", unexpected[] = "the server's reply makes no sense";

typedef struct {
    redisContext *connection;
    redisReply *reply; /* the last */
    const char *failure;
} redis;

static store_reply connect_to(void **store, const cache_uri *uri, const char *name)
{
    redis *server = *store = calloc(1, sizeof *server);
    if (server)
        server->connection = uri->kind == CACHE_REDIS_SOCKET ? redisConnectUnix(name)
                                                             : redisConnect(name, uri->port);
    if (!server || !server->connection)
        return store_failure(STORE_BROKEN, "out of memory");
    if (server->connection->err)
        return store_failure(STORE_BROKEN, server->connection->errstr);
    return (store_reply){.status = STORE_DONE};
}

/* An array, or a string longer than any entry, could fill the memory before it ends. */
static bool may_be_endless(const redisReader *reader)
{
    return reader->ridx > 0 || reader->len > 2 * (size_t)STORE_MOST_BYTES;
}

/* Returns false, with the cause in `server->failure`, if no reply comes. */
static bool command(redis *server, int count, const char **words, const size_t *sizes)
{
    redisContext *c = server->connection;
    if (server->reply)
        freeReplyObject(server->reply);
    server->reply = NULL;
    int status = redisAppendCommandArgv(c, count, words, sizes);
    for (int sent = 0; status == REDIS_OK && !sent;)
        status = redisBufferWrite(c, &sent);
    void *reply = NULL;
    while (status == REDIS_OK && !reply && !may_be_endless(c->reader)) {
        status = redisBufferRead(c);
        if (status == REDIS_OK)
            status = redisGetReplyFromReader(c, &reply);
    }
    server->reply = reply;
    server->failure = status == REDIS_OK ? unexpected : c->errstr;
    return reply != NULL;
}

static store_reply get(void *store, const char *key)
{
    redis *server = store;
    if (!command(server, 2, (const char *[]){"GET", key}, (size_t[]){strlen("GET"), strlen(key)}))
        return store_failure(STORE_BROKEN, server->failure);
    const redisReply *reply = server->reply;
    switch (reply->type) {
    case REDIS_REPLY_NIL:
        return (store_reply){.status = STORE_ABSENT};
    case REDIS_REPLY_STRING:
        return reply->len > STORE_MOST_BYTES ? (store_reply){.status = STORE_FOREIGN}
                                             : (store_reply){STORE_DONE, reply->str, reply->len};
    case REDIS_REPLY_ERROR:
        return strncmp(reply->str, wrong_type, strlen(wrong_type)) == 0
                   ? (store_reply){.status = STORE_FOREIGN}
                   : store_failure(STORE_BROKEN, reply->str);
    default:
        return store_failure(STORE_BROKEN, unexpected);
    }
}

static store_reply put(void *store, const char *key, const void *value, size_t size)
{
    redis *server = store;
    if (!command(server, 3, (const char *[]){"SET", key, value},
                 (size_t[]){strlen("SET"), strlen(key), size}))
        return store_failure(STORE_BROKEN, server->failure);
    if (server->reply->type == REDIS_REPLY_ERROR)
        return store_failure(STORE_REFUSED, server->reply->str);
    return server->reply->type == REDIS_REPLY_STATUS ? (store_reply){.status = STORE_DONE}
                                                     : store_failure(STORE_BROKEN, unexpected);
}

const store_driver redis_driver = {connect_to, get, put};
