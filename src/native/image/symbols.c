#include "native/image/symbols.h"

#include <ctype.h>
#include <string.h>

#include "native/image/demangle.h"
#include "native/image/red_zone.h"
#include "support/hash.h"
#include TARGET_NUMBERS

typedef struct {
    const char *name;
    uint64_t start, size;
    uint32_t next; /* in its bucket, plus one */
    uint8_t kind;
    bool local;
    bool resolver; /* an IFUNC, so the name is not that of the code at `start` */
} symbol;

/* Functions are hashed by entry, because sorting libc's would take longer than a short run. */
struct symbol_index {
    VECTOR(symbol) symbols;
    const char *dynamic_strings;
    bool statics;
    uint32_t *buckets; /* the first symbol of each, plus one */
    size_t bucket_mask;
    span_vector extents[SYMBOL_KINDS];
    bool settled[SYMBOL_KINDS];
};

typedef struct {
    const Elf64_Sym *items;
    size_t count;
    const char *strings;
    size_t strings_size;
    Elf *file; /* NULL for the dynamic table */
} symbol_table;

/* A section that code walks from __start_NAME is one array, whatever it was put together from. */
static bool widen_to_section(const symbol_table *table, const Elf64_Sym *raw, symbol *s)
{
    static const char prefix[] = "__start_";
    if (!table->file || strncmp(s->name, prefix, strlen(prefix)) != 0)
        return false;
    const Elf64_Shdr *section = elf64_getshdr(elf_getscn(table->file, raw->st_shndx));
    if (!section || section->sh_addr != raw->st_value)
        return false;
    s->name += strlen(prefix);
    s->size = section->sh_size;
    return true;
}

/* Returns false for a symbol that is of no use. */
static bool classify(const module *m, const symbol_table *table, const Elf64_Sym *raw, symbol *s)
{
    if (raw->st_shndx == SHN_UNDEF || raw->st_shndx == SHN_ABS || !raw->st_name ||
        raw->st_name >= table->strings_size)
        return false;
    unsigned type = ELF64_ST_TYPE(raw->st_info);
    *s = (symbol){.name = table->strings + raw->st_name,
                  .start = raw->st_value + (type == STT_TLS ? 0 : m->bias),
                  .size = raw->st_size,
                  .kind = type == STT_TLS ? SYMBOL_THREAD_LOCAL : SYMBOL_VARIABLE,
                  .local = ELF64_ST_BIND(raw->st_info) == STB_LOCAL,
                  .resolver = type == STT_GNU_IFUNC};
    uint64_t end = s->start + s->size;
    if (type == STT_OBJECT && s->start < end &&
        interval_holds(m->addresses, interval_before(s->start, end)))
        s->size = end_before_red_zone(s->start, end) - s->start;
    if (type == STT_OBJECT || type == STT_TLS)
        return s->size != 0;
    if (type == STT_NOTYPE && widen_to_section(table, raw, s))
        return true;
    s->kind = SYMBOL_FUNCTION;
    if (type == STT_FUNC)
        return true;
    /* Assembly often leaves its functions untyped. */
    return (s->resolver || (type == STT_NOTYPE && !s->local)) &&
           module_mapping(m, s->start).permissions & MAY_EXECUTE;
}

static bool is_relocated_by(relocation_table table, uint64_t resolver)
{
    for (size_t i = 0; i < table.count; i++)
        if (ELF64_R_TYPE(table.items[i].r_info) == RELOCATION_IFUNC &&
            (uint64_t)table.items[i].r_addend == resolver)
            return true;
    return false;
}

/* A file's own table may be damaged, so its word is not enough to run code on. */
static bool is_loaders_resolver(const module *m, const symbol_table *table, const Elf64_Sym *raw)
{
    return !table->file || is_relocated_by(m->dynamic.plt_relocations, raw->st_value) ||
           is_relocated_by(m->dynamic.other_relocations, raw->st_value);
}

static bool add_table(heap *h, const module *m, symbol_index *index, const symbol_table *table)
{
    if (!vector_reserve(h, &index->symbols, index->symbols.count + table->count + table->count / 8))
        return false;
    for (size_t i = 0; i < table->count; i++) {
        symbol s;
        if (!classify(m, table, &table->items[i], &s))
            continue;
        /* The start-up files bring a static variable, so a table without any has been pruned. */
        index->statics |= table->file && s.local && s.kind == SYMBOL_VARIABLE;
        if (!vector_push(h, &index->symbols, s))
            return false;
        if (s.resolver && is_loaders_resolver(m, table, &table->items[i]) &&
            !vector_push(
                h, &index->symbols,
                (symbol){.name = s.name, .start = ifunc_choice(s.start), .local = s.local}))
            return false;
    }
    return true;
}

static bool find_full_table(Elf *file, symbol_table *table)
{
    for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file, section));) {
        const Elf64_Shdr *header = elf64_getshdr(section);
        if (!header || header->sh_type != SHT_SYMTAB)
            continue;
        const Elf_Data *items = elf_getdata(section, NULL);
        const Elf_Data *strings = elf_getdata(elf_getscn(file, header->sh_link), NULL);
        if (!items || !items->d_buf || !strings || !strings->d_buf || !strings->d_size ||
            ((const char *)strings->d_buf)[strings->d_size - 1] != '\0')
            return false;
        *table = (symbol_table){items->d_buf, items->d_size / sizeof(Elf64_Sym), strings->d_buf,
                                strings->d_size, file};
        return true;
    }
    return false;
}

static uint32_t *bucket_of(const symbol_index *index, uint64_t entry)
{
    return &index->buckets[entry * GOLDEN_RATIO >> 32 & index->bucket_mask];
}

static bool hash_functions(heap *h, symbol_index *index)
{
    size_t count = 1;
    while (count < index->symbols.count)
        count *= 2;
    index->bucket_mask = count - 1;
    index->buckets = heap_zeroed(h, count, sizeof *index->buckets);
    if (!index->buckets)
        return false;
    for (size_t number = index->symbols.count; number > 0; number--) {
        symbol *s = &index->symbols.items[number - 1];
        if (s->kind == SYMBOL_FUNCTION) {
            s->next = *bucket_of(index, s->start);
            *bucket_of(index, s->start) = (uint32_t)number;
        }
    }
    return true;
}

static bool fill(image *im, module *m, symbol_index *index)
{
    const dynamic_tables *dynamic = &m->dynamic;
    /* Copied, since names outlive a module that is unloaded. */
    index->dynamic_strings = image_keep(im, dynamic->strings, dynamic->strings_size);
    symbol_table table = {dynamic->symbols, dynamic_symbol_count(dynamic), index->dynamic_strings,
                          dynamic->strings_size, NULL};
    if (!index->dynamic_strings || !add_table(im->heap, m, index, &table))
        return false;
    if (find_full_table(module_own_file(im, m), &table) ||
        find_full_table(module_separate_file(im, m), &table)) {
        if (!add_table(im->heap, m, index, &table))
            return false;
    } else if (m->role == MODULE_USER && !m->files.separate_sought) {
        return false;
    }
    return hash_functions(im->heap, index);
}

symbol_index *module_symbols(image *im, module *m)
{
    if (m->symbols)
        return m->symbols;
    symbol_index *index = heap_zeroed(im->heap, 1, sizeof *index);
    if (index && fill(im, m, index))
        m->symbols = index;
    else
        symbols_free(im->heap, index);
    return m->symbols;
}

void symbols_free(heap *h, symbol_index *index)
{
    if (!index)
        return;
    for (size_t kind = 0; kind < SYMBOL_KINDS; kind++)
        vector_free(h, &index->extents[kind]);
    vector_free(h, &index->symbols);
    heap_free(h, index->buckets);
    heap_free(h, index);
}

bool symbols_include_statics(const symbol_index *index) { return index->statics; }

const char *symbols_dynamic_string(const symbol_index *index, size_t offset)
{
    return index->dynamic_strings + offset;
}

/* Of aliases, the one that a programmer would write comes first: `environ`, not `__environ`. */
static uint64_t obscurity(const symbol *s) { return strspn(s->name, "_") * 2 + s->local; }

const span_vector *symbol_extents(image *im, symbol_index *index, symbol_kind kind)
{
    span_vector *extents = &index->extents[kind];
    if (index->settled[kind])
        return extents;
    extents->count = 0;
    for (size_t i = 0; i < index->symbols.count; i++) {
        const symbol *s = &index->symbols.items[i];
        if (s->kind == kind && s->start + s->size > s->start &&
            !vector_push(im->heap, extents,
                         (span){interval_of_bytes(s->start, s->size), obscurity(s) << 32 | i}))
            return NULL;
    }
    spans_settle(extents);
    index->settled[kind] = true;
    return extents;
}

static bool is_suffix(const char *part)
{
    return !isalpha((unsigned char)*part) ? *part != '_'
                                          : strncmp(part, "lto_priv.", strlen("lto_priv.")) == 0 ||
                                                strncmp(part, "llvm.", strlen("llvm.")) == 0;
}

const char *symbol_source_name(image *im, const symbol_index *index, const span *extent)
{
    const symbol *s = &index->symbols.items[(uint32_t)extent->owner];
    const char *name = s->name;
    size_t length = strcspn(name, ".@");
    if (!length)
        return name;
    /* gcc calls a function's static variable `table.0`, and clang `function.table`. */
    if (s->kind != SYMBOL_FUNCTION && name[length] == '.' && !is_suffix(name + length + 1)) {
        name += length + 1;
        length = strcspn(name, ".@");
    }
    const char *tidy = image_substring(im, name, length);
    return tidy ? image_demangled(im, tidy) : s->name;
}

/* The first function at `entry` that comes after `previous`, which may be NULL. */
static const symbol *next_at(const symbol_index *index, uint64_t entry, const symbol *previous)
{
    for (uint32_t number = previous ? previous->next : *bucket_of(index, entry); number;) {
        const symbol *s = &index->symbols.items[number - 1];
        if (s->start == entry)
            return s;
        number = s->next;
    }
    return NULL;
}

const char *symbol_of_resolver(const symbol_index *index, uint64_t resolver)
{
    const symbol *best = NULL;
    for (const symbol *s = NULL; (s = next_at(index, resolver, s));)
        if (s->resolver && (!best || obscurity(s) < obscurity(best)))
            best = s;
    return best ? best->name : NULL;
}

/* A sanitizer's wrapper stands for the function that it is named after. */
static const char *without_interceptor_prefix(const char *name)
{
    static const char *const prefixes[] = {"__interceptor_trampoline_", "__interceptor_",
                                           "___interceptor_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return name + strlen(prefixes[i]);
    return name;
}

/* Both tables, and several versions, may give one name. */
static bool named_before(const symbol_index *index, const symbol *later, size_t length)
{
    for (const symbol *s = NULL; (s = next_at(index, later->start, s)) != later;)
        if (!s->resolver && strcspn(s->name, "@") == length &&
            memcmp(s->name, later->name, length) == 0)
            return true;
    return false;
}

static bool visit_names(image *im, module *m, uint64_t entry,
                        bool (*visit)(const char *name, void *user), void *user)
{
    const symbol_index *index = module_symbols(im, m);
    for (const symbol *s = NULL; index && (s = next_at(index, entry, s));) {
        size_t length = strcspn(s->name, "@");
        if (s->resolver || named_before(index, s, length))
            continue;
        const char *name = image_substring(im, s->name, length);
        if (!name)
            return false;
        const char *plain = without_interceptor_prefix(name);
        if (visit(name, user) || (plain != name && visit(plain, user)))
            return true;
    }
    return false;
}

static bool is_interceptor(const char *name, void *unused)
{
    (void)unused;
    return without_interceptor_prefix(name) != name;
}

bool image_in_interceptor(image *im, uint64_t address)
{
    module *m = module_at(im, address);
    symbol_index *index = m ? module_symbols(im, m) : NULL;
    const span_vector *extents = index ? symbol_extents(im, index, SYMBOL_FUNCTION) : NULL;
    const span *function = extents ? spans_find(extents, address) : NULL;
    return function && visit_names(im, m, function->addresses.least, is_interceptor, NULL);
}

bool image_function_names(image *im, uint64_t address, bool (*visit)(const char *name, void *user),
                          void *user)
{
    module *m = module_at(im, address);
    if (!m)
        return false;
    /* Some of libc's IFUNCs choose a routine of the vDSO. */
    for (size_t i = 0; m->role == MODULE_VDSO && i < im->modules.loaded.count; i++) {
        module *other = im->modules.loaded.items[i];
        if (strncmp(module_soname(other), "libc.so.6", strlen("libc.so.6")) == 0 &&
            visit_names(im, other, address, visit, user))
            return true;
    }
    return visit_names(im, m, address, visit, user);
}
