/* What the tests of the process image share: an image for each test, and the loaded fixtures. */
#ifndef TESTS_NATIVE_IMAGE_HOST_H
#define TESTS_NATIVE_IMAGE_HOST_H

#include <dlfcn.h>
#include <string.h>

#include "common/unit.h"
#include "fixtures/subject.h"
#include "native/image/image.h"
#include "support/vector.h"

#define ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))
#define IMAGE_TEST(test) cmocka_unit_test_setup_teardown(test, open_image, close_image)

extern heap test_heap;
extern image *im;

int open_image(void **state);
/* Fails if memory or a descriptor leaked. */
int close_image(void **state);

typedef struct {
    const char *name;
    void *handle;
    const subject *code; /* NULL if it is not built from subject.c */
} fixture;

/* Valid until the next call. */
const char *fixture_path(const char *name);
fixture load_fixture(const char *name);
fixture load_file(const char *path);

/* Loads each build of subject.c in turn, as `current`. */
extern fixture current;
void with_each_subject(void (*check)(void));
bool built_with(const char *word);

bool has_name(uint64_t function, const char *name);

/* Finds, by trying every word of its module, the PLT slot of this name; 0 if there is none. */
uint64_t find_slot(const void *in_module, const char *name, uint64_t *target);

#define expect(condition) ((condition) ? (void)0 : fail_in_subject(#condition, __FILE__, __LINE__))
void fail_in_subject(const char *condition, const char *file, int line);

#endif
