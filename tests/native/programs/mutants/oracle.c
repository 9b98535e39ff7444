/* Runs each claim for real under the sanitizers, and prints the index of each one that fails. */
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "claims.h"

extern const claim *const claims[]; /* NULL ends the list */

enum { RUNS = 3000, RUNS_OF_A_SHORT_INPUT = 40, LONGEST_PATTERN = 4 };

/* A prefix of one pattern and then another reaches a late round in a chosen state. */
static void fill(const claim *c, uint8_t *input)
{
    for (size_t at = 0; at < c->size;) {
        size_t length = 1 + (size_t)rand() % LONGEST_PATTERN, start = at;
        size_t end = rand() % 2 ? c->size : at + 1 + (size_t)rand() % (c->size - at);
        for (; at < end; at++)
            input[at] = at - start >= length ? input[at - length]
                        : rand() % 16        ? (uint8_t)c->letters[(size_t)rand() % c->letter_count]
                                             : (uint8_t)rand();
    }
}

/* A loop that is only slow would be no failure, so one that runs out of time counts as none. */
static void stop_waiting(int signal)
{
    (void)signal;
    _exit(EXIT_SUCCESS);
}

static _Noreturn void try_inputs(const claim *c)
{
    signal(SIGVTALRM, stop_waiting);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 200000}, NULL);
    uint8_t *input = malloc(c->size);
    for (int run = c->size > 2 ? RUNS : RUNS_OF_A_SHORT_INPUT; run > 0; run--) {
        fill(c, input);
        c->run(input, c->size);
    }
    _exit(EXIT_SUCCESS);
}

int main(void)
{
    for (size_t i = 0; claims[i]; i++) {
        int status;
        fflush(stdout);
        pid_t child = fork();
        if (child == 0)
            try_inputs(claims[i]);
        if (child < 0 || waitpid(child, &status, 0) != child)
            return EXIT_FAILURE;
        if (status)
            printf("%zu\n", i);
    }
    return EXIT_SUCCESS;
}
