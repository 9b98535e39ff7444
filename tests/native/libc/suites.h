/* The tests of each family of models. They share one program, which can so tell what none reached.
 */
#ifndef TESTS_NATIVE_LIBC_SUITES_H
#define TESTS_NATIVE_LIBC_SUITES_H

#include "common/unit.h"

typedef struct {
    const struct CMUnitTest *tests;
    size_t count;
} suite;

extern const suite allocator_suite;
extern const suite strings_suite;
extern const suite numbers_suite;
extern const suite printing_suite;
extern const suite control_suite;
extern const suite outside_suite;
extern const suite foreign_calls_suite;

#endif
