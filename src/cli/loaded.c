#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cli/loaded.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/vector.h"

ElfW(Dyn) * dynamic_entry(const loaded_object *object, int tag)
{
    ElfW(Dyn) *item = object->l_ld;
    while (item->d_tag != DT_NULL && item->d_tag != tag)
        item++;
    return item->d_tag == tag ? item : NULL;
}

uintptr_t dynamic_value(const loaded_object *object, int tag)
{
    const ElfW(Dyn) *item = dynamic_entry(object, tag);
    return item ? item->d_un.d_val : 0;
}

/* The loader relocates some of these in place, unless the dynamic section is read-only. */
const void *dynamic_table(const loaded_object *object, int tag)
{
    uintptr_t address = dynamic_value(object, tag);
    return (const void *)(address < object->l_addr ? object->l_addr + address : address);
}

const loaded_object *owner_of(const void *address)
{
    Dl_info unused;
    void *owner = NULL;
    return address && dladdr1(address, &unused, &owner, RTLD_DL_LINKMAP) ? owner : NULL;
}

bool is_sanitizer(const loaded_object *object)
{
    static const char *const prefixes[] = {"libasan.so", "libubsan.so", "liblsan.so", "libtsan.so",
                                           "libclang_rt."};
    const char *slash = strrchr(object->l_name, '/'), *name = slash ? slash + 1 : object->l_name;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

bool visit_relocations(const loaded_object *object, relocation_visitor *visit, void *user)
{
    static const int tables[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        const ElfW(Rela) *relocations = dynamic_table(object, tables[t][0]);
        size_t count = dynamic_value(object, tables[t][1]) / sizeof *relocations;
        for (size_t i = 0; i < count; i++) {
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
            if (symbol->st_name &&
                !visit(object, &relocations[i], symbol, names + symbol->st_name, user))
                return false;
        }
    }
    return true;
}

bool object_needs(const loaded_object *user, const loaded_object *library)
{
    const char *names = dynamic_table(user, DT_STRTAB), *slash = strrchr(library->l_name, '/');
    for (const ElfW(Dyn) *item = user->l_ld; item->d_tag != DT_NULL; item++)
        if (item->d_tag == DT_NEEDED &&
            (strcmp(names + item->d_un.d_val, library->l_name) == 0 ||
             (slash && strcmp(names + item->d_un.d_val, slash + 1) == 0)))
            return true;
    return false;
}

static bool is_not_import_of(const loaded_object *object, const ElfW(Rela) * relocation,
                             const ElfW(Sym) * symbol, const char *name, void *wanted)
{
    (void)object, (void)relocation;
    return symbol->st_shndx != SHN_UNDEF || strcmp(name, wanted) != 0;
}

bool object_imports(const loaded_object *object, const char *name)
{
    return !visit_relocations(object, is_not_import_of, (void *)name);
}

typedef struct {
    uintptr_t address, page_size;
    int protection;
} place_in_segment;

static int find_protection(struct dl_phdr_info *info, size_t size, void *user)
{
    (void)size;
    place_in_segment *p = user;
    bool is_sealed = false;
    for (const ElfW(Phdr) *s = info->dlpi_phdr; s < info->dlpi_phdr + info->dlpi_phnum; s++) {
        uintptr_t start = info->dlpi_addr + s->p_vaddr, end = start + s->p_memsz;
        if (s->p_type == PT_GNU_RELRO)
            is_sealed = p->address >= (start & -p->page_size) && p->address < (end & -p->page_size);
        else if (s->p_type == PT_LOAD && p->address >= start && p->address < end)
            p->protection = PROT_READ | (s->p_flags & PF_W ? PROT_WRITE : 0) |
                            (s->p_flags & PF_X ? PROT_EXEC : 0);
    }
    if (is_sealed)
        p->protection = PROT_READ;
    return p->protection;
}

bool overwrite(void *place, uintptr_t word)
{
    place_in_segment p = {(uintptr_t)place, (uintptr_t)sysconf(_SC_PAGESIZE), 0};
    if (!dl_iterate_phdr(find_protection, &p))
        return false;
    void *page = (void *)(p.address & -p.page_size);
    size_t size = p.address % p.page_size + sizeof word;
    if (mprotect(page, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    memcpy(place, &word, sizeof word);
    return mprotect(page, size, p.protection) == 0;
}

static int find_sealed_data_of_loader(struct dl_phdr_info *info, size_t size, void *found)
{
    (void)size;
    if (info->dlpi_addr != _r_debug.r_ldbase)
        return 0;
    for (const ElfW(Phdr) *s = info->dlpi_phdr; s < info->dlpi_phdr + info->dlpi_phnum; s++)
        if (s->p_type == PT_GNU_RELRO)
            *(ElfW(Phdr) *)found = *s;
    return 1;
}

bool replace_in_loader(uintptr_t old, uintptr_t word)
{
    ElfW(Phdr) sealed = {0};
    dl_iterate_phdr(find_sealed_data_of_loader, &sealed);
    uintptr_t *words = (uintptr_t *)(_r_debug.r_ldbase + sealed.p_vaddr);
    for (size_t i = 0; i < sealed.p_memsz / sizeof *words; i++)
        if (words[i] == old && !overwrite(&words[i], word))
            return false;
    return true;
}
