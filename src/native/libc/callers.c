#include "native/libc/callers.h"

#include "native/executor/executor.h"

bool is_called_by_name(machine *m) { return role_at(executor_of(m), cpu_of(m)->pc) == MODULE_NONE; }

bool is_called_by_glibc(machine *m)
{
    executor *ex = executor_of(m);
    image_mapping code =
        image_mapping_at(ex->engine->image, machine_c_library_symbol(m, "fgets").bits);
    return interval_has(code.addresses, top_frame(&ex->state.calls)->return_address);
}

typedef uint64_t module_question(engine *e, uint64_t address, const char *name);

static uint64_t ask_callers(machine *m, module_question *ask, const char *name)
{
    executor *ex = executor_of(m);
    uint64_t found = 0;
    for (size_t depth = 1; !found && depth < ex->state.calls.frames.count; depth++) {
        const frame *f = &ex->state.calls.frames.items[depth];
        found = ask(ex->engine, f->return_address, name);
        if (!found && f->left_from)
            found = ask(ex->engine, f->left_from, name);
    }
    return found;
}

static uint64_t own_export(engine *e, uint64_t address, const char *name)
{
    uint64_t found = image_export(e->image, address, name);
    return found && !registry_model_at(e, found).entry.name ? found : 0;
}

static uint64_t first_export(engine *e, const char *name)
{
    uint64_t found = 0, start;
    for (size_t i = 0; !found && (start = image_module_start(e->image, i)); i++)
        found = own_export(e, start, name);
    return found;
}

/* The command stands in for the program, and may call a library's destructor on its behalf. */
static uint64_t programs_export(engine *e, uint64_t address, const char *name)
{
    return image_in_command(e->image, address) ? first_export(e, name)
                                               : own_export(e, address, name);
}

uint64_t callers_export(machine *m, const char *name)
{
    return ask_callers(m, programs_export, name);
}

bool any_module_exports(machine *m, const char *name)
{
    return first_export(executor_of(m)->engine, name);
}

static uint64_t imports(engine *e, uint64_t address, const char *name)
{
    return !image_in_command(e->image, address) && image_imports(e->image, address, name);
}

bool callers_import(machine *m, const char *name) { return ask_callers(m, imports, name); }
