#include "native/image/dynamic.h"

#include <libelf.h>
#include <string.h>

enum { VERSION_HIDDEN = 0x8000, OLDEST_VERSION = 2 };

dynamic_tables dynamic_read(const Elf64_Dyn *entries, uint64_t bias, uint64_t module_start)
{
    dynamic_tables t = {.entries = entries};
    const Elf64_Dyn *soname = NULL;
    size_t relative_count = 0;
    for (const Elf64_Dyn *entry = entries; entry->d_tag != DT_NULL; entry++) {
        uint64_t value = entry->d_un.d_val;
        /* The loader relocates only some of the entries, and none in a read-only section. */
        const void *table = (const void *)(value < module_start ? value + bias : value);
        switch (entry->d_tag) {
        case DT_STRTAB:
            t.strings = table;
            break;
        case DT_STRSZ:
            t.strings_size = value;
            break;
        case DT_SONAME:
            soname = entry;
            break;
        case DT_SYMTAB:
            t.symbols = table;
            break;
        case DT_GNU_HASH:
            t.gnu_hash = table;
            break;
        case DT_HASH:
            t.classic_hash = table;
            break;
        case DT_VERSYM:
            t.versions = table;
            break;
        case DT_VERDEF:
            t.defined_versions = table;
            break;
        case DT_VERNEED:
            t.needed_versions = table;
            break;
        case DT_JMPREL:
            t.plt_relocations.items = table;
            break;
        case DT_PLTRELSZ:
            t.plt_relocations.count = value / sizeof(Elf64_Rela);
            break;
        case DT_RELA:
            t.other_relocations.items = table;
            break;
        case DT_RELASZ:
            t.other_relocations.count = value / sizeof(Elf64_Rela);
            break;
        case DT_RELACOUNT:
            relative_count = value;
            break;
        default:
            break;
        }
    }
    if (soname && t.strings)
        t.soname = t.strings + soname->d_un.d_val;
    if (t.other_relocations.items && relative_count <= t.other_relocations.count) {
        t.other_relocations.items += relative_count;
        t.other_relocations.count -= relative_count;
    }
    return t;
}

typedef struct {
    uint32_t bucket_count, first_symbol;
    const uint32_t *buckets;
    const uint32_t *hashes; /* from the first symbol on; the lowest bit ends a chain */
} gnu_table;

static gnu_table read_gnu_table(const uint32_t *words)
{
    /* Four words of header, then a Bloom filter of 64-bit words. */
    const uint32_t *buckets = words + 4 + 2 * (size_t)words[2];
    return (gnu_table){words[0], words[1], buckets, buckets + words[0]};
}

static bool ends_chain(const gnu_table *table, size_t symbol)
{
    return table->hashes[symbol - table->first_symbol] & 1;
}

size_t dynamic_symbol_count(const dynamic_tables *tables)
{
    if (tables->classic_hash)
        return tables->classic_hash[1];
    if (!tables->gnu_hash)
        return 0;
    gnu_table table = read_gnu_table(tables->gnu_hash);
    size_t last = 0;
    for (uint32_t i = 0; i < table.bucket_count; i++)
        if (table.buckets[i] > last)
            last = table.buckets[i];
    while (last && !ends_chain(&table, last))
        last++;
    return last + 1;
}

/* The version records are lists that are linked by offsets, which are 0 at the end. */
static const void *follow(const void *record, size_t offset)
{
    return offset ? (const char *)record + offset : NULL;
}

const char *dynamic_version(const dynamic_tables *tables, size_t symbol)
{
    unsigned index = tables->versions ? tables->versions[symbol] & ~VERSION_HIDDEN : 0;
    if (index < OLDEST_VERSION)
        return NULL;
    for (const Elf64_Verdef *d = tables->defined_versions; d; d = follow(d, d->vd_next)) {
        const Elf64_Verdaux *name = follow(d, d->vd_aux);
        if (d->vd_ndx == index && name)
            return tables->strings + name->vda_name;
    }
    for (const Elf64_Verneed *n = tables->needed_versions; n; n = follow(n, n->vn_next))
        for (const Elf64_Vernaux *v = follow(n, n->vn_aux); v; v = follow(v, v->vna_next))
            if ((v->vna_other & ~VERSION_HIDDEN) == index)
                return tables->strings + v->vna_name;
    return NULL;
}

typedef struct {
    const dynamic_tables *tables;
    const char *name, *version;
    const Elf64_Sym *best;
    bool wants_default;
} search;

/* Returns whether the search is over. A versioned call takes that version or a definition without
 * any, which is how malloc() is interposed. A call without one takes the oldest version, or else
 * the default. */
static bool consider(search *s, size_t index)
{
    const Elf64_Sym *symbol = &s->tables->symbols[index];
    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        strcmp(s->tables->strings + symbol->st_name, s->name) != 0)
        return false;
    unsigned mark = s->tables->versions ? s->tables->versions[index] : 0;
    bool hidden = mark & VERSION_HIDDEN, exact;
    if (s->version) {
        const char *own = dynamic_version(s->tables, index);
        exact = own ? strcmp(own, s->version) == 0 : !hidden;
    } else {
        exact = s->wants_default ? !hidden : (mark & ~VERSION_HIDDEN) <= OLDEST_VERSION;
    }
    if (exact || (!s->version && !hidden))
        s->best = symbol;
    return exact;
}

static const Elf64_Sym *find(search s)
{
    const dynamic_tables *tables = s.tables;
    const char *name = s.name;
    if (tables->gnu_hash && tables->gnu_hash[0]) {
        gnu_table table = read_gnu_table(tables->gnu_hash);
        size_t at = table.buckets[(uint32_t)elf_gnu_hash(name) % table.bucket_count];
        while (at && !consider(&s, at) && !ends_chain(&table, at))
            at++;
    } else if (tables->classic_hash && tables->classic_hash[0]) {
        uint32_t bucket_count = tables->classic_hash[0];
        const uint32_t *buckets = tables->classic_hash + 2, *chain = buckets + bucket_count;
        size_t at = buckets[elf_hash(name) % bucket_count];
        while (at && !consider(&s, at))
            at = chain[at];
    }
    return s.best;
}

const Elf64_Sym *dynamic_find(const dynamic_tables *tables, const char *name, const char *version)
{
    return find((search){.tables = tables, .name = name, .version = version});
}

const Elf64_Sym *dynamic_find_default(const dynamic_tables *tables, const char *name)
{
    return find((search){.tables = tables, .name = name, .wants_default = true});
}
