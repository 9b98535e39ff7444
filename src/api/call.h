/* One call of a public function. Arguments are checked here, once, and turned from handles into
 * terms; after the first bad one the call has failed, and the rest give TERM_NONE. */
#ifndef API_CALL_H
#define API_CALL_H

#include <symexe/memory.h>

#include "explore/paths.h"
#include "support/types.h"

typedef struct {
    const char *name;
    sx_context *cx;  /* NULL until an argument names one */
    open_path *open; /* NULL for a call with no path, or a bad one */
    path *path;
    scope scope; /* of the result */
    bool failed;
    sx_expr poison; /* why it failed, while there is no context to tell */
} call;

/* Which numbers a literal may be. */
typedef enum { FIT_EITHER, FIT_SIGNED, FIT_UNSIGNED } literal_fit;

/* What a call does to its path, which decides where it is allowed. */
typedef enum {
    PATH_LOOK,   /* anywhere, on any open path */
    PATH_ASK,    /* the same, and it counts as a step */
    PATH_CHANGE, /* not in a callback, nor on a path that waits for its body */
    PATH_MANUAL, /* outside runs and callbacks */
} path_use;

enum { ANY_WIDTH = 0 };

/* A call on values alone, which belongs to the first context among them. */
call call_on_values(const char *name, const sx_expr *values, size_t count);
call call_on_context(const char *name, sx_context *cx);

/* With a null path, the error goes to the context of a later argument. */
call call_on_path(const char *name, const sx_path *handle, path_use use);

void call_fail(call *c, sx_status status, const char *format, ...) PRINTF_LIKE(3, 4);

/* Whether nothing has failed so far, a lack of memory included. */
bool call_ok(call *c);

sx_expr literal_handle(int64_t value);
bool is_literal(sx_expr x);
sx_context *expr_context(sx_expr x); /* NULL for a literal, or if it has none */

/* The term behind a live handle; TERM_NONE for anything else. It records nothing. */
term expr_term(sx_expr x);

/* An argument, which must be `width` bits wide. `role` names it in errors. */
term call_value(call *c, sx_expr x, unsigned width, literal_fit fit, const char *role);
term call_condition(call *c, sx_expr x);
term call_size(call *c, sx_expr x);
term call_number(call *c, sx_expr x); /* of up to 64 bits */

/* The width for two operands that must agree: that of the first that is no literal. */
unsigned common_width(sx_expr a, sx_expr b);

const number_type *call_type(call *c, sx_type type);
bool call_word(call *c, const char *word, const char *role);
bool call_name(call *c, const char *name);
bool call_input_size(call *c, size_t size); /* of bytes that must really be held */

/* The parts of an sx_bounds; zeros for that of the null pointer. */
extent call_bounds(call *c, sx_bounds bounds);
tagged call_pointer(call *c, sx_ptr pointer);

/* For a call that makes inputs or objects, before it does. */
void call_extends_path(call *c);

/* These make handles, and end no call. */
sx_expr call_wrap(call *c, term t);
sx_ptr call_wrap_pointer(call *c, tagged pointer);
sx_ptr call_wrap_bounds(call *c, extent bounds, term offset);

/* Each ends the call: in a body whose path has died, by longjmp. The first returns whether the
 * call succeeded and its path, if it has one, lives on. */
bool call_end(call *c);
sx_expr call_return(call *c, term t);
sx_ptr call_return_pointer(call *c, tagged pointer);

#endif
