/* Compiled code of this process, run symbolically. Where the library is built without the native
 * engine, these functions give SX_ERROR_UNSUPPORTED. */
#ifndef SYMEXE_NATIVE_H
#define SYMEXE_NATIVE_H

#include <symexe/memory.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Any compiled function, cast to this type. */
typedef void (*sx_function)(void);

/* The most arguments of a call, a model or a signature. */
#define SX_MAX_ARGUMENTS 16

/* An argument or a result: set one member and leave the other zero. A value is at most 64 bits
 * wide and is zero-extended, so extend a `signed char` or a `short` yourself. A literal is 64 bits
 * wide, and may be the address of the host's own memory. */
typedef struct {
    sx_expr value;
    sx_ptr pointer;
} sx_value;

/* A pointer that compiled code hands over may lead to its stack or to the host's memory. An access
 * through it is checked as compiled code's would be. Its `bounds` are the variable's where that is
 * known, and otherwise say nothing. On such a pointer, sx_make_read_only() ends the path as
 * unknown. */

/* Whether this build has the native engine. */
bool sx_has_native_engine(void);

/* Inside a body, or on a path that follows a seed: runs `function` on the path, forking where it
 * branches. `result` is SX_VOID, SX_PTR or a little-endian integer type. The host's memory is never
 * changed; what the function writes there is seen by later calls on this path alone. If it calls
 * exit(), the path has run to its end. */
sx_value sx_call(sx_path *path, sx_type result, sx_function function, const sx_value *arguments,
                 size_t count);

/* Stands in for a compiled function, and uses the explicit API on `path` as a body does. It too
 * must be deterministic, and may be run again. It returns the function's result, or zeros. */
typedef sx_value sx_model(sx_path *path, const sx_value *arguments, void *user);

/* From now on, compiled code that calls `function` runs `model`; NULL undoes that. `parameters`
 * holds SX_PTR or an integer type for each of the `count` arguments that the model wants. Calls
 * that the compiler inlined are not seen. Not allowed during a run; a rejected call changes
 * nothing. */
sx_status sx_set_model(sx_context *cx, sx_function function, const sx_type *parameters,
                       size_t count, sx_model *model, void *user);

/* The same with a compiled function of the same type, which may call sx_any_*(). */
sx_status sx_replace(sx_context *cx, sx_function function, sx_function replacement);

#ifdef __cplusplus
}
#endif

#endif
