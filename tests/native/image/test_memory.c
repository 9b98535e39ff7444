/* Pages and mappings, against memory that the test maps itself. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "host.h"

static const size_t page = HOST_PAGE_BYTES;
static const uint64_t wild[] = {
    0, 4095, UINT64_C(1) << 47, UINT64_C(1) << 63, UINT64_C(0xdeadbeefdeadbeef), UINT64_MAX};

/* Inaccessible, two writable pages that the kernel keeps apart, read-only, inaccessible. */
static uint8_t *map_five_pages(void)
{
    int writable = PROT_READ | PROT_WRITE;
    uint8_t *pages = mmap(NULL, 5 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + page, 3 * page, writable), 0);
    assert_ptr_equal(
        mmap(pages + 2 * page, page, writable, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
        pages + 2 * page);
    for (size_t i = page; i < 4 * page; i++)
        pages[i] = (uint8_t)(i % 251);
    assert_int_equal(mprotect(pages + 3 * page, page, PROT_READ), 0);
    return pages;
}

static void pages_are_snapshots(void **state)
{
    (void)state;
    uint8_t *pages = map_five_pages();
    for (size_t i = 1; i < 4; i++)
        assert_memory_equal(image_page(im, ADDRESS(pages + i * page + 77)), pages + i * page, page);
    assert_null(image_page(im, ADDRESS(pages)));
    assert_true(test_heap.used >= 3 * page);

    uint8_t before = pages[page]++;
    assert_int_equal(*image_page(im, ADDRESS(pages + page)), before);
    assert_false(image_refresh(im));
    assert_int_equal(*image_page(im, ADDRESS(pages + page)), before + 1);
    munmap(pages, 5 * page);
    image_refresh(im);
    assert_null(image_page(im, ADDRESS(pages + page)));

    char *beside_red_zones = strdup("x");
    uint64_t address = ADDRESS(beside_red_zones);
    assert_int_equal(image_page(im, address)[address % page], 'x');
    free(beside_red_zones);
}

static void wild_addresses_are_nothing(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(wild); i++) {
        errno = EDOM;
        assert_null(image_page(im, wild[i]));
        assert_int_equal(errno, EDOM);
        image_mapping hole = image_mapping_at(im, wild[i]);
        assert_int_equal(hole.permissions, 0);
        assert_in_range(wild[i], hole.addresses.least, hole.addresses.most);
        assert_int_equal(image_module_role(im, wild[i]), MODULE_NONE);
        assert_false(has_name(wild[i], "main"));
        const char *name;
        uint64_t target;
        assert_false(image_plt_slot(im, wild[i], &name, &target) || image_got_slot(im, wild[i]));
        sx_frame frame;
        assert_int_equal(image_frames(im, wild[i], &frame, 1), 1);
        assert_true(!frame.module && !frame.function && frame.address == wild[i]);
        image_global gap;
        assert_false(image_global_at(im, wild[i], &gap));
        assert_true(!gap.name && intervals_equal(gap.addresses, hole.addresses));
        assert_false(image_locals(im, wild[i]).described);
    }
}

static void assert_mapping(const uint8_t *start, size_t size, unsigned permissions)
{
    for (size_t offset = 0; offset < size; offset += size - 1) {
        image_refresh(im);
        image_mapping mapping = image_mapping_at(im, ADDRESS(start + offset));
        assert_int_equal(mapping.addresses.least, ADDRESS(start));
        assert_int_equal(interval_end(mapping.addresses), ADDRESS(start + size));
        assert_int_equal(mapping.permissions, permissions);
    }
}

static void mappings_follow_the_kernel(void **state)
{
    (void)state;
    uint8_t *pages = map_five_pages();
    assert_mapping(pages + page, 2 * page, MAY_READ | MAY_WRITE);
    assert_mapping(pages + 3 * page, page, MAY_READ);
    mprotect(pages + 2 * page, page, PROT_NONE);
    assert_mapping(pages + page, page, MAY_READ | MAY_WRITE);
    assert_mapping(pages + 2 * page, page, 0);
    munmap(pages, 5 * page);

    static int variable;
    static int *const relocated = &variable;
    assert_int_equal(image_mapping_at(im, ADDRESS(&variable)).permissions, MAY_READ | MAY_WRITE);
    assert_int_equal(image_mapping_at(im, ADDRESS(&pages)).permissions, MAY_READ | MAY_WRITE);
    assert_int_equal(image_mapping_at(im, ADDRESS(&relocated)).permissions, MAY_READ);
    assert_int_equal(image_mapping_at(im, ADDRESS(open_image)).permissions, MAY_READ | MAY_EXECUTE);
}

static void memory_stays_flat_over_runs(void **state)
{
    size_t used = 0;
    for (int run = 0; run < 1000; run++) {
        assert_false(image_refresh(im));
        assert_non_null(image_page(im, ADDRESS(state)));
        assert_true(image_mapping_at(im, ADDRESS(&used)).permissions & MAY_WRITE);
        if (run == 10)
            used = test_heap.used;
    }
    assert_int_equal(test_heap.used, used);
}

/* As in a container that forbids the one, on a kernel that lacks the other. It lasts for good. */
static void all_works_with_fewer_system_calls(void **state)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {COUNT_OF(rules), rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) ||
        prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program, 0L, 0L))
        skip_case();
    pages_are_snapshots(state);
    wild_addresses_are_nothing(state);
    mappings_follow_the_kernel(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IMAGE_TEST(pages_are_snapshots),
        IMAGE_TEST(wild_addresses_are_nothing),
        IMAGE_TEST(mappings_follow_the_kernel),
        IMAGE_TEST(memory_stays_flat_over_runs),
        IMAGE_TEST(all_works_with_fewer_system_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
