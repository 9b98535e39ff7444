#include "native/image/gnu.h"

#include "native/image/module.h"

#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "native/image/debug.h"
#include "native/image/symbols.h"
#include "solver/base/z3_library.h"
#include "support/fork_guard.h"
#include "support/hash.h"
#include "support/runtime_library.h"

static const char *const our_prefixes[] = {"libsymexe.so", "libsymexe-harnesses.so",
                                           "libsymexe-checked.so"};

const char *module_soname(const module *m)
{
    if (m->dynamic.soname)
        return m->dynamic.soname;
    const char *slash = strrchr(m->path, '/');
    return slash ? slash + 1 : m->path;
}

bool module_is_the_command(const module *m)
{
    return strcmp(module_soname(m), "symexe-command") == 0;
}

static module_role find_role(const module *m)
{
    if (m->executable)
        return MODULE_USER;
    if (m->addresses.least == getauxval(AT_SYSINFO_EHDR))
        return MODULE_VDSO;
    const char *name = module_soname(m);
    for (size_t i = 0; i < COUNT_OF(our_prefixes); i++)
        if (strncmp(name, our_prefixes[i], strlen(our_prefixes[i])) == 0)
            return MODULE_RUNTIME;
    return is_runtime_library(name) ? MODULE_RUNTIME : MODULE_USER;
}

/* All but the path, and what follows from it. */
static module describe(const struct dl_phdr_info *info)
{
    module m = {.bias = info->dlpi_addr,
                .addresses = NO_OFFSET,
                .segments = info->dlpi_phdr,
                .segment_count = info->dlpi_phnum};
    const Elf64_Phdr *dynamic = NULL;
    for (const Elf64_Phdr *s = m.segments; s < m.segments + m.segment_count; s++) {
        uint64_t start = m.bias + s->p_vaddr;
        if (s->p_type == PT_LOAD) {
            interval pages = interval_before(page_floor(start), page_ceiling(start + s->p_memsz));
            m.addresses = interval_hull(m.addresses, pages);
        } else if (s->p_type == PT_NOTE) {
            build_id_read((const void *)start, s->p_filesz, s->p_align, &m.id);
        } else if (s->p_type == PT_DYNAMIC) {
            dynamic = s;
        }
    }
    if (dynamic)
        m.dynamic =
            dynamic_read((const Elf64_Dyn *)(m.bias + dynamic->p_vaddr), m.bias, m.addresses.least);
    return m;
}

static const char *executable_path(char buffer[PATH_MAX])
{
    /* With no interpreter, the kernel may have started the loader itself. */
    ssize_t length = getauxval(AT_BASE) ? readlink("/proc/self/exe", buffer, PATH_MAX - 1) : 0;
    if (length > 0) {
        buffer[length] = '\0';
        return buffer;
    }
    const char *given = (const char *)getauxval(AT_EXECFN);
    return given ? given : "";
}

typedef struct {
    image *im;
    module_vector found;
    unsigned long long loads, unloads;
    bool failed;
} listing;

/* One module may have taken another's place and name, if there were both loads and unloads. */
static module *already_known(const listing *l, const module *seen, const char *name)
{
    const module_list *list = &l->im->modules;
    bool only_one_way = l->loads == list->loads || l->unloads == list->unloads;
    for (size_t i = 0; i < list->loaded.count; i++) {
        module *old = list->loaded.items[i];
        if (old->segments != seen->segments || !intervals_equal(old->addresses, seen->addresses))
            continue;
        bool same_build = old->id.size && memcmp(&old->id, &seen->id, sizeof old->id) == 0;
        if (old->executable || ((only_one_way || same_build) && strcmp(old->path, name) == 0))
            return old;
    }
    return NULL;
}

static module *adopt(image *im, module *seen, const char *name)
{
    char buffer[PATH_MAX];
    seen->executable = !*name;
    if (seen->executable)
        name = executable_path(buffer);
    seen->path = image_keep(im, name, strlen(name) + 1);
    if (!seen->path)
        return NULL;
    seen->role = find_role(seen);
    module *m = image_keep(im, seen, sizeof *seen);
    return m && vector_push(im->heap, &im->modules.known, m) ? m : NULL;
}

static int list_one(struct dl_phdr_info *info, size_t size, void *user)
{
    (void)size;
    listing *l = user;
    const module_list *list = &l->im->modules;
    l->loads = info->dlpi_adds;
    l->unloads = info->dlpi_subs;
    if (list->listed && l->loads == list->loads && l->unloads == list->unloads)
        return 1;
    module seen = describe(info);
    module *m = already_known(l, &seen, info->dlpi_name);
    if (!m)
        m = adopt(l->im, &seen, info->dlpi_name);
    l->failed = !m || !vector_push(l->im->heap, &l->found, m);
    return l->failed;
}

/* The solver loads Z3 when it needs it, which changes nothing for the code under test. */
static bool has_only_gained_z3(const module_list *list, const listing *l)
{
    if (l->failed || l->unloads != list->unloads || l->found.count != list->loaded.count + 1)
        return false;
    const module *newest = vector_last(&l->found);
    const char *slash = strrchr(newest->path, '/');
    return slash && *z3_library_name() && strcmp(slash + 1, z3_library_name()) == 0;
}

void modules_update(image *im)
{
    module_list *list = &im->modules;
    listing l = {.im = im};
    fork_guard_lock();
    dl_iterate_phdr(list_one, &l);
    fork_guard_unlock();
    if (l.failed)
        vector_free(im->heap, &l.found);
    else if (!l.found.count)
        return;
    list->changed |= list->listed && !has_only_gained_z3(list, &l);
    vector_free(im->heap, &list->loaded);
    list->loaded = l.found;
    memset(list->recent, 0, sizeof list->recent);
    memset(list->outside, 0, sizeof list->outside);
    list->loads = l.loads;
    list->unloads = l.unloads;
    list->listed = !l.failed;
    mappings_forget(im);
}

void modules_free(image *im)
{
    while (im->modules.known.count) {
        module *m = vector_pop(&im->modules.known);
        debug_free(im->heap, m);
        symbols_free(im->heap, m->symbols);
        map_free(im->heap, &m->slots);
        vector_free(im->heap, &m->checked_globals);
        map_free(im->heap, &m->sanitized_frames);
        module_files_close(&m->files);
    }
    vector_free(im->heap, &im->modules.known);
    vector_free(im->heap, &im->modules.loaded);
}

image_mapping module_mapping(const module *m, uint64_t address)
{
    image_mapping found = {NO_OFFSET, 0};
    interval sealed = NO_OFFSET; /* read-only once relocated */
    for (const Elf64_Phdr *s = m->segments; s < m->segments + m->segment_count; s++) {
        uint64_t start = page_floor(m->bias + s->p_vaddr), end = m->bias + s->p_vaddr + s->p_memsz;
        if (s->p_type == PT_GNU_RELRO)
            sealed = interval_before(start, page_floor(end));
        else if (s->p_type == PT_LOAD && start <= address && address < page_ceiling(end))
            found = (image_mapping){interval_before(start, page_ceiling(end)),
                                    (s->p_flags & PF_R ? MAY_READ : 0) |
                                        (s->p_flags & PF_W ? MAY_WRITE : 0) |
                                        (s->p_flags & PF_X ? MAY_EXECUTE : 0)};
    }
    if (interval_has(sealed, address))
        return (image_mapping){sealed, MAY_READ};
    if (!interval_empty(sealed) && sealed.most < address)
        found.addresses.least = greater(found.addresses.least, interval_end(sealed));
    return found;
}

static module_segment *recent_slot(module_list *list, uint64_t address)
{
    return &list->recent[address / HOST_PAGE_BYTES * GOLDEN_RATIO /
                         (UINT64_MAX / RECENT_SEGMENTS + 1)];
}

static bool holds(const module_segment *s, uint64_t address)
{
    return interval_has(s->mapping.addresses, address) && s->module;
}

static const module_segment *listed_segment(module_list *list, uint64_t address)
{
    module_segment *slot = recent_slot(list, address);
    for (size_t i = 0; !holds(slot, address) && i < list->loaded.count; i++) {
        module *m = list->loaded.items[i];
        if (!interval_has(m->addresses, address))
            continue;
        /* Something else may be mapped between two segments. */
        module_segment found = {m, module_mapping(m, address)};
        if (found.mapping.permissions)
            *slot = found;
    }
    return holds(slot, address) ? slot : NULL;
}

static const module_segment *find_segment(image *im, uint64_t address)
{
    module_list *list = &im->modules;
    uint64_t *outside = &list->outside[address / HOST_PAGE_BYTES % COUNT_OF(list->outside)];
    if (list->held && *outside == page_floor(address) + 1)
        return NULL;
    const module_segment *s = list->held ? listed_segment(list, address) : NULL;
    if (s)
        return s;
    modules_update(im);
    s = listed_segment(list, address);
    if (!s && list->listed)
        *outside = page_floor(address) + 1;
    return s;
}

const module_segment *segment_at(image *im, uint64_t address)
{
    const module_segment *s = recent_slot(&im->modules, address);
    return holds(s, address) ? s : find_segment(im, address);
}

module *module_at(image *im, uint64_t address)
{
    const module_segment *s = (im->modules.held ? segment_at : find_segment)(im, address);
    return s ? s->module : NULL;
}

void image_hold_modules(image *im, bool held)
{
    im->modules.held = held;
    memset(im->modules.outside, 0, sizeof im->modules.outside);
}

module_role image_module_role(image *im, uint64_t address)
{
    const module_segment *s = segment_at(im, address);
    return s ? s->module->role : MODULE_NONE;
}
