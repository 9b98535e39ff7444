/* The tutorial's test, with another entry. */
#define main tutorial
#include "test.c"
#undef main
#include "varint.c"

int main(void)
{
    const struct CMUnitTest tests[] = {
        // SNIPPET
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
