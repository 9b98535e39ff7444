/* cmocka, with the headers that must come before it. */
#ifndef TESTS_COMMON_UNIT_H
#define TESTS_COMMON_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* cmocka 2 deprecates assertions whose successors cmocka 1 lacks, and takes a name that we use. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#undef stop

/* In place of skip(), which cmocka 1.1.5 reports to Meson as "not ok". Here that line of cmocka's
 * becomes the end of one that Meson reads as a skip. */
static inline void skip_case(void)
{
    if (getenv("CMOCKA_MESSAGE_OUTPUT"))
        print_message("ok # SKIP ");
    skip();
}

#endif
