#include "host.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

heap test_heap;
image *im;
fixture current;

static int descriptors_before;

static int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 256; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

int open_image(void **state)
{
    (void)state;
    descriptors_before = count_descriptors();
    test_heap = (heap){0};
    im = image_new(&test_heap);
    return !im;
}

int close_image(void **state)
{
    (void)state;
    assert_int_equal(count_descriptors(), descriptors_before);
    image_free(im);
    assert_int_equal(test_heap.used, 0);
    assert_false(test_heap.exhausted);
    return 0;
}

const char *fixture_path(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.fixture", FIXTURE_FOLDER, name);
    return path;
}

fixture load_file(const char *path)
{
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        fail_msg("%s", dlerror());
    return (fixture){path, handle, dlsym(handle, "the_subject")};
}

fixture load_fixture(const char *name)
{
    fixture loaded = load_file(fixture_path(name));
    loaded.name = name;
    return loaded;
}

void with_each_subject(void (*check)(void))
{
    static const char *const names[] = {SUBJECT_NAMES};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        current = load_fixture(names[i]);
        check();
        dlclose(current.handle);
    }
}

bool built_with(const char *word) { return strstr(current.name, word) != NULL; }

void fail_in_subject(const char *condition, const char *file, int line)
{
    char message[512];
    snprintf(message, sizeof message, "%s, in %s", condition, current.name);
    _assert_true(0, message, file, line);
}

static bool is_wanted(const char *name, void *wanted) { return strcmp(name, wanted) == 0; }

bool has_name(uint64_t function, const char *name)
{
    return image_function_names(im, function, is_wanted, (void *)name);
}

uint64_t find_slot(const void *in_module, const char *name, uint64_t *target)
{
    Dl_info module;
    assert_true(dladdr(in_module, &module));
    for (uint64_t slot = ADDRESS(module.dli_fbase); image_module_role(im, slot); slot += 8) {
        const char *found;
        if (image_plt_slot(im, slot, &found, target) && strcmp(found, name) == 0)
            return slot;
    }
    return 0;
}
