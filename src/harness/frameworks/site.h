/* Puts a fault at the line that a framework's macro named. */
#ifndef HARNESS_FRAMEWORKS_SITE_H
#define HARNESS_FRAMEWORKS_SITE_H

#include "native/libc/call.h"
#include "path/check.h"

/* The __FILE__ and __LINE__ that the macros pass on. They need no debug information, and
 * stay right where an optimiser has merged two calls. */
typedef struct {
    value file, line; /* null and 0 for what is not known */
    bool is_past;     /* the code has left that place, so the call stack is not its own */
} source_line;

static inline source_line source_line_at(machine *m, unsigned file_argument)
{
    return (source_line){machine_argument(m, file_argument),
                         widened(m, int_argument(m, file_argument + 1)), false};
}

/* A name, an expression or a file's name that a macro passed, in scratch memory. */
const char *macro_text(machine *m, value text);

/* Makes the check at that line. Like machine_check(), it returns only if the path lives on. */
void check_at(machine *m, source_line where, check *c);

/* An assertion fault for the inputs that meet `fails`. */
void fail_if(machine *m, source_line where, value fails, const char *format, ...) PRINTF_LIKE(4, 5);

/* As path_doom(), for a check at that line. */
bool doom_at(machine *m, source_line where, const check *c);

/* Leaves out the inputs that got here, as a framework's way to skip a test does. */
_Noreturn void skip_path(machine *m);

#endif
