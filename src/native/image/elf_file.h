/* A module's files on the local disk. One is used only if it matches what is loaded. They are
 * mapped, so no descriptor stays open. */
#ifndef NATIVE_IMAGE_ELF_FILE_H
#define NATIVE_IMAGE_ELF_FILE_H

#include <elfutils/libdw.h>

#include "native/image/state.h"

typedef struct {
    Elf *own, *separate;
    const char *own_path, *separate_path; /* with no symbolic link; or NULL */
    bool own_sought, separate_sought;
} module_files;

/* Each gives NULL if there is none. Only a user's module has any: the runtime's debug information
 * is large, and its exported names say enough. */
Elf *module_own_file(image *im, module *m);
Elf *module_separate_file(image *im, module *m); /* by build id, or else by .gnu_debuglink */

void module_files_close(module_files *files);

/* Opens the file into which dwz moved what `dwarf` shares with others, or gives NULL. */
Elf *open_shared_debug_file(Dwarf *dwarf, const char *dwarf_path);

/* Opens the file at `path` again, so that .dwo files which were moved with it are found.
 * `split_name` is what it calls one of them. Gives NULL if that is not near it. The caller ends
 * `*copy`, after the result. */
Dwarf *begin_dwarf_near_split_file(Elf *file, const char *path, const char *split_name, Elf **copy);

#endif
