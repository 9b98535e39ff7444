/* Puts the models in the place of cmocka's functions, and of no others: names such as print_error
 * are common in code that has nothing to do with it. */
#include <dlfcn.h>

#include "harness/cmocka/models.h"
#include "harness/models.h"

/* Only cmocka 1 has this function, and later versions change the arguments of others. The weak
 * reference finds a copy that is compiled into the program. */
extern void cm_print_error(const char *format, ...) __attribute__((weak));

static const model_entry *const tables[] = {cmocka_assertion_models, cmocka_mock_models,
                                            cmocka_heap_models};

static bool bind_by_address(engine *e, void *library, const model_entry *table)
{
    for (; table->name; table++) {
        void *function = dlsym(library, table->name);
        if (function && !engine_set_model(e, (uintptr_t)function, table, NULL))
            return false;
    }
    return true;
}

bool add_cmocka_models(engine *e)
{
    void *library = dlopen("libcmocka.so.0", RTLD_LAZY | RTLD_NOLOAD);
    bool is_known = library ? dlsym(library, "cm_print_error") != NULL : cm_print_error != NULL;
    bool added = true;
    for (size_t i = 0; is_known && added && i < COUNT_OF(tables); i++)
        added = library ? bind_by_address(e, library, tables[i]) : engine_add_models(e, tables[i]);
    if (library)
        dlclose(library);
    dlerror();
    return added;
}

void end_test_stage(machine *m)
{
    if (!cmocka_is_modelled(m))
        machine_give_up(m, "cmocka's mocks and blocks cannot be checked: that needs cmocka 1.1, "
                           "as a shared library or with its symbols");
    cmocka_check_blocks(m, (sx_test_stage)machine_enumerate(m, int_argument(m, 0)));
    cmocka_check_mocks(m);
}
