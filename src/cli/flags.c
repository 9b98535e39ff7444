#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cli/flags.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/complain.h"

enum { MOST_WORDS = 64 };

#define USAGE "flags takes a compiler, as in: symexe flags [--compile|--link] gcc"

/* Starts the compiler, which may be several words such as "ccache cc", to list its macros. */
static FILE *open_macros(char **compiler, pid_t *child)
{
    char *words[MOST_WORDS + 5], *rest[] = {"-dM", "-E", "-xc", "/dev/null", NULL};
    size_t count = 0;
    for (; compiler[count] && count < MOST_WORDS; count++)
        words[count] = compiler[count];
    memcpy(words + count, rest, sizeof rest);
    int ends[2];
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC) != 0 || posix_spawn_file_actions_init(&actions) != 0)
        return NULL;
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    bool started = posix_spawnp(child, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (started)
        return fdopen(ends[0], "r");
    close(ends[0]);
    return NULL;
}

/* By what the compiler says of itself, since `cc` may be either. */
static const char *flags_for(char **compiler)
{
    pid_t child;
    FILE *macros = open_macros(compiler, &child);
    if (!macros) {
        complain("cannot run the compiler \"%s\"", compiler[0]);
        return NULL;
    }
    bool is_clang = false, is_gnu = false;
    for (char line[256]; fgets(line, sizeof line, macros);) {
        is_clang |= strstr(line, "#define __clang__ ") == line;
        is_gnu |= strstr(line, "#define __GNUC__ ") == line;
    }
    fclose(macros);
    waitpid(child, NULL, 0);
    if (!is_gnu && !is_clang)
        complain("\"%s\" is neither gcc nor clang", compiler[0]);
    return is_clang ? CHECKED_FLAGS_OF_CLANG : is_gnu ? CHECKED_FLAGS_OF_GCC : NULL;
}

/* That of the harnesses' library, which the command has loaded wherever it is installed. */
static bool find_library_folder(char folder[PATH_MAX])
{
    Dl_info harnesses;
    if (!dladdr(dlsym(RTLD_DEFAULT, "klee_assume"), &harnesses) ||
        !realpath(harnesses.dli_fname, folder))
        return complain("cannot find the folder of libsymexe-checked.so");
    *strrchr(folder, '/') = '\0';
    /* The shell would split the flags there, and the compiler at a comma. */
    return !strpbrk(folder, " \t\n,:*?[") ||
           complain("the folder \"%s\" cannot be named in flags; use --compile, and link "
                    "libsymexe-checked.so yourself",
                    folder);
}

int print_flags(char **words)
{
    bool only_compile = *words && strcmp(*words, "--compile") == 0;
    bool only_link = *words && strcmp(*words, "--link") == 0;
    words += only_compile || only_link;
    if (!*words || **words == '-') {
        complain(USAGE);
        return EXIT_ERROR;
    }
    char folder[PATH_MAX];
    const char *flags = flags_for(words);
    if (!flags || (!only_compile && !find_library_folder(folder)))
        return EXIT_ERROR;
    if (!only_link)
        printf("%s%s", flags, only_compile ? "" : " ");
    /* These may come before the objects that need the library. */
    if (!only_compile)
        printf("-Wl,-L%s,-rpath,%s,--push-state,--no-as-needed,-lsymexe-checked,--pop-state",
               folder, folder);
    putchar('\n');
    return EXIT_SUCCESS;
}
