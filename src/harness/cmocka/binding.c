/* Puts the models in the place of cmocka's functions, and of no others: names such as print_error
 * are common in code that has nothing to do with it. */
#include <dlfcn.h>

#include "harness/cmocka/models.h"
#include "harness/models.h"

/* Each major version has one of these functions, and they give others different arguments. The weak
 * references find a copy that is compiled into the program. */
extern void cm_print_error(const char *format, ...) __attribute__((weak));
extern void cmocka_set_callbacks(const void *callbacks) __attribute__((weak));

static const model_entry *const common[] = {cmocka_assertion_models, cmocka_mock_models,
                                            cmocka_heap_models};
static const model_entry *const of_version[][2] = {
    {cmocka_1_assertion_models, cmocka_1_mock_models},
    {cmocka_2_assertion_models, cmocka_2_mock_models}};

static bool bind_by_address(engine *e, void *library, const model_entry *table)
{
    for (; table->name; table++) {
        void *function = dlsym(library, table->name);
        if (function && !engine_set_model(e, (uintptr_t)function, table, NULL))
            return false;
    }
    return true;
}

static bool bind(engine *e, void *library, const model_entry *const *tables, size_t count)
{
    bool added = true;
    for (size_t i = 0; added && i < count; i++)
        added = library ? bind_by_address(e, library, tables[i]) : engine_add_models(e, tables[i]);
    return added;
}

bool add_cmocka_models(engine *e)
{
    void *library = dlopen("libcmocka.so.0", RTLD_LAZY | RTLD_NOLOAD);
    bool is_first = library ? dlsym(library, "cm_print_error") != NULL : cm_print_error != NULL;
    bool is_second = library ? dlsym(library, "_has_mock") != NULL : cmocka_set_callbacks != NULL;
    bool added = !(is_first || is_second) ||
                 (bind(e, library, common, COUNT_OF(common)) &&
                  bind(e, library, of_version[!is_first], COUNT_OF(of_version[0])));
    if (library)
        dlclose(library);
    dlerror();
    return added;
}

void end_test_stage(machine *m)
{
    if (!cmocka_is_modelled(m))
        machine_give_up(m,
                        "cmocka's mocks and blocks cannot be checked: that needs cmocka 1.1 or 2, "
                        "as a shared library or with its symbols");
    cmocka_check_blocks(m, (sx_test_stage)machine_enumerate(m, int_argument(m, 0)));
    cmocka_check_mocks(m);
}
