/* Real calls of a property, in which sx_any_*() read a test case. */
#ifndef HARNESS_REAL_RUN_H
#define HARNESS_REAL_RUN_H

#include <symexe/property.h>

#include "path/seed.h"

/* Inside a real run: the next input, of any size from `least` to `most`. */
dealt_bytes real_run_deal(const char *name, uint64_t least, uint64_t most);

/* After sx_run_native() has succeeded: false if sx_given() left the call. */
bool real_run_returned(const sx_context *cx);

/* Something that a real call has to give back when it ends. */
typedef struct loan {
    struct loan *earlier;
    void (*give_back)(struct loan *self); /* or NULL */
    int descriptor;
    char text[];
} loan;

/* Inside a real run: a zeroed one with that much text. Else, or when memory runs out, NULL. */
loan *real_run_borrow(size_t size);

/* The names of the world's inputs. */
#define FILE_INPUT_PREFIX "file:"
#define STANDARD_INPUT "<stdin>"
#define PACKET_INPUT "<packet>"

/* What an input is called when the code gives it no name. */
#define UNNAMED_INPUT "input"

/* The name of the input that chooses between a contract's proof and the rest of the property. */
#define PROVING_INPUT "proving %s"

/* The engine knows some functions by address, so the compiler must not merge or inline them. */
#if defined(__GNUC__) && !defined(__clang__)
#define DISTINCT __attribute__((noipa))
#elif defined(__clang__)
#define DISTINCT __attribute__((noinline))
#else
#define DISTINCT
#endif

#endif
