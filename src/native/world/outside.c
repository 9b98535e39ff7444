#include "native/world/outside.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "path/access.h"
#include "support/file.h"

enum { LARGEST_REAL_FILE = 256 << 20, MOST_NAMES = 4096, DEVICE_MODE = 0666 };

typedef enum { ROOT_MADE_UP, ROOT_SYSTEM, ROOT_ALLOWED } root_kind;

/* A name that exists, as do the folders that lead to it. Below a real one lies what the host has.
 */
typedef struct {
    const char *name;
    root_kind origin;
    node_kind kind; /* of one that is made up */
    int descriptor;
} root;

/* clang-format off */
#define MADE_UP(name, kind) {name, ROOT_MADE_UP, kind, -1}
#define ALIAS(name, descriptor) {name, ROOT_MADE_UP, KIND_PIPE, descriptor}
#define SYSTEM(name) {name, ROOT_SYSTEM, KIND_NONE, -1}
/* clang-format on */

static const root fixed_roots[] = {
    MADE_UP("/dev/null", KIND_NULL),
    MADE_UP("/dev/zero", KIND_ZERO),
    MADE_UP("/dev/random", KIND_RANDOM),
    MADE_UP("/dev/urandom", KIND_RANDOM),
    MADE_UP("/tmp", KIND_FOLDER),
    ALIAS("/dev/stdin", STDIN_FILENO),
    ALIAS("/dev/stdout", STDOUT_FILENO),
    ALIAS("/dev/stderr", STDERR_FILENO),
    SYSTEM("/etc/localtime"),
    SYSTEM("/usr/share/zoneinfo"),
    SYSTEM("/usr/share/locale"),
    SYSTEM("/usr/lib/locale"),
    SYSTEM("/usr/lib/gconv"),
    SYSTEM("/usr/lib64/gconv"),
    SYSTEM("/usr/lib/x86_64-linux-gnu/gconv"),
};

typedef struct {
    root *items;
    size_t count;
} root_list;

const char *outside_working_folder(machine *m)
{
    char *name = machine_scratch(m, PATH_MAX);
    int host_errno = errno;
    bool is_known = getcwd(name, PATH_MAX);
    errno = host_errno;
    return is_known && name[1] ? name : "";
}

char *name_within(machine *m, const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + sizeof "/";
    char *joined = machine_scratch(m, size);
    snprintf(joined, size, "%s/%s", folder, name);
    return joined;
}

/* The first `length` bytes of a name of the user's, in the form of this file. */
static const char *absolute(machine *m, const char *given, size_t length)
{
    char *name = name_within(m, given[0] == '/' ? "" : outside_working_folder(m), given);
    name[strlen(name) - strlen(given) + length] = '\0';
    size_t kept = 0;
    for (const char *at = name, *end; *(at += strspn(at, "/")); at = end) {
        end = at + strcspn(at, "/");
        size_t size = (size_t)(end - at);
        if (size == 2 && memcmp(at, "..", size) == 0) {
            while (kept > 0 && name[--kept] != '/') {
            }
        } else if (size != 1 || *at != '.') {
            memmove(name + kept, at - 1, size + 1);
            kept += size + 1;
        }
    }
    name[kept] = '\0';
    return name;
}

static root_list list_roots(machine *m)
{
    const char *allowed = m->path->shared->options.allow_reads;
    size_t room = COUNT_OF(fixed_roots) + 1 + strlen(allowed);
    root_list all = {machine_scratch(m, room * sizeof(root)), COUNT_OF(fixed_roots)};
    memcpy(all.items, fixed_roots, sizeof fixed_roots);
    all.items[all.count++] = (root)MADE_UP(outside_working_folder(m), KIND_FOLDER);
    for (size_t length; *(allowed += strspn(allowed, ",")); allowed += length) {
        length = strcspn(allowed, ",");
        all.items[all.count++] = (root){absolute(m, allowed, length), ROOT_ALLOWED, KIND_NONE, -1};
    }
    return all;
}

/* What follows `folder` in a name that is it or lies below it; else NULL. */
static const char *rest_after(const char *name, const char *folder)
{
    size_t length = strlen(folder);
    bool is_inside = strncmp(name, folder, length) == 0 && (!name[length] || name[length] == '/');
    return is_inside ? name + length : NULL;
}

static const root *real_root_above(root_list all, const char *name)
{
    for (const root *r = all.items; r < all.items + all.count; r++)
        if (r->origin != ROOT_MADE_UP && rest_after(name, r->name))
            return r;
    return NULL;
}

/* Opening a device or a pipe could have an effect, so only files and folders are seen. */
static outside_file real_file(const char *name, root_kind origin)
{
    outside_file found = {.is_real = true, .is_system = origin == ROOT_SYSTEM, .descriptor = -1};
    struct stat status;
    int host_errno = errno;
    if (stat(name[0] ? name : "/", &status) == 0) {
        found.kind = S_ISREG(status.st_mode)   ? KIND_FILE
                     : S_ISDIR(status.st_mode) ? KIND_FOLDER
                                               : KIND_NONE;
        found.mode = status.st_mode & PERMISSION_BITS;
        found.is_real = found.kind != KIND_NONE;
    }
    errno = host_errno;
    return found;
}

outside_file outside_file_named(machine *m, const char *name)
{
    root_list all = list_roots(m);
    outside_file found = {.mode = USUAL_FOLDER_MODE, .descriptor = -1};
    for (const root *r = all.items; r < all.items + all.count; r++) {
        const char *rest = rest_after(r->name, name);
        if (rest && !*rest && r->kind != KIND_FOLDER && r->origin == ROOT_MADE_UP)
            return (outside_file){r->kind, .descriptor = r->descriptor, .mode = DEVICE_MODE};
        if (rest && (*rest || r->kind == KIND_FOLDER))
            found.kind = KIND_FOLDER;
    }
    const root *above = real_root_above(all, name);
    return above && !found.kind ? real_file(name, above->origin) : found;
}

span outside_contents(machine *m, const char *name)
{
    error_record error;
    size_t size;
    int host_errno = errno;
    char *bytes = file_read(name, LARGEST_REAL_FILE, &size, &error);
    errno = host_errno;
    if (!bytes)
        machine_give_up(m, "%s", error.message);
    /* These two do not leave by longjmp. */
    tagged copy = path_allocate(m->path, (object_info){.name = "that holds a file",
                                                       .size = term_const(m->pool, 64, size),
                                                       .storage = STORAGE_STATIC});
    path_initialize_newest(m->path, (const uint8_t *)bytes, size);
    free(bytes);
    machine_assume(m, constant(path_alive(m->path)));
    return (span){value_of_tagged(m->pool, copy), constant(size)};
}

typedef struct {
    char (*names)[NAME_MAX + 1];
    size_t count; /* may exceed MOST_NAMES, which is all that are kept */
} listing;

static void add_name(listing *l, const char *name, size_t length)
{
    if (l->count < MOST_NAMES)
        snprintf(l->names[l->count], sizeof *l->names, "%.*s", (int)length, name);
    l->count++;
}

static void add_real_names(listing *l, const char *folder)
{
    int host_errno = errno;
    DIR *real = opendir(folder[0] ? folder : "/");
    for (const struct dirent *found; real && (found = readdir(real));)
        if (strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0)
            add_name(l, found->d_name, strlen(found->d_name));
    if (real)
        closedir(real);
    errno = host_errno;
}

static int compare_names(const void *a, const void *b) { return strcmp(a, b); }

name_list outside_names_in(machine *m, const char *folder)
{
    root_list all = list_roots(m);
    bool is_real = real_root_above(all, folder);
    listing l = {machine_scratch(m, (is_real ? MOST_NAMES : all.count) * sizeof *l.names), 0};
    for (const root *r = all.items; r < all.items + all.count; r++) {
        const char *rest = rest_after(r->name, folder);
        if (rest && *rest)
            add_name(&l, rest + 1, strcspn(rest + 1, "/"));
    }
    if (is_real)
        add_real_names(&l, folder);
    if (l.count > MOST_NAMES)
        machine_give_up(m, "a real folder has more than %d files", MOST_NAMES);
    qsort(l.names, l.count, sizeof *l.names, compare_names);
    name_list list = {machine_scratch(m, (l.count + 1) * sizeof *list.names), 0};
    for (size_t i = 0; i < l.count; i++)
        if ((i == 0 || strcmp(l.names[i], l.names[i - 1]) != 0) &&
            outside_file_named(m, name_within(m, folder, l.names[i])).kind)
            list.names[list.count++] = l.names[i];
    return list;
}
