#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cli/equiv.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/binding.h"
#include "cli/entry.h"

enum { MOST_OBJECTS = 3 };

/* What has been opened. */
typedef struct {
    const loaded_object *first_new[MOST_OBJECTS];
    size_t count;
} loading;

/* Whether an earlier argument brought the object in. */
static bool came_earlier(const loading *l, const loaded_object *object,
                         const loaded_object *first_new)
{
    for (const loaded_object *at = l->count ? l->first_new[0] : first_new; at != first_new;
         at = at->l_next)
        if (at == object)
            return true;
    return false;
}

typedef struct {
    const loading *earlier;
    const loaded_object *root;
} opened;

/* There is one of these in the process, however its objects were opened. */
static bool check_unique(const loaded_object *object, const ElfW(Rela) * relocation,
                         const ElfW(Sym) * symbol, const char *name, void *user)
{
    (void)relocation;
    const opened *o = user;
    return ELF64_ST_BIND(symbol->st_info) != STB_GNU_UNIQUE ||
           !came_earlier(o->earlier, owner_of(dlsym((void *)o->root, name)), o->root) ||
           complain("%s would share %s with the other object; build one of them with "
                    "-fno-gnu-unique or -fvisibility=hidden",
                    object->l_name, name);
}

/* The loader's cache, which it does not list, comes before these folders. */
static bool is_system_folder(const char *folder)
{
    return strncmp(folder, "/lib", strlen("/lib")) == 0 ||
           strncmp(folder, "/usr/lib", strlen("/usr/lib")) == 0;
}

/* The loader reuses a library of the same name, wherever the object would have found its own. */
static bool check_dependency(const Dl_serinfo *search, const char *user, const char *name)
{
    loaded_object *used = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    struct stat loaded, own;
    if (!used || stat(used->l_name, &loaded) != 0)
        return true;
    for (unsigned i = 0; i < search->dls_cnt; i++) {
        const char *folder = search->dls_serpath[i].dls_name;
        char file[PATH_MAX];
        if (!is_system_folder(folder) &&
            snprintf(file, sizeof file, "%s/%s", folder, name) < (int)sizeof file &&
            stat(file, &own) == 0)
            return (own.st_dev == loaded.st_dev && own.st_ino == loaded.st_ino) ||
                   complain("%s would use %s and not %s; rename that library, or link it in", user,
                            used->l_name, file);
    }
    return true;
}

static bool check_dependencies(const loaded_object *object)
{
    Dl_serinfo header, *search = NULL;
    if (dlinfo((void *)object, RTLD_DI_SERINFOSIZE, &header) != 0 ||
        !(search = calloc(1, sizeof header + header.dls_size)))
        return complain("cannot tell where %s looks for libraries", object->l_name);
    *search = header;
    bool own = dlinfo((void *)object, RTLD_DI_SERINFO, search) == 0 || complain("%s", dlerror());
    const char *names = dynamic_table(object, DT_STRTAB);
    for (const ElfW(Dyn) *item = object->l_ld; own && item->d_tag != DT_NULL; item++)
        if (item->d_tag == DT_NEEDED)
            own = check_dependency(search, object->l_name, names + item->d_un.d_val);
    free(search);
    return own;
}

/* Opens an object such that it shares nothing of its own with the other, or else refuses. */
static loaded_object *open_apart(loading *l, const char *file)
{
    loaded_object *object = find_library(file);
    if (object || !(object = open_library(file)))
        return object;
    opened o = {l, object};
    for (const loaded_object *added = object; added; added = added->l_next)
        if (!is_sanitizer(added) &&
            !(visit_relocations(added, check_unique, &o) && check_dependencies(added)))
            return NULL;
    l->first_new[l->count++] = object;
    return object;
}

static bool load_function(loading *l, const char *spelling, sx_function *out)
{
    const char *colon = strrchr(spelling, ':');
    char file[PATH_MAX];
    if (!colon || colon == spelling || !colon[1] || colon - spelling >= PATH_MAX)
        return complain("a function is written LIB.so:NAME, not \"%s\"", spelling);
    snprintf(file, sizeof file, "%.*s", (int)(colon - spelling), spelling);
    loaded_object *object = open_apart(l, file);
    if (!object)
        return false;
    /* This also looks in the libraries that the object needs. */
    *out = find_function(object, colon + 1);
    return owner_of((void *)*out) == object ||
           complain("%s exports no function %s", file, colon + 1);
}

bool equiv_load(sx_comparison *out, const arguments *a)
{
    *out = (sx_comparison){.size = sizeof *out,
                           .relation = a->inverts ? SX_INVERSE : SX_EQUIVALENT,
                           .signature = a->signature};
    loading l = {0};
    return load_function(&l, a->library, &out->first) &&
           load_function(&l, a->counterpart, &out->second) &&
           (!a->precondition || load_function(&l, a->precondition, &out->precondition));
}
