/* A module's dynamic section, read in place. The loader has already relied on these tables, so they
 * are trusted, and they are there whatever has become of the file. */
#ifndef NATIVE_IMAGE_DYNAMIC_H
#define NATIVE_IMAGE_DYNAMIC_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const Elf64_Rela *items;
    size_t count;
} relocation_table;

/* What a module lacks is NULL or 0. */
typedef struct {
    const Elf64_Dyn *entries;
    const char *strings, *soname;
    size_t strings_size;
    const Elf64_Sym *symbols;
    const uint32_t *gnu_hash, *classic_hash;
    const Elf64_Half *versions; /* one for each symbol */
    const Elf64_Verdef *defined_versions;
    const Elf64_Verneed *needed_versions;
    relocation_table plt_relocations, other_relocations; /* the latter without the relative ones */
} dynamic_tables;

dynamic_tables dynamic_read(const Elf64_Dyn *entries, uint64_t bias, uint64_t module_start);

/* Enough symbols to include every definition. */
size_t dynamic_symbol_count(const dynamic_tables *tables);

/* The version that a symbol has or asks for, or NULL. */
const char *dynamic_version(const dynamic_tables *tables, size_t symbol);

/* The definition here that the loader would bind a call to, or NULL. `version` may be NULL. */
const Elf64_Sym *dynamic_find(const dynamic_tables *tables, const char *name, const char *version);

/* The version that a program linked today would get. */
const Elf64_Sym *dynamic_find_default(const dynamic_tables *tables, const char *name);

/* Asks an IFUNC's resolver, as the loader does, which routine it chooses. */
static inline uint64_t ifunc_choice(uint64_t resolver) { return ((uint64_t(*)(void))resolver)(); }

#endif
