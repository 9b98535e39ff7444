#include "solver/own_redis.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ATTEMPTS = 3, PAUSE_NANOSECONDS = 5000000, MOST_PAUSES = 4000 };

/* 0 on failure, with which Redis does not listen on TCP. */
static unsigned unused_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    bool bound = bind(probe, (struct sockaddr *)&address, size) == 0 &&
                 getsockname(probe, (struct sockaddr *)&address, &size) == 0;
    close(probe);
    return bound ? ntohs(address.sin_port) : 0;
}

/* Redis makes its socket only once it has the port, so a port that another took is never used. */
static bool await_socket(own_redis *server)
{
    for (int pauses = 0; pauses < MOST_PAUSES; pauses++) {
        bool is_made = access(OWN_REDIS_SOCKET, F_OK) == 0;
        nanosleep(&(struct timespec){0, PAUSE_NANOSECONDS}, NULL);
        if (waitpid(server->process, NULL, WNOHANG) != 0) {
            server->process = 0;
            return false;
        }
        if (is_made)
            return true;
    }
    return false;
}

bool own_redis_start(own_redis *server, const char *setting, const char *value)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        char port[8];
        snprintf(port, sizeof port, "%u", unused_port());
        snprintf(server->address, sizeof server->address, "redis://127.0.0.1:%s", port);
        unlink(OWN_REDIS_SOCKET);
        server->process = fork();
        if (server->process == 0) {
            execl(REDIS_SERVER, REDIS_SERVER, "--bind", "127.0.0.1", "--port", port, "--unixsocket",
                  OWN_REDIS_SOCKET, "--save", "", "--appendonly", "no", "--logfile", "/dev/null",
                  setting, value, (char *)NULL);
            _exit(1);
        }
        if (server->process > 0 && await_socket(server))
            return true;
        own_redis_stop(server);
    }
    return false;
}

void own_redis_stop(own_redis *server)
{
    if (server->process > 0) {
        kill(server->process, SIGKILL);
        waitpid(server->process, NULL, 0);
    }
    server->process = 0;
}
