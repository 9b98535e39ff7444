#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cli/equiv.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/entry.h"

#define SANITIZER_ENTRY "__asan_init"

enum { MOST_OBJECTS = 3 };

/* The loader's records of what has been opened. Each is also a handle. */
typedef struct {
    const struct link_map *first_new[MOST_OBJECTS];
    size_t count;
} loading;

/* 0 where the object has no such entry. */
static uintptr_t dynamic_value(const struct link_map *object, int tag)
{
    const ElfW(Dyn) *item = object->l_ld;
    while (item->d_tag != DT_NULL && item->d_tag != tag)
        item++;
    return item->d_tag == tag ? item->d_un.d_val : 0;
}

/* The loader relocates these in place, unless the dynamic section is read-only. */
static const void *dynamic_table(const struct link_map *object, int tag)
{
    uintptr_t address = dynamic_value(object, tag);
    return (const void *)(address < object->l_addr ? object->l_addr + address : address);
}

static const struct link_map *owner_of(const void *address)
{
    Dl_info unused;
    void *owner = NULL;
    return address && dladdr1(address, &unused, &owner, RTLD_DL_LINKMAP) ? owner : NULL;
}

/* Whether an earlier argument brought the object in. */
static bool came_earlier(const loading *l, const struct link_map *object,
                         const struct link_map *first_new)
{
    for (const struct link_map *at = l->count ? l->first_new[0] : first_new; at != first_new;
         at = at->l_next)
        if (at == object)
            return true;
    return false;
}

typedef struct {
    const loading *earlier;
    const struct link_map *root;
    bool prefers_own; /* it was opened with RTLD_DEEPBIND */
} opened;

static bool check_definition(const opened *o, const struct link_map *object,
                             const ElfW(Sym) * symbol)
{
    const char *name = (const char *)dynamic_table(object, DT_STRTAB) + symbol->st_name;
    /* There is one of these in the process, however its objects were opened. */
    if (ELF64_ST_BIND(symbol->st_info) == STB_GNU_UNIQUE)
        return !came_earlier(o->earlier, owner_of(dlsym((void *)object, name)), o->root) ||
               complain("%s would share %s with the other object; build one of them with "
                        "-fno-gnu-unique or -fvisibility=hidden",
                        object->l_name, name);
    const struct link_map *rival = o->prefers_own ? NULL : owner_of(dlsym(RTLD_DEFAULT, name));
    return !rival || rival == object ||
           complain("%s would use the %s of %s and not its own; link it with -Wl,-Bsymbolic",
                    object->l_name, name, rival->l_name[0] ? rival->l_name : "this program");
}

static bool check_relocations(const opened *o, const struct link_map *object, int table, int size)
{
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const ElfW(Rela) *relocations = dynamic_table(object, table);
    for (size_t i = 0; i < dynamic_value(object, size) / sizeof *relocations; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        if (symbol->st_shndx != SHN_UNDEF && symbol->st_other == STV_DEFAULT &&
            !check_definition(o, object, symbol))
            return false;
    }
    return true;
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
    struct link_map *used = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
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

static bool check_dependencies(const struct link_map *object)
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

/* It must be known before the object is opened, so this looks for the name in the file. */
static bool needs_sanitizer(const char *file)
{
    FILE *stream = fopen(file, "rbe");
    char *name = NULL;
    bool found = false;
    for (size_t room = 0; stream && !found && getdelim(&name, &room, '\0', stream) > 0;)
        found = strcmp(name, SANITIZER_ENTRY) == 0;
    free(name);
    if (stream)
        fclose(stream);
    return found;
}

static bool check_object(const opened *o, const struct link_map *object)
{
    bool is_sanitizer = owner_of(dlsym((void *)object, SANITIZER_ENTRY)) == object;
    return is_sanitizer ||
           (check_relocations(o, object, DT_RELA, DT_RELASZ) &&
            check_relocations(o, object, DT_JMPREL, DT_PLTRELSZ) && check_dependencies(object));
}

/* Opens an object such that it uses its own definitions, or else refuses. Opening it locally keeps
 * it from the other object, but not from this program's libraries, among which is zlib. */
static struct link_map *open_apart(loading *l, const char *file)
{
    struct link_map *object = open_library(file, RTLD_LAZY | RTLD_NOLOAD);
    if (object)
        return object;
    /* AddressSanitizer forbids RTLD_DEEPBIND, and the engine does not resolve lazy slots by it. */
    if (!dlsym(RTLD_DEFAULT, SANITIZER_ENTRY) && !needs_sanitizer(file))
        object = open_library(file, RTLD_NOW | RTLD_DEEPBIND);
    opened o = {l, object, object != NULL};
    if (!object && !(o.root = object = open_library(file, RTLD_LAZY))) {
        complain_of_loading(file);
        return NULL;
    }
    for (const struct link_map *added = object; added; added = added->l_next)
        if (!check_object(&o, added))
            return NULL;
    return (struct link_map *)(l->first_new[l->count++] = object);
}

static bool load_function(loading *l, const char *spelling, sx_function *out)
{
    const char *colon = strrchr(spelling, ':');
    char file[PATH_MAX];
    if (!colon || colon == spelling || !colon[1] || colon - spelling >= PATH_MAX)
        return complain("a function is written LIB.so:NAME, not \"%s\"", spelling);
    snprintf(file, sizeof file, "%.*s", (int)(colon - spelling), spelling);
    struct link_map *object = open_apart(l, file);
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
