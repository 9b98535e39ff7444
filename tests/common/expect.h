/* Assertions that cmocka lacks. */
#ifndef TESTS_COMMON_EXPECT_H
#define TESTS_COMMON_EXPECT_H

#include <string.h>

#include "common/unit.h"

static inline void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "(null)", part);
}

#endif
