/* Names, PLT slots and variables, against the loader and the running code. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "host.h"
#include "native/target.h"

static uint64_t defined_in(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_GLOBAL);
    assert_non_null(handle);
    return ADDRESS(dlsym(handle, name));
}

static void modules_have_roles(void **state)
{
    (void)state;
    assert_int_equal(image_module_role(im, ADDRESS(open_image)), MODULE_USER);
    assert_int_equal(image_module_role(im, defined_in("libc.so.6", "puts")), MODULE_RUNTIME);
    assert_int_equal(image_module_role(im, defined_in("libm.so.6", "sin")), MODULE_RUNTIME);
    assert_int_equal(image_module_role(im, ADDRESS(dlsym(RTLD_NEXT, "_fail"))), MODULE_RUNTIME);
    if (getauxval(AT_SYSINFO_EHDR))
        assert_int_equal(image_module_role(im, getauxval(AT_SYSINFO_EHDR)), MODULE_VDSO);

    image_refresh(im);
    fixture loaded = load_fixture("gcc-O2-stripped");
    assert_int_equal(image_module_role(im, ADDRESS(loaded.code)), MODULE_USER);
    assert_true(image_refresh(im));
    assert_false(image_refresh(im));
    image_global variable;
    assert_true(image_global_at(im, ADDRESS(loaded.code), &variable));
    dlclose(loaded.handle);
    assert_true(image_refresh(im));
    assert_int_equal(image_module_role(im, ADDRESS(loaded.code)), MODULE_NONE);
    assert_string_equal(variable.name, "the_subject");
}

static void the_runtime_has_its_public_names(void **state)
{
    (void)state;
    static const char *const names[] = {
        "memcpy",  "memmove", "memcmp",       "bcmp",  "strlen",       "index",
        "strchr",  "malloc",  "__memcpy_chk", "time",  "gettimeofday", "printf",
        "_setjmp", "qsort",   "sin",          "floor", "pow"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        current.name = names[i];
        expect(has_name(defined_in("libm.so.6", names[i]), names[i]));
        expect(has_name(ADDRESS(dlsym(RTLD_NEXT, names[i])), names[i]));
    }
    assert_false(has_name(defined_in("libc.so.6", "strlen"), "strchr"));
    assert_false(has_name(defined_in("libc.so.6", "malloc") + 1, "malloc"));
    assert_true(has_name(ADDRESS(defined_in), "defined_in"));
}

static bool count_name(const char *name, void *count)
{
    (void)name;
    ++*(int *)count;
    return false;
}

static uint64_t exported(const char *name) { return ADDRESS(dlsym(current.handle, name)); }

static void check_function_names(void)
{
    expect(has_name(exported("original"), "original") && has_name(exported("original"), "synonym"));
    expect(has_name(exported("dispatched"), "dispatched"));
    expect(has_name(exported("__interceptor_wrapped"), "wrapped"));
    expect(has_name(ADDRESS(current.code->static_function), "rarely") == !built_with("stripped"));
    int count = 0;
    expect(!image_function_names(im, exported("call_outside"), count_name, &count) && count == 1);
}

static void functions_have_all_their_names(void **state)
{
    (void)state;
    with_each_subject(check_function_names);
}

static void check_slot(const void *in_module, const char *name, uint64_t expected)
{
    uint64_t destination, slot = find_slot(in_module, name, &destination);
    expect(slot && destination == expected);
}

static void check_slots(void)
{
    const void *code = current.code;
    uint64_t destination, slot = find_slot(code, "strlen", &destination);
    expect(slot && *(uint64_t *)slot != destination && has_name(destination, "strlen"));
    expect(!image_got_slot(im, slot));
    check_slot(code, "malloc", ADDRESS(dlsym(RTLD_DEFAULT, "malloc")));
    check_slot(code, "dispatched", exported("dispatched"));
    check_slot(code, "klee_assume", 0);
    check_slot(code, "weakly_missing", 0);
    expect(find_slot(code, "time", &destination) && has_name(destination, "time"));
    expect(find_slot(code, "realpath", &destination));
    expect(destination != defined_in("libc.so.6", "realpath") && has_name(destination, "realpath"));
    expect(image_got_slot(im, find_slot(code, "__cxa_finalize", &destination)));
    expect(dlerror() == NULL);
}

static void lazy_slots_lead_where_the_loader_would(void **state)
{
    (void)state;
    with_each_subject(check_slots);
}

/* Without PIE, dlsym() gives this executable's own PLT entry for a function whose address it takes.
 */
static void a_slot_is_the_same_before_and_after_binding(void **state)
{
    (void)state;
    pid_t (*volatile taken)(void) = getppid;
    uint64_t destination, slot = find_slot(&im, "getppid", &destination);
    assert_true(slot);
    assert_int_equal(destination, defined_in("libc.so.6", "getppid"));
    assert_int_equal(taken(), getppid());
    assert_int_equal(*(volatile uint64_t *)slot, destination);
    check_slot(&im, "getppid", destination);
}

static void slots_see_only_their_scope(void **state)
{
    (void)state;
    fixture provider = load_fixture("provider");
    current = load_fixture("consumer");
    void *consume = dlsym(current.handle, "consume");
    check_slot(consume, "provided", 0);
    assert_null(dlerror());
    void *promoted = dlopen(fixture_path("provider"), RTLD_LAZY | RTLD_GLOBAL);
    check_slot(consume, "provided", ADDRESS(dlsym(promoted, "provided")));
    dlclose(promoted);
    dlclose(provider.handle);
    assert_null(dlopen(fixture_path("provider"), RTLD_LAZY | RTLD_NOLOAD));
    dlclose(current.handle);

    current = load_fixture("plugin");
    uint64_t destination, slot = find_slot((void *)exported("consume"), "provided", &destination);
    assert_int_equal(destination, exported("provided"));
    assert_int_equal(((int (*)(void))exported("consume"))(), 6);
    assert_int_equal(*(volatile uint64_t *)slot, destination);
    dlclose(current.handle);
}

static bool is_variable(const char *name, const volatile void *address, size_t size)
{
    for (size_t offset = 0; offset < size; offset++) {
        image_global found;
        if (!image_global_at(im, ADDRESS(address) + offset, &found) ||
            strcmp(found.name, name) != 0 ||
            !intervals_equal(found.addresses, interval_of_bytes(ADDRESS(address), size)))
            return false;
    }
    return true;
}

static void see_global(const char *name, const volatile void *address, size_t size, int traits,
                       const char *function, const char *file, int line, int serial)
{
    (void)function, (void)file, (void)line, (void)serial;
    if (traits != STATIC || !built_with("stripped")) {
        expect(is_variable(name, address, size));
        return;
    }
    image_global gap, neighbour;
    expect(!image_global_at(im, ADDRESS(address), &gap) && !gap.name);
    expect(interval_holds(gap.addresses, interval_of_bytes(ADDRESS(address), size)));
    expect(!image_global_at(im, gap.addresses.least, &neighbour));
    expect(!image_global_at(im, gap.addresses.most, &neighbour));
}

static void check_globals(void)
{
    current.code->show_globals(see_global);
    expect(image_has_all_symbols(im, ADDRESS(current.code)) == !built_with("stripped"));
}

static void variables_have_their_extents(void **state)
{
    (void)state;
    with_each_subject(check_globals);
    assert_true(is_variable("test_heap", &test_heap, sizeof test_heap));
    assert_true(is_variable("environ", &environ, sizeof environ));
    assert_true(is_variable("stdout", &stdout, sizeof(void *)));
    static char odd_size[13];
    assert_true(is_variable("odd_size", odd_size, sizeof odd_size));
    assert_true(is_variable("errno", &errno, sizeof errno));
    assert_false(image_has_all_symbols(im, defined_in("libc.so.6", "puts")));
}

static _Thread_local int own_per_thread[3];

static void *look_from_another_thread(void *main_threads)
{
    image_global other;
    size_t module_id;
    dlinfo(current.handle, RTLD_DI_TLS_MODID, &module_id);
    /* The block is likely to land in this page, whose copy must then show it. */
    void *nearby = malloc(1);
    image_page(im, ADDRESS(nearby));
    uint64_t block = image_thread_local(im, module_id, 0), variable = exported("per_thread");
    free(nearby);
    bool right = abi_thread_pointer() == ADDRESS(pthread_self()) &&
                 is_variable("own_per_thread", own_per_thread, sizeof own_per_thread) &&
                 !image_global_at(im, ADDRESS(main_threads), &other) && block == variable &&
                 image_page(im, variable)[variable % HOST_PAGE_BYTES] == 7;
    return right ? main_threads : NULL;
}

static void thread_locals_are_the_calling_threads(void **state)
{
    (void)state;
    current = load_fixture("gcc-O2-symbols");
    assert_true(is_variable("own_per_thread", own_per_thread, sizeof own_per_thread));
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, look_from_another_thread, own_per_thread), 0);
    pthread_join(thread, &result);
    assert_non_null(result);
    assert_int_equal(image_thread_local(im, 0, 8), 0);
    assert_int_equal(image_thread_local(im, 9999, 8), 0);
    dlclose(current.handle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IMAGE_TEST(modules_have_roles),
        IMAGE_TEST(the_runtime_has_its_public_names),
        IMAGE_TEST(functions_have_all_their_names),
        IMAGE_TEST(lazy_slots_lead_where_the_loader_would),
        IMAGE_TEST(a_slot_is_the_same_before_and_after_binding),
        IMAGE_TEST(slots_see_only_their_scope),
        IMAGE_TEST(variables_have_their_extents),
        IMAGE_TEST(thread_locals_are_the_calling_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
