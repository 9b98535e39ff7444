/* Gives a test an empty working folder of its own, and short ways to use files in it. */
#ifndef TESTS_COMMON_SCRATCH_H
#define TESTS_COMMON_SCRATCH_H

#include <stdbool.h>

#include "common/unit.h"

int enter_scratch(void **state);
int leave_scratch(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

void put_file(const char *name, const void *bytes, size_t size);
void put_text_file(const char *name, const char *text);

/* The first 64 KB, terminated, and valid until the next call. `size` may be NULL. */
const char *file_contents(const char *name, size_t *size);

/* The names in a folder, sorted, each followed by a space; valid until the next call. */
const char *folder_listing(const char *name);

/* While it is full, a file cannot grow past two bytes. Nothing may be asserted meanwhile. */
void pretend_disk_is_full(bool full);

#endif
