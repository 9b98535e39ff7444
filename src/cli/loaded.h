/* The objects that the loader has brought in, and their dynamic sections. */
#ifndef CLI_LOADED_H
#define CLI_LOADED_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The loader's record of an object. One that dlopen() gave is also a handle for dlsym(). */
typedef struct link_map loaded_object;

/* NULL where the object has no such entry, for which the next gives 0. */
ElfW(Dyn) * dynamic_entry(const loaded_object *object, int tag);
uintptr_t dynamic_value(const loaded_object *object, int tag);
const void *dynamic_table(const loaded_object *object, int tag);

const loaded_object *owner_of(const void *address);

/* Whether the first names the second among its libraries, and refers to a name that it lacks. */
bool object_needs(const loaded_object *user, const loaded_object *library);
bool object_imports(const loaded_object *object, const char *name);

/* Whether it is a sanitizer's run-time library. */
bool is_sanitizer(const loaded_object *object);

/* Visits the relocations that name a symbol, for as long as `visit` returns true. */
typedef bool relocation_visitor(const loaded_object *object, const ElfW(Rela) * relocation,
                                const ElfW(Sym) * symbol, const char *name, void *user);
bool visit_relocations(const loaded_object *object, relocation_visitor *visit, void *user);

/* Stores a word of an object's data, even where the loader has made that read-only. Returns false
 * if it cannot. */
bool overwrite(void *place, uintptr_t word);

/* Does so to each word that equals `old` in the read-only data of the loader itself. */
bool replace_in_loader(uintptr_t old, uintptr_t word);

#endif
