#include "native/image/gnu.h"

#include "native/image/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "native/image/module.h"

#define DEBUG_FOLDER "/usr/lib/debug"

static Elf *open_elf(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    Elf *elf = NULL;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        elf_version(EV_CURRENT) != EV_NONE)
        elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf && (!elf64_getehdr(elf) || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        elf = NULL;
    }
    close(descriptor);
    return elf;
}

static Elf *keep_if(bool wanted, Elf *elf)
{
    if (!wanted)
        elf_end(elf);
    return wanted ? elf : NULL;
}

static bool has_build_id(Elf *elf, const void *id, size_t size)
{
    const void *own;
    return elf && dwelf_elf_gnu_build_id(elf, &own) == (ssize_t)size && memcmp(own, id, size) == 0;
}

/* Not memcmp(), which a sanitizer would stop at the red zones between constants. */
__attribute__((no_sanitize_address)) static bool same_bytes(const char *a, const volatile char *b,
                                                            size_t size)
{
    size_t same = 0;
    while (same < size && a[same] == b[same])
        same++;
    return same == size;
}

/* The same layout, code and constants: for a module with no build id, or with one of an odd length,
 * which libdw cannot read. */
static bool has_same_contents(Elf *elf, const module *m)
{
    size_t count, size;
    const char *bytes = elf_rawfile(elf, &size);
    const Elf64_Phdr *segments = elf64_getphdr(elf);
    if (!bytes || !segments || elf_getphdrnum(elf, &count) != 0 || count != m->segment_count ||
        memcmp(segments, m->segments, count * sizeof *segments) != 0)
        return false;
    for (const Elf64_Phdr *s = m->segments; s < m->segments + count; s++) {
        if (s->p_type != PT_LOAD || (s->p_flags & (PF_R | PF_W)) != PF_R)
            continue;
        if (s->p_offset + s->p_filesz > size)
            return false;
        if (!same_bytes(bytes + s->p_offset, (const char *)(m->bias + s->p_vaddr), s->p_filesz))
            return false;
    }
    return true;
}

static Elf *open_if_loaded(const char *path, const module *m)
{
    Elf *elf = open_elf(path);
    return keep_if(elf && ((m->id.size && has_build_id(elf, m->id.bytes, m->id.size)) ||
                           has_same_contents(elf, m)),
                   elf);
}

Elf *module_own_file(image *im, module *m)
{
    module_files *files = &m->files;
    if (files->own_sought || m->role != MODULE_USER)
        return files->own;
    files->own = open_if_loaded(m->executable ? "/proc/self/exe" : m->path, m);
    if (!files->own && m->executable)
        files->own = open_if_loaded(m->path, m);
    /* The path may be relative to a folder that the process has left. */
    char path[PATH_MAX];
    if (!files->own && mapped_file_path(im, m->addresses.least, path, sizeof path))
        files->own = open_if_loaded(path, m);
    files->own_sought = files->own || !im->heap->exhausted;
    return files->own;
}

static Elf *open_by_build_id(const uint8_t *id, size_t size)
{
    if (size < 2 || size > LONGEST_BUILD_ID)
        return NULL;
    char digits[2 * LONGEST_BUILD_ID + 1], path[PATH_MAX];
    for (size_t i = 0; i < size; i++)
        snprintf(digits + 2 * i, 3, "%02x", id[i]);
    snprintf(path, sizeof path, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", digits, digits + 2);
    Elf *elf = open_elf(path);
    return keep_if(has_build_id(elf, id, size), elf);
}

/* The CRC-32 that .gnu_debuglink records. */
static uint32_t checksum(Elf *elf)
{
    uint32_t table[256], sum = UINT32_MAX;
    for (uint32_t i = 0; i < COUNT_OF(table); i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? UINT32_C(0xedb88320) : 0);
    }
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    for (size_t i = 0; bytes && i < size; i++)
        sum = sum >> 8 ^ table[(sum ^ (uint8_t)bytes[i]) & 0xff];
    return ~sum;
}

static Elf *open_by_link(image *im, const module *m, Elf *own)
{
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", "/.debug"}, {DEBUG_FOLDER, ""}};

    GElf_Word sum;
    const char *name = dwelf_elf_gnu_debuglink(own, &sum);
    char folder[PATH_MAX], path[PATH_MAX];
    if (!name || (!mapped_file_path(im, m->addresses.least, folder, sizeof folder) &&
                  !realpath(m->path, folder)))
        return NULL;
    *strrchr(folder, '/') = '\0';
    Elf *elf = NULL;
    for (size_t i = 0; i < COUNT_OF(places) && !elf; i++) {
        int length = snprintf(path, sizeof path, "%s%s%s/%s", places[i].before, folder,
                              places[i].after, name);
        elf = length < (int)sizeof path ? open_elf(path) : NULL;
        /* A link may have the module's own name, and the module has the right build id too. */
        elf = keep_if(
            elf && !dwelf_elf_gnu_debuglink(elf, &(GElf_Word){0}) &&
                (m->id.size ? has_build_id(elf, m->id.bytes, m->id.size) : checksum(elf) == sum),
            elf);
    }
    return elf;
}

Elf *module_separate_file(image *im, module *m)
{
    module_files *files = &m->files;
    if (files->separate_sought || m->role != MODULE_USER)
        return files->separate;
    files->separate = open_by_build_id(m->id.bytes, m->id.size);
    if (!files->separate && module_own_file(im, m))
        files->separate = open_by_link(im, m, files->own);
    files->separate_sought = files->separate || !im->heap->exhausted;
    return files->separate;
}

void module_files_close(module_files *files)
{
    elf_end(files->own);
    elf_end(files->separate);
}

Elf *open_shared_debug_file(Dwarf *dwarf)
{
    const char *path;
    const void *id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id);
    if (size <= 0)
        return NULL;
    Elf *elf = open_by_build_id(id, (size_t)size);
    if (elf)
        return elf;
    elf = open_elf(path);
    return keep_if(has_build_id(elf, id, (size_t)size), elf);
}
