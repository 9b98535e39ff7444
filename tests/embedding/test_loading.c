/* Z3 is loaded by the first run that needs it, and not before. */
#include <dlfcn.h>

#include <symexe/symexe.h>

#include "common/unit.h"
#include "solver/base/z3_library.h"

static bool is_loaded(void)
{
    void *library = dlopen(z3_library_name(), RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library;
}

static void find_a_product(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr x = sx_symbol(path, "x", SX_U16);
    sx_assert(path, sx_ne(sx_mul(x, x), sx_lit(49)), "no square is 49");
}

static void loads_z3_when_it_is_first_needed(void **state)
{
    (void)state;
    if (!*z3_library_name())
        skip_case();
    sx_context *cx = sx_context_new();
    assert_int_equal(sx_explore(cx, find_a_product, NULL), SX_REFUTED);
    assert_false(is_loaded());

    sx_reset(cx);
    sx_set_options(cx, "solver.backend=z3 solver.stages=none");
    assert_int_equal(sx_explore(cx, find_a_product, NULL), SX_REFUTED);
    assert_true(is_loaded());
    sx_context_free(cx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(loads_z3_when_it_is_first_needed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
