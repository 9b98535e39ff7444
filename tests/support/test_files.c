/* Reading and replacing whole files. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/expect.h"
#include "common/failing_malloc.h"
#include "common/scratch.h"
#include "support/file.h"

static error_record error;

static void the_limit_is_exact(void **state)
{
    (void)state;
    size_t size;
    put_text_file("five", "12345");
    char *contents = file_read("five", 5, &size, &error);
    assert_string_equal(contents, "12345");
    assert_int_equal(size, 5);
    free(contents);
    assert_null(file_read("five", 4, &size, &error));
    assert_int_equal(error.status, SX_ERROR_FORMAT);
}

static char *read_through_pipe(size_t count, size_t limit, size_t *size)
{
    static const char zeros[10000];
    int ends[2];
    char name[32];
    assert_int_equal(pipe(ends), 0);
    assert_true(file_write_and_close(ends[1], zeros, count));
    snprintf(name, sizeof name, "/dev/fd/%d", ends[0]);
    char *contents = file_read(name, limit, size, &error);
    close(ends[0]);
    return contents;
}

static void a_pipe_is_read_to_its_end_or_the_limit(void **state)
{
    (void)state;
    size_t size = 0;
    free(read_through_pipe(10000, 10000, &size));
    assert_int_equal(size, 10000);
    assert_null(read_through_pipe(10000, 9999, &size));
    assert_int_equal(error.status, SX_ERROR_FORMAT);

    long live = live_allocations();
    fail_allocation_after(1, true);
    assert_null(read_through_pipe(10000, 10000, &size));
    assert_true(stop_failing_allocations());
    assert_int_equal(error.status, SX_ERROR_MEMORY);
    assert_int_equal(live_allocations(), live);
}

static void failures_name_the_file_and_the_cause(void **state)
{
    (void)state;
    size_t size;
    assert_null(file_read("absent", 10, &size, &error));
    assert_int_equal(error.status, SX_ERROR_IO);
    assert_contains(error.message, "cannot read absent: No such file");
    assert_null(file_read(".", 10, &size, &error));
    assert_contains(error.message, "Is a directory");
    assert_false(file_replace("absent/file", "", 0));
    assert_int_equal(errno, ENOENT);
}

static void a_failed_replacement_leaves_the_old_file_alone(void **state)
{
    (void)state;
    assert_true(file_replace("file", "old", 3));
    pretend_disk_is_full(true);
    bool replaced = file_replace("file", "newer", 5);
    int cause = errno;
    pretend_disk_is_full(false);
    assert_false(replaced);
    assert_int_equal(cause, EFBIG);
    assert_string_equal(file_contents("file", NULL), "old");
    assert_string_equal(folder_listing("."), "file ");
}

static void a_link_is_written_through(void **state)
{
    (void)state;
    struct stat status;
    put_text_file("target", "older");
    assert_int_equal(symlink("target", "link"), 0);
    assert_true(file_replace("link", "new", 3));
    assert_true(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    assert_string_equal(file_contents("target", NULL), "new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_limit_is_exact),
        scratch_test(a_pipe_is_read_to_its_end_or_the_limit),
        scratch_test(failures_name_the_file_and_the_cause),
        scratch_test(a_failed_replacement_leaves_the_old_file_alone),
        scratch_test(a_link_is_written_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
