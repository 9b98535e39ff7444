/* A sensor for the page's property to mock. */
#include <symexe/cmocka.h>

static int read_sensor(void) { return mock_type(int); }

static int clamped_reading(void)
{
    int reading = read_sensor();
    return reading < 0 ? 0 : reading > 100 ? 100 : reading;
}

// SNIPPET

int main(void)
{
    const struct CMUnitTest tests[] = {sx_cmocka_property(readings_are_clamped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
