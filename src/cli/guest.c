/* The command as a library that is preloaded into a program: see program.h. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/ending.h"
#include "cli/entry.h"
#include "cli/lending.h"
#include "cli/program.h"
#include "support/vector.h"

#define START_UP "__libc_start_main"

typedef int main_function(int count, char **words, char **environment);
typedef int start_up(main_function *main, int count, char **words, main_function *initialize,
                     void (*unused)(void), void (*end_of_loader)(void), void *stack_end);

start_up __libc_start_main; /* NOLINT(bugprone-reserved-identifier) */

enum { MOST_OWN_OBJECTS = 256 };

/* The command, and all that it needs in turn. */
static const loaded_object *own[MOST_OWN_OBJECTS];
static size_t own_count;

static bool lends_allocator; /* while the libraries' constructors run */

static bool is_own(const loaded_object *object)
{
    for (size_t i = 0; i < own_count; i++)
        if (own[i] == object)
            return true;
    return false;
}

static void list_own_objects(const loaded_object *first)
{
    own[own_count++] = owner_of(own);
    for (size_t i = 0; i < own_count; i++)
        for (const loaded_object *o = first; o && own_count < MOST_OWN_OBJECTS; o = o->l_next)
            if (!is_own(o) && object_needs(own[i], o))
                own[own_count++] = o;
}

static void *place_of(const loaded_object *object, const ElfW(Rela) * relocation)
{
    return (void *)(object->l_addr + relocation->r_offset);
}

/* The library's definition that the program hides with one of its own, or NULL. */
static void *hidden_definition(const loaded_object *first, const char *name)
{
    void *chosen = dlsym(RTLD_DEFAULT, name), *next = dlsym(RTLD_NEXT, name), *owner = NULL;
    const ElfW(Sym) *definition = NULL;
    Dl_info unused;
    if (!next || chosen == next || !dladdr1(chosen, &unused, &owner, RTLD_DL_LINKMAP) ||
        owner != first || !dladdr1(chosen, &unused, (void **)&definition, RTLD_DL_SYMENT))
        return NULL;
    return definition && definition->st_shndx != SHN_UNDEF ? next : NULL;
}

/* The program's own malloc(), or a variable of its that is called `stat`, must not serve the
 * command. On paths, the engine's models still call the program's allocator. */
static bool bind_past_program(const loaded_object *object, const ElfW(Rela) * relocation,
                              const ElfW(Sym) * symbol, const char *name, void *first)
{
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || relocation->r_addend)
        return true;
    void *hidden = hidden_definition(first, name);
    return !hidden || overwrite(place_of(object, relocation), (uintptr_t)hidden);
}

static bool bind_one_name(const loaded_object *object, const ElfW(Rela) * relocation,
                          const ElfW(Sym) * symbol, const char *name, void *wanted)
{
    return strcmp(name, wanted) != 0 ||
           bind_past_program(object, relocation, symbol, name, _r_debug.r_map);
}

/* These go first, since a dlsym() that fails allocates, and main() must find the program's
 * allocator untouched. The loader has pointers to them with no relocation. */
static bool bind_allocator_past_program(const loaded_object *first)
{
    static const char *const names[] = {"malloc", "calloc", "realloc", "free"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        void *hidden = hidden_definition(first, names[i]);
        if (!hidden)
            continue;
        if (!replace_in_loader((uintptr_t)dlsym(RTLD_DEFAULT, names[i]), (uintptr_t)hidden))
            return false;
        for (size_t k = 0; k < own_count; k++)
            if (!visit_relocations(own[k], bind_one_name, (void *)names[i]))
                return false;
    }
    return true;
}

/* Whether the C++ library would be there without the command. */
static bool program_needs_cxx_library(const loaded_object *first)
{
    const loaded_object *library = cxx_library();
    for (const loaded_object *o = first; library && o; o = o->l_next)
        if (!is_own(o) && object_needs(o, library))
            return true;
    return false;
}

static bool bind_to_ending(const loaded_object *object, const ElfW(Rela) * relocation,
                           const ElfW(Sym) * symbol, const char *name, void *unused)
{
    (void)unused;
    void *substitute = symbol->st_shndx == SHN_UNDEF ? ending_substitute(name) : NULL;
    return !substitute || overwrite(place_of(object, relocation), (uintptr_t)substitute);
}

/* The library is linked to be initialised first, so no constructor has run yet. */
__attribute__((constructor)) static void move_in(int count, char **words)
{
    (void)count;
    loaded_object *first = _r_debug.r_map;
    program.name = words[0];
    list_own_objects(first);
    bool is_bound = bind_allocator_past_program(first);
    for (size_t i = 0; is_bound && i < own_count; i++)
        is_bound = visit_relocations(own[i], bind_past_program, first);
    ending_take_over();
    for (const loaded_object *o = first; is_bound && o; o = o->l_next)
        if (!is_own(o) && !is_sanitizer(o) && dynamic_entry(o, DT_NEEDED))
            is_bound = visit_relocations(o, bind_to_ending, NULL) && ending_adopt(o);
    lends_allocator = program_needs_cxx_library(first);
    dlerror();
    /* Any other program would go on to run for real. */
    if (!is_bound || !object_imports(first, START_UP)) {
        complain("cannot load %s: it does not start as a C program does", program.name);
        _exit(EXIT_ERROR);
    }
    entry_begin_loading();
}

/* Each object calls this ahead of its constructors, as in binding.c. Those of Z3 allocate too, and
 * must not do so from the program. The program's own call comes later, on each path. */
RUNS_IN_ENGINE void __gmon_start__(void) /* NOLINT(bugprone-reserved-identifier) */
{
    if (!lends_allocator)
        return;
    const loaded_object *caller = owner_of(__builtin_return_address(0));
    if (is_own(caller) && caller != cxx_library())
        reclaim_allocator();
    else
        lend_allocator(_r_debug.r_map);
}

static int run_command(int count, char **words, char **environment)
{
    (void)environment;
    lends_allocator = false;
    return command_main(count - 1, words + 1);
}

/* The program's constructors belong to each path. */
static int skip_constructors(int count, char **words, char **environment)
{
    (void)count, (void)words, (void)environment;
    return 0;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __libc_start_main(main_function *main, int count, char **words, main_function *initialize,
                      void (*unused)(void), void (*end_of_loader)(void), void *stack_end)
{
    (void)initialize;
    program.main = (sx_function)main;
    start_up *original = (start_up *)dlsym(RTLD_NEXT, START_UP);
    return original(run_command, count, words, skip_constructors, unused, end_of_loader, stack_end);
}
