/* Runs the groups of tests of equivalence.h. */
#include <string.h>

#include "trial.h"

/* One group to a run, since each prints a plan of its own. */
int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } groups[] = {{"signatures", run_signature_tests}, {"errors", run_error_tests},
                  {"isolation", run_isolation_tests},  {"inverses", run_inverse_tests},
                  {"entries", run_entry_tests},        {"random", run_random_tests}};
    int failures = 0;
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        if (argc < 2 || strcmp(argv[1], groups[i].name) == 0)
            failures += groups[i].run();
    return failures > 0;
}
