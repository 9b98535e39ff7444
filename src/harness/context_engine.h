/* A context's native engine, with the models that the harness and the host add to it. */
#ifndef HARNESS_CONTEXT_ENGINE_H
#define HARNESS_CONTEXT_ENGINE_H

#include <symexe/native.h>

#include "explore/context.h"
#include "native/machine/engine.h"

/* The engine, ready for the current report. Returns NULL when memory runs out. */
engine *context_engine(sx_context *cx);

/* What the host has put in a function's place: a model, or else a compiled replacement. */
typedef struct {
    uint64_t address;
    sx_function replacement;
    sx_model *model;
    void *user;
    size_t count;
    sx_type parameters[SX_MAX_ARGUMENTS];
} host_model;

/* Keeps a copy, which with neither a model nor a replacement undoes an earlier one. Returns false
 * when memory runs out. */
bool context_set_host_model(sx_context *cx, const host_model *m);

/* Whether the host has replaced any function, which a real call would not do. */
bool context_has_host_models(const sx_context *cx);

/* The function_model behind every sx_model. */
void run_host_model(machine *m);

#endif
