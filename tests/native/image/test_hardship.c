/* Files that are gone, replaced or damaged, and memory that runs out. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/failing_malloc.h"
#include "host.h"
#include "native/image/debug.h"
#include "support/hash.h"

enum { LARGEST_FIXTURE = 1 << 17 };

static _Alignas(8) uint8_t contents[LARGEST_FIXTURE];

static size_t read_fixture(const char *name)
{
    FILE *file = fopen(fixture_path(name), "rb");
    assert_non_null(file);
    size_t size = fread(contents, 1, sizeof contents, file);
    assert_true(feof(file));
    fclose(file);
    return size;
}

/* A new file, so that what is mapped of an old one stays. */
static const char *write_copy(size_t size)
{
    static char path[sizeof FIXTURE_FOLDER + 32];
    snprintf(path, sizeof path, "%s/copy-%d", FIXTURE_FOLDER, (int)getpid());
    unlink(path);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(contents, 1, size, file), size);
    fclose(file);
    return path;
}

static void assert_only_exports_are_known(void)
{
    uint64_t function = ADDRESS(dlsym(current.handle, "call_outside")), target;
    sx_frame frame;
    image_frames(im, function + 1, &frame, 1);
    assert_string_equal(frame.function, "call_outside");
    assert_null(frame.file);
    assert_false(image_has_all_symbols(im, function));
    assert_true(find_slot(current.code, "strlen", &target) && has_name(target, "strlen"));
    dlclose(current.handle);
    image_refresh(im);
}

static void a_module_outlives_its_file(void **state)
{
    (void)state;
    static const char *const builds[] = {"gcc-O0-debug", "gcc-O0-debug-dwarf4"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        const char *path = write_copy(read_fixture(builds[i]));
        current = load_file(path);
        unlink(path);
        assert_only_exports_are_known();

        current = load_file(write_copy(read_fixture(builds[i])));
        write_copy(read_fixture("gcc-O2-debug"));
        assert_only_exports_are_known();
        unlink(path);
    }
}

static void a_relative_path_survives_a_change_of_folder(void **state)
{
    (void)state;
    assert_int_equal(chdir(FIXTURE_FOLDER), 0);
    current = load_file("./gcc-O2-debug-separate.fixture");
    assert_int_equal(chdir("/"), 0);
    assert_true(image_locals(im, ADDRESS(current.code->show_locals)).described);
    dlclose(current.handle);
}

static void another_module_may_take_the_same_place_and_name(void **state)
{
    (void)state;
    static const char *const builds[] = {"gcc-O2-stripped", "gcc-O2-symbols", "gcc-O0-debug-dwarf4",
                                         "gcc-O2-debug"};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        const char *path = write_copy(read_fixture(builds[i]));
        current = load_file(path);
        assert_int_equal(image_refresh(im), i > 0);
        assert_int_equal(image_locals(im, ADDRESS(current.code->show_locals)).described, i > 1);
        dlclose(current.handle);
        unlink(path);
    }
}

/* Asks about much of the current subject, and sums up the answers. */
static uint64_t survey(uint64_t step)
{
    uint64_t sum = 0, start = ADDRESS(current.code->show_locals) & -(uint64_t)HOST_PAGE_BYTES;
    for (uint64_t address = start; address < start + HOST_PAGE_BYTES; address += step) {
        sx_frame frame;
        image_frames(im, address, &frame, 1);
        sum = hash_join(sum, frame.line + hash_string(frame.function ? frame.function : ""));
        image_frame_layout layout = image_locals(im, address);
        for (size_t i = 0; i < layout.all_count; i++)
            sum = hash_join(sum, hash_string(layout.all[i].name) + (uint64_t)layout.all[i].offset);
    }
    image_global variable;
    image_global_at(im, ADDRESS(current.code->inlining_lines), &variable);
    uint64_t target = 0;
    sum += interval_size(variable.addresses) +
           (find_slot(current.code, "malloc", &target) ? target : 0);
    return sum + has_name(ADDRESS(current.code->static_function), "rarely") +
           (image_page(im, start) != NULL) + image_mapping_at(im, ADDRESS(&current)).permissions;
}

static void damaged_debug_information_does_no_harm(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        size_t size = read_fixture(round % 2 ? "gcc-O2-debug" : "gcc-O0-debug-dwarf4");
        const Elf64_Ehdr *header = (const Elf64_Ehdr *)contents;
        const Elf64_Phdr *segments = (const Elf64_Phdr *)(contents + header->e_phoff);
        size_t loaded = 0;
        for (size_t i = 0; i < header->e_phnum; i++)
            if (segments[i].p_offset + segments[i].p_filesz > loaded)
                loaded = segments[i].p_offset + segments[i].p_filesz;
        for (int i = 0; i < 20; i++) {
            size_t at = loaded + random_next(&seed) % (size - loaded);
            contents[at] = (uint8_t)random_next(&seed);
        }
        const char *path = write_copy(size);
        current = load_file(path);
        survey(16);
        assert_true(has_name(ADDRESS(dlsym(current.handle, "original")), "original"));
        dlclose(current.handle);
        image_refresh(im);
        unlink(path);
    }
}

static void a_failed_allocation_is_reported_and_forgotten(void **state)
{
    (void)state;
    current = load_fixture("gcc-O2-debug-separate");
    uint64_t expected = survey(256);
    bool failed = true;
    for (long count = 0; failed; count++) {
        image_free(im);
        assert_int_equal(test_heap.used, 0);
        fail_allocation_after(count / 2, count % 2);
        im = image_new(&test_heap);
        if (im)
            survey(256);
        failed = stop_failing_allocations();
        assert_int_equal(test_heap.exhausted, failed);
        test_heap.exhausted = false;
        if (im)
            assert_int_equal(survey(256), expected);
    }
    dlclose(current.handle);
}

/* libdw allocates out of reach of fail_allocation_after(), so this does what it would do. */
static const void *run_out_inside_libdw(image *asked, module *m, uint64_t address)
{
    (void)asked, (void)address;
    dwarf_new_oom_handler(m->debug->dwarf, abort)();
    return m;
}

static void libdw_does_not_exit(void **state)
{
    (void)state;
    current = load_fixture("gcc-O0-debug");
    uint64_t expected = survey(64);
    module *m = module_at(im, ADDRESS(current.code));
    assert_null(debug_answer(im, m, QUESTION_FRAMES, 1, run_out_inside_libdw));
    assert_true(test_heap.exhausted);
    test_heap.exhausted = false;
    assert_int_equal(survey(64), expected);
    dlclose(current.handle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IMAGE_TEST(a_module_outlives_its_file),
        IMAGE_TEST(a_relative_path_survives_a_change_of_folder),
        IMAGE_TEST(another_module_may_take_the_same_place_and_name),
        IMAGE_TEST(damaged_debug_information_does_no_harm),
        IMAGE_TEST(a_failed_allocation_is_reported_and_forgotten),
        IMAGE_TEST(libdw_does_not_exit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
