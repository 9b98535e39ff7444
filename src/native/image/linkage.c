/* Where calls between modules lead. A slot that is not bound yet is looked up here, by the loader's
 * rules, because dlsym() has others: it misses an unversioned interposer of a versioned name, gives
 * an executable's PLT entry for a function whose address is taken, and can pin a library. */
#include "native/image/gnu.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

#include "native/image/symbols.h"
#include TARGET_NUMBERS

typedef struct {
    const char *name, *version;
} reference;

static size_t position_in(const module_vector *modules, const module *m)
{
    size_t at = 0;
    while (at < modules->count && modules->items[at] != m)
        at++;
    return at;
}

static bool contains(const module_vector *modules, const module *m)
{
    return position_in(modules, m) < modules->count;
}

static module *module_needed_as(const image *im, const char *name)
{
    for (size_t i = 0; i < im->modules.loaded.count; i++) {
        module *m = im->modules.loaded.items[i];
        if (!m->executable && (strcmp(module_soname(m), name) == 0 || strcmp(m->path, name) == 0))
            return m;
    }
    return NULL;
}

/* A module and all that it needs, breadth first. */
static bool list_dependencies(image *im, module *root, module_vector *scope)
{
    scope->count = 0;
    if (!vector_push(im->heap, scope, root))
        return false;
    for (size_t i = 0; i < scope->count; i++) {
        const dynamic_tables *tables = &scope->items[i]->dynamic;
        for (const Elf64_Dyn *entry = tables->entries; entry && entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag != DT_NEEDED)
                continue;
            module *needed = module_needed_as(im, tables->strings + entry->d_un.d_val);
            if (needed && !contains(scope, needed) && !vector_push(im->heap, scope, needed))
                return false;
        }
    }
    return true;
}

static uint64_t address_of(const module *m, const Elf64_Sym *symbol)
{
    uint64_t address = symbol->st_value + (symbol->st_shndx == SHN_ABS ? 0 : m->bias);
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? ifunc_choice(address) : address;
}

/* Only the loader knows whether a module was opened with RTLD_GLOBAL. */
static bool is_global(const module *m, const Elf64_Sym *symbol, const char *name)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    if (!program)
        return false;
    const char *version = dynamic_version(&m->dynamic, (size_t)(symbol - m->dynamic.symbols));
    void *found = version ? dlvsym(program, name, version) : dlsym(program, name);
    dlclose(program);
    dlerror(); /* the host must not find an error of ours */
    return (uintptr_t)found == address_of(m, symbol);
}

/* The modules that the program started with come first, and all of them are global. */
static size_t count_initial_modules(image *im, module_vector *scope)
{
    const module_vector *loaded = &im->modules.loaded;
    if (!list_dependencies(im, loaded->items[0], scope))
        return 0;
    size_t count = loaded->count;
    while (!contains(scope, loaded->items[count - 1]))
        count--;
    return count;
}

static uint64_t look_up(image *im, const module *caller, reference wanted, module_vector *scope)
{
    const module_vector *loaded = &im->modules.loaded;
    size_t initial = count_initial_modules(im, scope);
    if (!initial)
        return 0;
    for (size_t i = 0; i < loaded->count; i++) {
        const module *m = loaded->items[i];
        const Elf64_Sym *symbol =
            m->role == MODULE_VDSO ? NULL : dynamic_find(&m->dynamic, wanted.name, wanted.version);
        if (symbol && (i < initial || is_global(m, symbol, wanted.name)))
            return address_of(m, symbol);
    }
    /* Then comes all that was opened together with the caller. */
    for (size_t i = initial; i < loaded->count && position_in(loaded, caller) >= initial; i++) {
        if (!list_dependencies(im, loaded->items[i], scope))
            return 0;
        for (size_t k = 0; k < scope->count && contains(scope, caller); k++) {
            const module *m = scope->items[k];
            const Elf64_Sym *symbol = dynamic_find(&m->dynamic, wanted.name, wanted.version);
            if (symbol)
                return address_of(m, symbol);
        }
    }
    return 0;
}

static bool fills_slot(const Elf64_Rela *relocation)
{
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    return type == RELOCATION_JUMP_SLOT || type == RELOCATION_IFUNC || type == RELOCATION_GOT_SLOT;
}

static bool is_for_calls(const module *m, const Elf64_Rela *relocation)
{
    if (ELF64_R_TYPE(relocation->r_info) != RELOCATION_GOT_SLOT)
        return true;
    const Elf64_Sym *symbol = &m->dynamic.symbols[ELF64_R_SYM(relocation->r_info)];
    unsigned kind = ELF64_ST_TYPE(symbol->st_info);
    return kind == STT_FUNC || kind == STT_GNU_IFUNC ||
           (kind == STT_NOTYPE && symbol->st_shndx == SHN_UNDEF);
}

static bool list_slots(heap *h, module *m, relocation_table table)
{
    for (size_t i = 0; i < table.count; i++)
        if (fills_slot(&table.items[i]) &&
            !map_set(h, &m->slots, m->bias + table.items[i].r_offset, (uintptr_t)&table.items[i]))
            return false;
    return true;
}

static const Elf64_Rela *relocation_of(heap *h, module *m, uint64_t slot)
{
    if (!m->slots_listed)
        m->slots_listed = list_slots(h, m, m->dynamic.plt_relocations) &&
                          list_slots(h, m, m->dynamic.other_relocations);
    const uint64_t *found = map_find(&m->slots, slot);
    return found ? (const Elf64_Rela *)*found : NULL;
}

/* A lazy slot leads back into its own module's PLT. */
static bool may_be_lazy(const module *m, const Elf64_Sym *symbol, uint64_t target)
{
    return interval_has(m->addresses, target) &&
           (symbol->st_shndx == SHN_UNDEF || target != m->bias + symbol->st_value);
}

bool image_plt_slot(image *im, uint64_t slot, const char **name, uint64_t *target)
{
    module *m = module_at(im, slot);
    const Elf64_Rela *relocation = m ? relocation_of(im->heap, m, slot) : NULL;
    const symbol_index *index =
        relocation && is_for_calls(m, relocation) ? module_symbols(im, m) : NULL;
    if (!index)
        return false;
    *target = *(const volatile uint64_t *)slot;
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    if (type == RELOCATION_IFUNC) {
        const char *known = symbol_of_resolver(index, m->bias + (uint64_t)relocation->r_addend);
        *name = known ? known : "";
        return true;
    }
    size_t number = ELF64_R_SYM(relocation->r_info);
    const Elf64_Sym *symbol = &m->dynamic.symbols[number];
    *name = symbols_dynamic_string(index, symbol->st_name);
    if (type == RELOCATION_JUMP_SLOT && may_be_lazy(m, symbol, *target)) {
        module_vector scope = {0};
        *target = look_up(im, m, (reference){*name, dynamic_version(&m->dynamic, number)}, &scope);
        vector_free(im->heap, &scope);
    }
    return true;
}

bool image_got_slot(image *im, uint64_t slot)
{
    module *m = module_at(im, slot);
    const Elf64_Rela *relocation = m ? relocation_of(im->heap, m, slot) : NULL;
    return relocation && ELF64_R_TYPE(relocation->r_info) == RELOCATION_GOT_SLOT;
}

uint64_t image_module_start(image *im, size_t index)
{
    modules_update(im);
    const module_vector *loaded = &im->modules.loaded;
    return index < loaded->count ? loaded->items[index]->addresses.least : 0;
}

static const module *user_module_at(image *im, uint64_t address)
{
    const module *m = module_at(im, address);
    return m && m->role == MODULE_USER ? m : NULL;
}

bool image_in_command(image *im, uint64_t address)
{
    const module *m = module_at(im, address);
    return m && module_is_the_command(m);
}

uint64_t image_export(image *im, uint64_t address, const char *name)
{
    const module *m = user_module_at(im, address);
    const Elf64_Sym *symbol = m ? dynamic_find(&m->dynamic, name, NULL) : NULL;
    return symbol ? address_of(m, symbol) : 0;
}

uint64_t image_c_library_symbol(image *im, const char *name)
{
    const module *m = module_needed_as(im, LIBC_SO);
    const Elf64_Sym *symbol = m ? dynamic_find_default(&m->dynamic, name) : NULL;
    return symbol ? address_of(m, symbol) : 0;
}

static bool names_import(const dynamic_tables *tables, relocation_table table, const char *name)
{
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *symbol = &tables->symbols[ELF64_R_SYM(table.items[i].r_info)];
        if (symbol->st_name && symbol->st_shndx == SHN_UNDEF &&
            strcmp(tables->strings + symbol->st_name, name) == 0)
            return true;
    }
    return false;
}

bool image_imports(image *im, uint64_t address, const char *name)
{
    const module *m = user_module_at(im, address);
    return m && (names_import(&m->dynamic, m->dynamic.plt_relocations, name) ||
                 names_import(&m->dynamic, m->dynamic.other_relocations, name));
}

static uint64_t first_definition(const module_vector *modules, const char *name)
{
    for (size_t i = 0; i < modules->count; i++) {
        const Elf64_Sym *symbol = dynamic_find(&modules->items[i]->dynamic, name, NULL);
        if (symbol)
            return address_of(modules->items[i], symbol);
    }
    return 0;
}

uint64_t image_definition_for(image *im, uint64_t address, const char *name)
{
    module *m = module_at(im, address);
    module_vector scope = {0};
    uint64_t found = m && list_dependencies(im, m, &scope) ? first_definition(&scope, name) : 0;
    vector_free(im->heap, &scope);
    return found ? found : first_definition(&im->modules.loaded, name);
}
