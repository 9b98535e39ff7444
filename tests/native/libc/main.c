/* Runs every suite as one group, and then checks that no model was left out. An argument is a
 * pattern of the tests to run. */
#include "native/libc/models.h"
#include "suites.h"
#include "trial.h"

static void every_model_was_exercised(void **state)
{
    (void)state;
    for (const model_entry *const *table = libc_models.tables; *table; table++)
        for (const model_entry *entry = *table; entry->name; entry++)
            if (!was_exercised(entry->name))
                fail_msg("no test calls %s", entry->name);
}

int main(int count, char **arguments)
{
    const suite *const suites[] = {&allocator_suite,    &strings_suite, &numbers_suite,
                                   &printing_suite,     &control_suite, &outside_suite,
                                   &foreign_calls_suite};
    struct CMUnitTest tests[128];
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        for (size_t k = 0; k < suites[i]->count; k++)
            tests[total++] = suites[i]->tests[k];
    tests[total++] = (struct CMUnitTest)cmocka_unit_test(every_model_was_exercised);
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return _cmocka_run_group_tests("libc", tests, total, NULL, NULL);
}
