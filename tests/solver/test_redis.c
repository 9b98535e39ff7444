/* The shared cache on a server that works, is full, stops, falls silent or talks nonsense. */
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/scratch.h"
#include "solver/own_redis.h"
#include "solver/sharing.h"

static const char by_socket[] = "redis+unix:" OWN_REDIS_SOCKET;
static own_redis server;

static void start_server(void) { assert_true(own_redis_start(&server, "--maxmemory", "0")); }

static int stop_server(void **state)
{
    own_redis_stop(&server);
    return leave_scratch(state);
}

static void processes_share_a_server(void **state)
{
    (void)state;
    start_server();
    check_hits_across_processes(server.address);
    expect_hit(by_socket, PRIME);
}

static void wrong_entries_are_replaced(void **state)
{
    (void)state;
    start_server();
    check_wrong_entries(by_socket);
}

static void a_server_may_refuse(void **state)
{
    (void)state;
    assert_true(own_redis_start(&server, "--maxmemory", "1"));
    expect_warning(by_socket, PRIME, "takes no more entries: OOM");
    own_redis_stop(&server);
    assert_true(own_redis_start(&server, "--requirepass", "for-this-test"));
    expect_warning(by_socket, PRIME, "went on without it: NOAUTH");
}

static void a_server_may_stop(void **state)
{
    (void)state;
    start_server();
    rig r;
    start_sharing(&r, by_socket);
    assert_int_equal(rig_ask(&r, factoring(&r, 0, PRIME)), ANSWER_IMPOSSIBLE);
    own_redis_stop(&server);
    assert_int_equal(rig_ask(&r, factoring(&r, 10, COMPOSITE)), ANSWER_POSSIBLE);
    assert_non_null(strstr(outcome_of(&r).warnings, "went on without it"));
    assert_null(strstr(outcome_of(&r).warnings, "crashed"));
    assert_int_equal(rig_stop(&r), 0);
    expect_warning(by_socket, PRIME, "refused");
}

/* The wait is longer than the query's limit, and is made once. */
static void a_server_may_fall_silent(void **state)
{
    (void)state;
    start_server();
    assert_int_equal(kill(server.process, SIGSTOP), 0);
    rig r;
    start_sharing(&r, server.address);
    r.tuned.options.solver_timeout = 1950000000;
    assert_int_equal(rig_ask(&r, factoring(&r, 0, PRIME)), ANSWER_IMPOSSIBLE);
    r.tuned.options.solver_timeout = UNLIMITED;
    assert_int_equal(rig_ask(&r, factoring(&r, 10, OTHER_PRIME)), ANSWER_IMPOSSIBLE);
    outcome o = outcome_of(&r);
    assert_true(o.misses == 1 && strstr(o.warnings, "did not answer in time"));
    assert_int_equal(rig_stop(&r), 0);
}

/* Answers the first request with `reply`, then sends `filler` for ever, if there is any. */
static void start_mock(const char *reply, const char *filler)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = OWN_REDIS_SOCKET};
    unlink(OWN_REDIS_SOCKET);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 1), 0);
    server.process = fork();
    if (server.process == 0) {
        static char buffer[1 << 16];
        int client = accept(listener, NULL, NULL);
        bool goes_on = recv(client, buffer, sizeof buffer, 0) > 0 &&
                       send(client, reply, strlen(reply), MSG_NOSIGNAL) > 0 && *filler;
        for (size_t i = 0; goes_on && i < sizeof buffer; i++)
            buffer[i] = filler[i % strlen(filler)];
        while (goes_on)
            goes_on = send(client, buffer, sizeof buffer, MSG_NOSIGNAL) > 0;
        _exit(0);
    }
    close(listener);
}

static void a_server_may_talk_nonsense(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"HTTP/1.1 400 Bad Request\r\n", "", "Protocol error"},
        {":1\r\n", "", "makes no sense"},
        {"$100\r\nshort", "", "closed"},
        {"$0\r\n\r\n", "", "was ignored"},
        {"-WRONGTYPE a list\r\n", "", "was ignored"},
        {"-ERR \x1b[2J%s\r\n", "", "\\x1b[2J%s"},
        {"*1000000\r\n", ":1\r\n", "makes no sense"},
        {"$2000000000\r\n", "x", "went on without it"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start_mock(cases[i][0], cases[i][1]);
        expect_warning(by_socket, PRIME, cases[i][2]);
        own_redis_stop(&server);
    }
}

#define server_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, stop_server)

int main(void)
{
    const struct CMUnitTest tests[] = {
        server_test(processes_share_a_server), server_test(wrong_entries_are_replaced),
        server_test(a_server_may_refuse),      server_test(a_server_may_stop),
        server_test(a_server_may_fall_silent), server_test(a_server_may_talk_nonsense),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
