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

/* The descriptor is left open, or is -1. */
static Elf *begin_elf(const char *path, int *descriptor)
{
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    bool is_readable = *descriptor >= 0 && fstat(*descriptor, &status) == 0 &&
                       S_ISREG(status.st_mode) && elf_version(EV_CURRENT) != EV_NONE;
    return is_readable ? elf_begin(*descriptor, ELF_C_READ_MMAP, NULL) : NULL;
}

static Elf *open_elf(const char *path)
{
    int descriptor;
    Elf *elf = begin_elf(path, &descriptor);
    if (elf && (!elf64_getehdr(elf) || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        elf = NULL;
    }
    if (descriptor >= 0)
        close(descriptor);
    return elf;
}

/* Notes where the file really is, since its links to other files are relative to that. */
static Elf *noting_path(image *im, const char **kept, const char *path, Elf *elf)
{
    char real[PATH_MAX];
    if (elf && realpath(path, real))
        *kept = image_keep(im, real, strlen(real) + 1);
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

static Elf *open_if_loaded(image *im, const char *path, module *m)
{
    Elf *elf = open_elf(path);
    elf = keep_if(elf && ((m->id.size && has_build_id(elf, m->id.bytes, m->id.size)) ||
                          has_same_contents(elf, m)),
                  elf);
    return noting_path(im, &m->files.own_path, path, elf);
}

Elf *module_own_file(image *im, module *m)
{
    module_files *files = &m->files;
    if (files->own_sought || m->role != MODULE_USER)
        return files->own;
    files->own = open_if_loaded(im, m->executable ? "/proc/self/exe" : m->path, m);
    if (!files->own && m->executable)
        files->own = open_if_loaded(im, m->path, m);
    /* The path may be relative to a folder that the process has left. */
    char path[PATH_MAX];
    if (!files->own && mapped_file_path(im, m->addresses.least, path, sizeof path))
        files->own = open_if_loaded(im, path, m);
    files->own_sought = files->own || !im->heap->exhausted;
    return files->own;
}

static Elf *open_by_build_id(const uint8_t *id, size_t size, char path[PATH_MAX])
{
    if (size < 2 || size > LONGEST_BUILD_ID)
        return NULL;
    char digits[2 * LONGEST_BUILD_ID + 1];
    for (size_t i = 0; i < size; i++)
        snprintf(digits + 2 * i, 3, "%02x", id[i]);
    snprintf(path, PATH_MAX, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", digits, digits + 2);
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

static Elf *open_by_link(image *im, const module *m, Elf *own, char path[PATH_MAX])
{
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", "/.debug"}, {DEBUG_FOLDER, ""}};

    GElf_Word sum;
    const char *name = dwelf_elf_gnu_debuglink(own, &sum);
    char folder[PATH_MAX];
    if (!name || (!mapped_file_path(im, m->addresses.least, folder, sizeof folder) &&
                  !realpath(m->path, folder)))
        return NULL;
    *strrchr(folder, '/') = '\0';
    Elf *elf = NULL;
    for (size_t i = 0; i < COUNT_OF(places) && !elf; i++) {
        int length =
            snprintf(path, PATH_MAX, "%s%s%s/%s", places[i].before, folder, places[i].after, name);
        elf = length < PATH_MAX ? open_elf(path) : NULL;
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
    char path[PATH_MAX];
    files->separate = open_by_build_id(m->id.bytes, m->id.size, path);
    if (!files->separate && module_own_file(im, m))
        files->separate = open_by_link(im, m, files->own, path);
    noting_path(im, &files->separate_path, path, files->separate);
    files->separate_sought = files->separate || !im->heap->exhausted;
    return files->separate;
}

void module_files_close(module_files *files)
{
    elf_end(files->own);
    elf_end(files->separate);
}

static const char *leaf_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool path_beside(const char *file, const char *name, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%.*s%s", (int)(leaf_of(file) - file), file, name) < PATH_MAX;
}

Elf *open_shared_debug_file(Dwarf *dwarf, const char *dwarf_path)
{
    const char *link;
    const void *id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &id);
    if (size <= 0)
        return NULL;
    char path[PATH_MAX];
    Elf *elf = open_by_build_id(id, (size_t)size, path);
    /* As the link says; and beside the file, in case the two were moved together. */
    const char *const names[] = {link, leaf_of(link)};
    for (size_t i = 0; !elf && i < COUNT_OF(names); i++) {
        bool is_beside =
            names[i][0] != '/' && dwarf_path && path_beside(dwarf_path, names[i], path);
        elf = open_elf(is_beside ? path : names[i]);
        elf = keep_if(has_build_id(elf, id, (size_t)size), elf);
    }
    return elf;
}

/* Opens the first part of a relative name, in the nearest folder above `file` that has the whole.
 */
static int open_landmark(const char *file, const char *name)
{
    char folder[PATH_MAX], path[PATH_MAX];
    while (strncmp(name, "./", 2) == 0)
        name += 2;
    snprintf(folder, sizeof folder, "%s", file);
    for (char *slash; name[0] != '/' && (slash = strrchr(folder, '/'));) {
        if (path_beside(folder, name, path) && access(path, R_OK) == 0) {
            size_t end = (size_t)(slash + 1 - folder) + strcspn(name, "/");
            path[end] = '\0';
            return open(strncmp(name, "../", 3) == 0 ? folder : path,
                        O_PATH | O_NOFOLLOW | O_CLOEXEC);
        }
        *slash = '\0';
    }
    return -1;
}

/* libdw looks for .dwo files in the compiler's folder, and in the one that holds whatever the
 * file's descriptor names when it begins. There is no other way to tell it a folder. Once the file
 * is mapped, the descriptor has no other use. */
Dwarf *begin_dwarf_near_split_file(Elf *file, const char *path, const char *split_name, Elf **copy)
{
    int descriptor = -1, landmark = path ? open_landmark(path, split_name) : -1;
    if (landmark < 0)
        return NULL;
    *copy = begin_elf(path, &descriptor);
    size_t size = 0, copy_size = 0;
    const char *bytes = elf_rawfile(file, &size), *copied = elf_rawfile(*copy, &copy_size);
    bool is_same = bytes && copied && size == copy_size && memcmp(bytes, copied, size) == 0;
    Dwarf *dwarf = is_same && dup3(landmark, descriptor, O_CLOEXEC) >= 0
                       ? dwarf_begin_elf(*copy, DWARF_C_READ, NULL)
                       : NULL;
    elf_cntl(*copy, ELF_C_FDDONE);
    if (descriptor >= 0)
        close(descriptor);
    close(landmark);
    return dwarf;
}
