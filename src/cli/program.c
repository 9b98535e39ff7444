#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cli/program.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/instrumented.h"
#include "cli/loaded.h"
#include "support/vector.h"

#define GUEST_LIBRARY "libsymexe-command.so"

hosting_program program;

typedef struct {
    bool is_program, is_whole;
    char loader[PATH_MAX]; /* empty if it is linked statically */
} elf_summary;

static bool read_at(int file, void *to, size_t size, uint64_t offset)
{
    return offset <= INT64_MAX && pread(file, to, size, (off_t)offset) == (ssize_t)size;
}

static bool is_marked_as_program(int file, const ElfW(Phdr) * dynamic)
{
    ElfW(Dyn) item;
    for (uint64_t at = dynamic->p_offset; read_at(file, &item, sizeof item, at) && item.d_tag;
         at += sizeof item)
        if (item.d_tag == DT_FLAGS_1)
            return item.d_un.d_val & DF_1_PIE;
    return false;
}

static void read_segments(int file, uint64_t size, const ElfW(Ehdr) * header, elf_summary *out)
{
    ElfW(Phdr) s;
    out->is_whole = true;
    for (size_t i = 0; i < header->e_phnum; i++) {
        out->is_whole &= read_at(file, &s, sizeof s, header->e_phoff + i * sizeof s) &&
                         s.p_offset <= size && s.p_filesz <= size - s.p_offset;
        if (out->is_whole && s.p_type == PT_INTERP && s.p_filesz < sizeof out->loader)
            read_at(file, out->loader, s.p_filesz, s.p_offset);
        if (out->is_whole && s.p_type == PT_DYNAMIC)
            out->is_program |= is_marked_as_program(file, &s);
    }
    out->is_program |= !out->is_whole && out->loader[0];
}

static elf_summary summary_of(const char *name)
{
    elf_summary summary = {0};
    ElfW(Ehdr) header;
    struct stat status;
    int file = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return summary;
    if (fstat(file, &status) == 0 && read_at(file, &header, sizeof header, 0) &&
        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64) {
        summary.is_program = header.e_type == ET_EXEC;
        read_segments(file, (uint64_t)status.st_size, &header, &summary);
    }
    close(file);
    return summary;
}

bool is_program_file(const char *name) { return summary_of(name).is_program; }

static const char *leaf_of(const char *name)
{
    return strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
}

static bool lies_beside(const char *neighbour, char found[PATH_MAX])
{
    char whole[PATH_MAX];
    return realpath(neighbour, whole) &&
           snprintf(found, PATH_MAX, "%.*s" GUEST_LIBRARY, (int)(leaf_of(whole) - whole), whole) <
               PATH_MAX &&
           access(found, R_OK) == 0;
}

/* It is built beside the command, and installed beside the library. */
static bool find_guest(char found[PATH_MAX])
{
    if (!lies_beside("/proc/self/exe", found) &&
        !lies_beside(owner_of(sx_version())->l_name, found))
        return complain("running a program needs " GUEST_LIBRARY ", which is not installed");
    return !strpbrk(found, " :") ||
           complain("the loader cannot preload %s, whose name has a blank or a colon", found);
}

/* Links are not followed, since a program may go by the name that it was called by. */
static bool make_absolute(const char *name, char absolute[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    while (strncmp(name, "./", strlen("./")) == 0)
        name += 1 + strspn(name + 1, "/");
    return ((name[0] == '/' || getcwd(folder, sizeof folder)) &&
            snprintf(absolute, PATH_MAX, "%s%s%s", folder, name[0] == '/' ? "" : "/", name) <
                PATH_MAX) ||
           complain("cannot find the whole name of %s", name);
}

static bool start_trial(char *const *words, int errors, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    bool started =
        posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn(child, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

/* The loader ends a process that it cannot link with status 127, and starts one whose preloaded
 * library it cannot open. So it is first asked only to list what it would load. */
static bool loader_accepts(char *loader, char *guest, char *name)
{
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return complain("cannot start the loader: %s", strerror(errno));
    pid_t child;
    bool started =
        start_trial((char *[]){loader, "--preload", guest, "--list", name, NULL}, ends[1], &child);
    close(ends[1]);
    char line[PATH_MAX] = "";
    ssize_t size = read(ends[0], line, sizeof line - 1);
    close(ends[0]);
    if (started)
        waitpid(child, &status, 0);
    if (started && size == 0 && status == 0)
        return true;
    line[strcspn(line, "\n")] = '\0';
    size_t repeated = strncmp(line, name, strlen(name)) == 0 ? strlen(name) : 0;
    const char *cause = line + repeated + strspn(line + repeated, ": ");
    return complain("cannot load %s: %s", name, cause[0] ? cause : "the loader failed on it");
}

static bool can_host_command(const char *name, const char *loader)
{
    elf_summary summary = summary_of(name);
    if (!summary.is_whole)
        return complain("cannot load %s: it is cut short or damaged", name);
    if (!summary.loader[0])
        return complain("cannot load %s: it is linked statically; link it without -static", name);
    const char *sanitizer = unsupported_sanitizer(name);
    if (sanitizer)
        return complain("cannot load %s: build it without -fsanitize=%s", name, sanitizer);
    return strcmp(leaf_of(summary.loader), leaf_of(loader)) == 0 ||
           complain("cannot load %s: it is made for the loader %s", name, summary.loader);
}

void program_start(const char *name, char *const *words)
{
    char guest[PATH_MAX], absolute[PATH_MAX];
    const loaded_object *own_loader = owner_of((void *)getauxval(AT_BASE));
    char *loader = own_loader ? own_loader->l_name : (char *)"/proc/self/exe";
    if (!can_host_command(name, loader) || !find_guest(guest) || !make_absolute(name, absolute) ||
        !loader_accepts(loader, guest, absolute))
        return;
    char *const first[] = {loader, "--preload", guest, absolute};
    size_t count = 0;
    while (words[count])
        count++;
    char **all = calloc(1, sizeof first + (count + 1) * sizeof *all);
    if (all) {
        memcpy(all, first, sizeof first);
        memcpy(all + COUNT_OF(first), words, count * sizeof *all);
        execv(loader, all);
    }
    complain("cannot start %s: %s", loader, strerror(errno));
    free(all);
}
