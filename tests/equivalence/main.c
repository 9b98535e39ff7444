/* Runs the groups of tests of equivalence.h. */
#include "trial.h"

int main(void)
{
    return run_signature_tests() + run_error_tests() + run_isolation_tests() + run_inverse_tests() +
               run_entry_tests() + run_random_tests() >
           0;
}
