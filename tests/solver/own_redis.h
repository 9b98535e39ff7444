/* A Redis server of the caller's own, which saves nothing. */
#ifndef TESTS_SOLVER_OWN_REDIS_H
#define TESTS_SOLVER_OWN_REDIS_H

#include <stdbool.h>
#include <sys/types.h>

/* It also listens here, in the working folder. */
#define OWN_REDIS_SOCKET "redis.sock"

typedef struct {
    pid_t process;
    char address[32]; /* "redis://127.0.0.1:PORT" */
} own_redis;

/* `setting` and `value` are one more line of its configuration. */
bool own_redis_start(own_redis *server, const char *setting, const char *value);

/* Also takes a zeroed server, or one that has been stopped. */
void own_redis_stop(own_redis *server);

#endif
