/* The context, which owns everything else, with its options and its errors. */
#ifndef SYMEXE_CONTEXT_H
#define SYMEXE_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One thread at a time; separate contexts share nothing. */
typedef struct sx_context sx_context;

/* How a call went. A fault in the code under test is a result, and none of these. */
typedef enum {
    SX_OK = 0,
    SX_ERROR_ARGUMENT = 1, /* null, stale or foreign handle; mismatched widths */
    SX_ERROR_STATE = 2,    /* call not allowed now; a body that is not deterministic */
    SX_ERROR_OPTION = 3,
    SX_ERROR_MEMORY = 4,
    SX_ERROR_IO = 5,
    SX_ERROR_FORMAT = 6,
    SX_ERROR_UNSUPPORTED = 7, /* not in this build, or not on this platform */
    SX_ERROR_HOST = 8         /* see sx_fail() */
} sx_status;

/* The version of these headers, which docs/stability.md explains. */
#define SX_VERSION "1.1.0"
#define SX_VERSION_MAJOR 1
#define SX_VERSION_MINOR 1
#define SX_VERSION_PATCH 0

/* The version of the library that is running, such as "1.0.0". */
const char *sx_version(void);

/* Returns NULL when memory runs out. The options start from their defaults and the environment
 * variable SYMEXE_OPTIONS; a mistake there is the new context's recorded error. */
sx_context *sx_context_new(void);

/* Releases every path, calling on_release, and everything else that the context owns. Inputs that
 * the caller owns stay valid. NULL is ignored. In a body, a callback or a model it only records
 * SX_ERROR_STATE: the context is then still the caller's to free. */
void sx_context_free(sx_context *cx);

/* Forgets the report, the paths, the values and a recorded error; keeps options and callbacks.
 * Like sx_context_free(), it also recovers from a run that the host left by its own longjmp.
 * In a body, a callback or a model it only records SX_ERROR_STATE. */
void sx_reset(sx_context *cx);

/* Sets one option. A rejected call returns its status and sets the message, but changes nothing
 * and records no error. Options cannot change while a body runs (SX_ERROR_STATE). */
sx_status sx_set_option(sx_context *cx, const char *name, const char *value);

/* Sets several options, all or none, written as in SYMEXE_OPTIONS: "search=bfs max-time=10s". */
sx_status sx_set_options(sx_context *cx, const char *settings);

/* Sets the options of a file of "name = value" lines, all or none. */
sx_status sx_load_options(sx_context *cx, const char *file);

/* An option's value as text that sx_set_option() accepts, valid until the next call of this
 * function or change of an option; NULL, with the message set, if there is no such option. */
const char *sx_get_option(sx_context *cx, const char *name);

/* The library owns these and only ever appends fields. */
typedef struct {
    const char *name;
    const char *values; /* what it takes, in words or as "off|fault|fork" */
    const char *default_value;
    const char *help;
} sx_option_info;

/* Describes the options in turn; NULL past the last. */
const sx_option_info *sx_option_at(size_t index);

/* The first error recorded since it was last cleared. A call that cannot return a status records
 * its error here and returns a poisoned handle, and poison propagates. While an error is recorded,
 * every verdict is SX_INVALID. A null context gives SX_ERROR_ARGUMENT. */
sx_status sx_error(const sx_context *cx);

/* Names the call and the cause of the recorded error or, if there is none, of the last rejected
 * call. Never NULL; valid until the next call on the context. */
const char *sx_error_message(const sx_context *cx);

/* Lets new runs start. The report that the error spoiled stays SX_INVALID. */
void sx_clear_error(sx_context *cx);

/* Records the host's own failure, such as an exception in a binding, as SX_ERROR_HOST, so that it
 * cannot look like a path's end. It always returns. */
void sx_fail(sx_context *cx, const char *message);

/* Ends the current run soon, as incomplete, or else the next run at once: it stays pending until a
 * run has ended by it. Safe from any thread or signal handler. */
void sx_interrupt(sx_context *cx);

/* Withdraws a pending interruption, and returns whether there was one. During a run, or while a
 * manual path is open, it only tells. */
bool sx_clear_interrupt(sx_context *cx);

#ifdef __cplusplus
}
#endif

#endif
