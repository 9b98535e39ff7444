#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cli/entry.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <klee/klee.h>

#include "cli/binding.h"
#include "cli/ending.h"
#include "cli/equiv.h"
#include "cli/lending.h"
#include "cli/program.h"
#include "cli/world.h"
#include "support/vector.h"

#define FUZZ_TARGET "LLVMFuzzerTestOneInput"

/* The harness library is loaded for the user's code, and a linker drops one that nothing names. */
__attribute__((used)) static void (*const harness_library)(const char *) = klee_warning;

typedef void initializer(int count, char **values, char **environment);

/* The engine reads these, and knows the bounds of static variables. */
static sx_function loaded_code;
static struct {
    initializer *first, *const *array;
    size_t count;
} constructors; /* of a program */

static bool is_loading, ends_by_exit;

sx_function find_function(void *library, const char *name)
{
    void *address = dlsym(library, name);
    const Elf64_Sym *symbol = NULL;
    Dl_info found_in;
    if (address)
        dladdr1(address, &found_in, (void **)&symbol, RTLD_DL_SYMENT);
    return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ? NULL : (sx_function)address;
}

static bool makes_own_world(const loaded_object *object)
{
    return object_imports(object, "sx_any_file") || object_imports(object, "sx_any_stdin") ||
           object_imports(object, "sx_any_packet") || object_imports(object, "sx_any_string");
}

static bool load_program(entry *out, const arguments *a)
{
    const loaded_object *object = dlopen(NULL, RTLD_LAZY);
    *out =
        (entry){.name = "main", .code = program.main, .makes_own_world = makes_own_world(object)};
    if (dynamic_entry(object, DT_INIT))
        constructors.first = (initializer *)dynamic_table(object, DT_INIT);
    constructors.array = dynamic_table(object, DT_INIT_ARRAY);
    constructors.count = dynamic_value(object, DT_INIT_ARRAYSZ) / sizeof *constructors.array;
    loaded_code = out->code;
    ends_by_exit = true;
    world_plan(a, program.name);
    return true;
}

static bool load(entry *out, const arguments *a)
{
    if (program.main)
        return load_program(out, a);
    if (a->command == COMMAND_EQUIV) {
        *out = (entry){.name = ""};
        return equiv_load(&out->comparison, a);
    }
    void *library = open_library(a->library);
    if (!library)
        return false;
    *out = (entry){.name = a->entry, .makes_own_world = makes_own_world(library)};
    if (!out->name) {
        bool prefers_main =
            !a->has_size && a->command == COMMAND_RUN && find_function(library, "main");
        bool has_only_main = !find_function(library, FUZZ_TARGET) && !a->has_size && !a->corpus &&
                             find_function(library, "main");
        out->name = prefers_main || has_only_main ? "main" : FUZZ_TARGET;
    }
    out->code = find_function(library, out->name);
    if (!out->code)
        return complain("%s exports no function %s%s", a->library, out->name,
                        a->entry ? "; it must not be static, and in C++ needs extern \"C\""
                                 : "; name the entry with --entry, or in C++ add extern \"C\"");
    if (a->command == COMMAND_RUN && !a->has_size && entry_is_fuzz_target(out))
        return complain("%s takes data; give its size, as in --size 8 or --size 0..8", out->name);

    int (*initialize)(int *, char ***) =
        (int (*)(int *, char ***))find_function(library, "LLVMFuzzerInitialize");
    loaded_code = out->code;
    ends_by_exit = strcmp(out->name, "main") == 0 && !a->runs_natively;
    world_plan(a, a->library);
    static char *name_alone[2];
    name_alone[0] = (char *)a->library;
    int count = 1;
    char **values = name_alone;
    if (initialize)
        initialize(&count, &values);
    return true;
}

static void leave_if_loading(void)
{
    static const char line[] = "symexe: the shared object crashed or exited while it was loading\n";
    if (is_loading && write(STDERR_FILENO, line, sizeof line - 1) != 0)
        _exit(EXIT_ERROR);
}

static void crashed(int number)
{
    (void)number;
    leave_if_loading();
}

static const int fatal[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
enum { FATAL_COUNT = COUNT_OF(fatal) };
static struct sigaction earlier[FATAL_COUNT];

/* Constructors run for real, and their end must not pass for a verdict. */
void entry_begin_loading(void)
{
    for (size_t i = 0; i < FATAL_COUNT; i++)
        sigaction(fatal[i], &(struct sigaction){.sa_handler = crashed}, &earlier[i]);
    atexit(leave_if_loading);
    is_loading = true;
}

bool entry_load(entry *out, const arguments *a)
{
    if (!is_loading)
        entry_begin_loading();
    if (!a->runs_natively && !program.main)
        ending_take_over();
    bool loaded = load(out, a);
    reclaim_allocator();
    ending_close();
    is_loading = false;
    for (size_t i = 0; i < FATAL_COUNT; i++)
        sigaction(fatal[i], &earlier[i], NULL);
    return loaded;
}

/* AddressSanitizer's library asks for this when it comes in with the user's. It would otherwise
 * refuse to start so late, with the status that means "refuted". */
const char *__asan_default_options(void) /* NOLINT(bugprone-reserved-identifier) */
{
    return "verify_asan_link_order=0";
}

bool entry_is_fuzz_target(const entry *e) { return strcmp(e->name, FUZZ_TARGET) == 0; }

/* An entry that takes no arguments ignores main()'s. */
RUNS_IN_ENGINE void sx_call_entry_(void *user)
{
    (void)user;
    sx_prepare_ending_();
    int count;
    char **values = sx_make_world_(&count);
    errno = 0; /* for a real call, in which making the world has set it */
    if (constructors.first)
        constructors.first(count, values, environ);
    for (size_t i = 0; i < constructors.count; i++)
        constructors.array[i](count, values, environ);
    int status = ((int (*)(int, char **, char **))loaded_code)(count, values, environ);
    if (ends_by_exit)
        exit(status);
}

RUNS_IN_ENGINE int sx_call_target_(const uint8_t *data, size_t size)
{
    int unused;
    sx_make_world_(&unused);
    return ((sx_target *)loaded_code)(data, size);
}
