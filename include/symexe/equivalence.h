/* Two compiled functions, compared on all inputs. These need the native engine.
 *
 * A signature reads like C: "u32(u32)", "void(out[4], in[4])",
 * "ptr(inout[n], str[8], u64 n=0..16)". Inputs are named "arg1", "arg2" and so on, unless the
 * signature names them. docs/equivalence.md has the grammar, and says what is compared. */
#ifndef SYMEXE_EQUIVALENCE_H
#define SYMEXE_EQUIVALENCE_H

#include <symexe/native.h>
#include <symexe/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether both functions return the same, and leave the same in their `out` and `inout` buffers.
 * Each starts from the host's memory as it is now, with the same arbitrary bytes in `out` buffers.
 * A difference is a fault of the kind "mismatch", and a fault in either function refutes too.
 * Unless the option "confirm" is off, real calls in a confined child process confirm them.
 *
 * A wrong signature is SX_ERROR_ARGUMENT, whose message has two more lines that point at the place.
 * Otherwise this is like sx_prove(). */
sx_verdict sx_equivalent(sx_context *cx, const char *signature, sx_function a, sx_function b);

/* Whether undo(f(x)) is x. The signature is that of `f`. With an `out` buffer, x is the first `in`
 * or `str`; else it is the `inout` buffers or, with none, the first argument. */
sx_verdict sx_inverse(sx_context *cx, const char *signature, sx_function f, sx_function undo);

/* What to prove of two functions: as sx_equivalent() does, or as sx_inverse() does. */
typedef enum { SX_EQUIVALENT = 0, SX_INVERSE = 1 } sx_relation;

/* Later versions only append fields, for which zero is the default. */
typedef struct {
    size_t size; /* sizeof(sx_comparison) */
    sx_relation relation;
    const char *signature;
    sx_function first, second;
    /* Takes the arguments of `first` and returns a `bool`, false for the inputs to leave out. What
     * it writes is undone. May be NULL. */
    sx_function precondition;
} sx_comparison;

/* The general form of the two functions above. */
sx_verdict sx_compare(sx_context *cx, const sx_comparison *comparison);

/* Compares on one input, like sx_replay(). */
sx_verdict sx_replay_comparison(sx_context *cx, const sx_comparison *comparison,
                                const sx_input *input);

#ifdef __cplusplus
}
#endif

#endif
