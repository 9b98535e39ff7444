#include "native/executor/registry.h"

#include <string.h>

#include "native/executor/executor.h"
#include "native/image/demangle.h"
#include "support/hash.h"

bool registry_add_table(heap *h, map *names, const model_entry *table)
{
    for (; table->name; table++)
        if (!map_set(h, names, hash_string(table->name), (uintptr_t)table))
            return false;
    return true;
}

static const model_entry *find_name(const map *names, const char *name)
{
    const uint64_t *found = map_find(names, hash_string(name));
    const model_entry *entry = found ? (const model_entry *)(uintptr_t)*found : NULL;
    return entry && strcmp(entry->name, name) == 0 ? entry : NULL;
}

static const map *library_names(engine *e)
{
    map *names = &e->models.of_library;
    if (names->count > 0)
        return names;
    for (const model_entry *const *table = e->models.library->tables; *table; table++) {
        if (!registry_add_table(engine_heap(e), names, *table)) {
            map_clear(names);
            break;
        }
    }
    return names;
}

/* Leaves `out` alone if the name has no model. */
static bool model_named(engine *e, const char *name, bool in_library, model_entry *out)
{
    const model_entry *found = find_name(&e->models.of_everything, name);
    if (!found && in_library)
        found = find_name(library_names(e), name);
    if (found)
        *out = *found;
    else if (e->models.library->is_allowed(&e->shared->options, name))
        *out =
            (model_entry){.name = engine_intern(e, name), .run = e->models.library->call_allowed};
    else
        return false;
    return true;
}

bool registry_set(engine *e, uint64_t address, const model_entry *entry, void *data)
{
    registry *r = &e->models;
    bound_model bound = {.data = data};
    if (entry) {
        bound.entry = *entry;
        bound.entry.name = engine_intern(e, entry->name ? entry->name : "");
    }
    const uint64_t *index = map_find(&r->by_address, address);
    if (index) {
        r->bound.items[*index] = bound;
        return true;
    }
    return vector_push(engine_heap(e), &r->bound, bound) &&
           map_set(engine_heap(e), &r->by_address, address, r->bound.count - 1);
}

static bound_model model_set_at(const registry *r, uint64_t address)
{
    const uint64_t *index = map_find(&r->by_address, address);
    return index ? r->bound.items[*index] : (bound_model){0};
}

static bool is_sanitizer_name(const char *name, void *unused)
{
    static const char *const prefixes[] = {"__interceptor_", "___interceptor_", "__asan_",
                                           "__lsan_",        "__ubsan_",        "__sanitizer_"};
    (void)unused;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* C++'s operators new and delete, which a sanitizer defines under no other name. */
static bool is_allocation_operator(const char *name, void *unused)
{
    (void)unused;
    return strncmp(name, "_Zn", strlen("_Zn")) == 0 || strncmp(name, "_Zdl", strlen("_Zdl")) == 0 ||
           strncmp(name, "_Zda", strlen("_Zda")) == 0;
}

static bool is_library_code(engine *e, uint64_t address)
{
    module_role role = image_module_role(e->image, address);
    return role == MODULE_RUNTIME || role == MODULE_VDSO ||
           image_function_names(e->image, address, is_sanitizer_name, NULL) ||
           (e->has_sanitizer && image_export(e->image, address, "__asan_report_error") &&
            image_function_names(e->image, address, is_allocation_operator, NULL));
}

typedef struct {
    engine *engine;
    bool in_library;
    model_entry found;
} search;

static bool try_host_name(const char *name, void *user)
{
    search *s = user;
    const model_entry *found = find_name(&s->engine->models.of_everything, name);
    if (found)
        s->found = *found;
    return found;
}

static bool try_any_name(const char *name, void *user)
{
    search *s = user;
    return model_named(s->engine, name, s->in_library, &s->found);
}

/* A sanitizer's wrapper keeps books that paths do not, so glibc's function runs in its place. */
static bool try_interceptor(const char *name, void *user)
{
    static const char prefix[] = "__interceptor_";
    search *s = user;
    if (strncmp(name, prefix, strlen(prefix)) != 0 ||
        !image_c_library_symbol(s->engine->image, name + strlen(prefix)))
        return false;
    s->found = (model_entry){.name = name + strlen(prefix), .run = machine_run_c_library};
    return true;
}

static void call_undefined(machine *m)
{
    machine_give_up(m, "nothing defines the function %s",
                    image_demangled(executor_of(m)->engine->image, machine_model_name(m)));
}

bound_model registry_model_at(engine *e, uint64_t address)
{
    registry *r = &e->models;
    if (address - FIRST_STUB < r->stub_names.count) {
        const char *name = r->stub_names.items[address - FIRST_STUB];
        const model_entry *any = find_name(&r->of_everything, ANY_UNDEFINED_FUNCTION);
        bound_model stub = {.entry = {.name = name, .run = any ? any->run : call_undefined}};
        model_named(e, name, true, &stub.entry);
        return stub;
    }
    bound_model set = model_set_at(r, address);
    if (set.entry.name)
        return set;
    search s = {.engine = e, .in_library = is_library_code(e, address)};
    if (!image_function_names(e->image, address, try_host_name, &s))
        image_function_names(e->image, address, try_any_name, &s);
    if (!s.found.name && s.in_library)
        image_function_names(e->image, address, try_interceptor, &s);
    return (bound_model){.entry = s.found};
}

uint64_t registry_import(engine *e, const char *name, uint64_t destination)
{
    registry *r = &e->models;
    model_entry unused;
    /* A model of every module's function is found at its address, where it can run the original. */
    if (destination && find_name(&r->of_everything, name))
        return destination;
    /* A stub keeps apart the names that share an address, such as memcpy and memmove. */
    if (destination && (model_set_at(r, destination).entry.name ||
                        !is_library_code(e, destination) || !model_named(e, name, true, &unused)))
        return destination;
    name = engine_intern(e, name);
    uint64_t *stub = map_insert(engine_heap(e), &r->stubs, (uintptr_t)name);
    if (stub && !*stub && vector_push(engine_heap(e), &r->stub_names, name))
        *stub = FIRST_STUB + r->stub_names.count - 1;
    return stub ? *stub : 0;
}

void registry_free(heap *h, registry *r)
{
    map_free(h, &r->of_library);
    map_free(h, &r->of_everything);
    map_free(h, &r->by_address);
    map_free(h, &r->stubs);
    vector_free(h, &r->bound);
    vector_free(h, &r->stub_names);
}
