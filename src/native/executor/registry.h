/* Which model, if any, stands in for a function. */
#ifndef NATIVE_EXECUTOR_REGISTRY_H
#define NATIVE_EXECUTOR_REGISTRY_H

#include "native/machine.h"

/* The name of a model for the functions that nothing defines, and that have no other. */
#define ANY_UNDEFINED_FUNCTION "*"

typedef struct engine engine;
typedef struct executor executor;

typedef struct {
    model_entry entry;
    void *data;
} bound_model;

typedef struct {
    const model_library *library;
    map of_library, of_everything; /* from the hash of a name to its entry; filled on first need */
    map by_address;                /* to an index in `bound` */
    VECTOR(bound_model) bound;
    map stubs; /* from an interned name to its address */
    VECTOR(const char *) stub_names;
} registry;

bool registry_add_table(heap *h, map *names, const model_entry *table);
bool registry_set(engine *e, uint64_t address, const model_entry *entry, void *data);

/* The model for the code at an address; it has no name if there is none. */
bound_model registry_model_at(engine *e, uint64_t address);

/* Where a call of an imported function goes. The loader would send it to `destination`, or 0. */
uint64_t registry_import(engine *e, const char *name, uint64_t destination);

void registry_free(heap *h, registry *r);

#endif
