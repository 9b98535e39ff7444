#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#ifdef __linux__
#include "explore/share/start_state.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/digest.h"

typedef ElfW(Phdr) segment;

static bool is_data(const segment *s) { return s->p_type == PT_LOAD && s->p_flags & PF_W; }

/* Else the kernel started the loader, which mapped the program among the libraries. */
static bool kernel_started_program(void) { return getauxval(AT_BASE); }

uint64_t digest_initial_data(const struct dl_phdr_info *binary)
{
    uint64_t digest = EMPTY_DIGEST;
    const char *program =
        kernel_started_program() ? "/proc/self/exe" : (const char *)getauxval(AT_EXECFN);
    FILE *file = fopen(binary->dlpi_name[0] ? binary->dlpi_name : program, "rbe");
    if (!file)
        return digest;
    for (const segment *s = binary->dlpi_phdr; s < binary->dlpi_phdr + binary->dlpi_phnum; s++) {
        if (!is_data(s) || fseeko(file, (off_t)s->p_offset, SEEK_SET) != 0)
            continue;
        int byte;
        for (size_t i = 0; i < s->p_filesz && (byte = getc(file)) != EOF; i++)
            digest = digest_add_byte(digest, (uint8_t)byte);
    }
    fclose(file);
    return digest;
}

/* The loader fills these parts, and the program cannot change them. */
static bool is_loaders(const struct dl_phdr_info *binary, uintptr_t offset)
{
    for (const segment *s = binary->dlpi_phdr; s < binary->dlpi_phdr + binary->dlpi_phnum; s++)
        if ((s->p_type == PT_GNU_RELRO || s->p_type == PT_DYNAMIC) &&
            offset - s->p_vaddr < s->p_memsz)
            return true;
    return false;
}

/* Little is mapped below the program, and most numbers are small. */
static bool is_mapped(uintptr_t address)
{
    uintptr_t page = address & -(uintptr_t)sysconf(_SC_PAGESIZE);
    unsigned char resident;
    uintptr_t lowest = kernel_started_program() ? getauxval(AT_PHDR) : UINT32_MAX;
    return address >= lowest && address >> 47 == 0 && mincore((void *)page, 1, &resident) == 0;
}

static uint64_t portable_word(uintptr_t word, const placement *placed, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (word >= placed[i].start && word <= placed[i].end)
            return digest_add_number(placed[i].identity, word - placed[i].start);
    return is_mapped(word) ? EMPTY_DIGEST : word;
}

/* A sanitizer would object to the padding between variables. */
__attribute__((no_sanitize("address"))) uint64_t
digest_current_data(const struct dl_phdr_info *binary, const placement *placed, size_t count)
{
    uint64_t digest = EMPTY_DIGEST;
    for (const segment *s = binary->dlpi_phdr; s < binary->dlpi_phdr + binary->dlpi_phnum; s++) {
        uintptr_t at = s->p_vaddr & -sizeof at;
        for (; is_data(s) && at < s->p_vaddr + s->p_memsz; at += sizeof at) {
            uintptr_t word = *(const volatile uintptr_t *)(binary->dlpi_addr + at);
            if (word && !is_loaders(binary, at))
                digest = digest_add_number(digest_add_number(digest, at),
                                           portable_word(word, placed, count));
        }
    }
    return digest;
}
#endif
