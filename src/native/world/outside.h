/* The files that exist before a path has made any. This is the only place where the host's own are
 * looked at, and it only reads.
 *
 * They are a few devices; the system's time zones, locales and character sets; what the option
 * "allow-reads" names; and the folders that lead to those, to /tmp and to the working folder.
 * Names here are absolute, with no "." or "..", and the root's is empty. */
#ifndef NATIVE_WORLD_OUTSIDE_H
#define NATIVE_WORLD_OUTSIDE_H

#include "native/world/nodes.h"

typedef struct {
    node_kind kind;
    bool is_real;   /* the host was asked, so that its absence is no assumption */
    bool is_system; /* among the system's data */
    int descriptor; /* that it stands for, as /dev/stdin does; else -1 */
    unsigned mode;
} outside_file;

outside_file outside_file_named(machine *m, const char *name);

/* The bytes of a real file, in a new object. */
span outside_contents(machine *m, const char *name);

/* In scratch memory, in the order of strcmp(). */
typedef struct {
    const char **names;
    size_t count;
} name_list;

name_list outside_names_in(machine *m, const char *folder);

/* The host's. */
const char *outside_working_folder(machine *m);

/* In scratch memory. */
char *name_within(machine *m, const char *folder, const char *name);

#endif
