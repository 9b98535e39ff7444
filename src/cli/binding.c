#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cli/binding.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <klee/klee.h>

#include "cli/arguments.h"
#include "cli/ending.h"
#include "cli/lending.h"
#include "support/vector.h"

/* The last of the command's own objects, and of those before the one that is being opened. The
 * second is NULL once the new ones are bound. */
static const loaded_object *last_of_command, *last_bound;

static const loaded_object *last_object(void)
{
    const loaded_object *object = dlopen(NULL, RTLD_LAZY);
    while (object->l_next)
        object = object->l_next;
    return object;
}

static bool is_users(const loaded_object *object)
{
    for (const loaded_object *at = last_of_command->l_next; at; at = at->l_next)
        if (at == object)
            return !is_sanitizer(object);
    return false;
}

/* A harness may have stubs of the input functions, for its other builds. CBMC's rule is another: a
 * nondet_*() that has a body is an ordinary function. */
static bool supplies_input(const loaded_object *object, const char *name)
{
    if (strncmp(name, "nondet_", strlen("nondet_")) == 0 || strcmp(name, "assert") == 0)
        return false;
    return object == owner_of((void *)klee_warning) || object == owner_of((void *)sx_given);
}

static bool asks_for_version(const loaded_object *object, const ElfW(Rela) * relocation)
{
    const ElfW(Half) *versions = dynamic_table(object, DT_VERSYM);
    return dynamic_entry(object, DT_VERSYM) &&
           versions[ELF64_R_SYM(relocation->r_info)] > VER_NDX_GLOBAL;
}

/* What the reference should lead to, or NULL if the loader's choice stands. dlsym() does not see
 * glibc's obsolete names, such as advance(), but a reference with no version is bound to them. */
static void *own_definition(const loaded_object *root, const loaded_object *object,
                            const ElfW(Rela) * relocation, const char *name)
{
    void *own = dlsym((void *)root, name), *rival = dlsym(RTLD_DEFAULT, name);
    uintptr_t bound;
    memcpy(&bound, (void *)(object->l_addr + relocation->r_offset), sizeof bound);
    if (!own || own == rival || bound == (uintptr_t)own + (uintptr_t)relocation->r_addend)
        return NULL;
    if (rival ? supplies_input(owner_of(rival), name) : asks_for_version(object, relocation))
        return NULL;
    const loaded_object *owner = owner_of(own);
    return owner == root || is_users(owner) ? own : NULL;
}

static bool bind_reference(const loaded_object *object, const ElfW(Rela) * relocation,
                           const ElfW(Sym) * symbol, const char *name, void *root)
{
    if (ELF64_ST_BIND(symbol->st_info) == STB_GNU_UNIQUE || symbol->st_other != STV_DEFAULT)
        return true;
    bool is_bound = true;
    if (ELF64_ST_TYPE(symbol->st_info) == STT_TLS) {
        is_bound = symbol->st_shndx == SHN_UNDEF || !dlsym(RTLD_DEFAULT, name) ||
                   ELF64_ST_BIND(symbol->st_info) == STB_WEAK || dynamic_entry(object, DT_SYMBOLIC);
    } else {
        void *own = symbol->st_shndx == SHN_UNDEF ? ending_substitute(name) : NULL;
        if (own || (own = own_definition(root, object, relocation, name)))
            is_bound = overwrite((void *)(object->l_addr + relocation->r_offset),
                                 (uintptr_t)own + (uintptr_t)relocation->r_addend);
    }
    return is_bound ||
           complain("%s would use the %s of another library and not its own; link it with "
                    "-Wl,-Bsymbolic",
                    object->l_name, name);
}

/* There is no way back from inside the loader, and the constructors must not run. */
static void bind_new_objects(void)
{
    loaded_object *root = last_bound ? last_bound->l_next : NULL;
    last_bound = NULL;
    for (const loaded_object *object = root; object; object = object->l_next) {
        if (object != root && is_sanitizer(object))
            continue;
        if (!visit_relocations(object, bind_reference, root) || !ending_adopt(object))
            _exit(EXIT_ERROR);
    }
    if (root)
        lend_allocator(root);
    dlerror();
}

/* The start-up code that compilers link into every object calls this, if it is defined, ahead of
 * the constructors. The loader has then relocated all that it opened. */
__attribute__((weak)) void __gmon_start__(void) /* NOLINT(bugprone-reserved-identifier) */
{
    if (last_bound)
        bind_new_objects();
}

/* The engine looks for AddressSanitizer among the process's global symbols. */
static void publish_sanitizer(loaded_object *library)
{
    const loaded_object *sanitizer = owner_of(dlsym(library, "__asan_report_error"));
    if (sanitizer)
        dlopen(sanitizer->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

static void complain_of_loading(const char *name)
{
    static const char *const wrong_kinds[] = {"ELF header", "too short", "ET_DYN", "executable"};
    const char *cause = dlerror(), *advice = "";
    for (size_t i = 0; cause && i < COUNT_OF(wrong_kinds); i++) {
        if (strstr(cause, wrong_kinds[i]))
            advice = "; build a shared object, with -shared -fPIC";
    }
    complain("cannot load %s%s", cause ? cause : name[0] ? name : "a library with no name", advice);
}

static loaded_object *open_file(const char *name, int mode)
{
    char local[PATH_MAX];
    if (!strchr(name, '/') && access(name, F_OK) == 0 &&
        snprintf(local, sizeof local, "./%s", name) < (int)sizeof local)
        name = local;
    return name[0] ? dlopen(name, mode) : NULL;
}

loaded_object *find_library(const char *name) { return open_file(name, RTLD_LAZY | RTLD_NOLOAD); }

loaded_object *open_library(const char *name)
{
    last_bound = last_object();
    if (!last_of_command)
        last_of_command = last_bound;
    loaded_object *library = open_file(name, RTLD_LAZY);
    if (!library) {
        last_bound = NULL;
        complain_of_loading(name);
        return NULL;
    }
    bind_new_objects(); /* for an object without that start-up code */
    publish_sanitizer(library);
    return library;
}
