/* Properties in plain C: ordinary code that asks for arbitrary values. */
#ifndef SYMEXE_PROPERTY_H
#define SYMEXE_PROPERTY_H

#include <stdlib.h>

#include <symexe/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ordinary compiled code, which makes its inputs with sx_any_*(). */
typedef void sx_property(void *user);

/* Runs `property` for all values of its sx_any_*() calls. assert(), abort(), a crash and every
 * built-in check refute it. The host's memory is left as it was. Needs the native engine, and is
 * otherwise like sx_explore(). */
sx_verdict sx_prove(sx_context *cx, sx_property *property, void *user);

/* Runs the one path of `input` in the engine, with all its checks, like sx_replay(). */
sx_verdict sx_replay_property(sx_context *cx, sx_property *property, void *user,
                              const sx_input *input);

/* A real call, in this process, with sx_any_*() reading `input`: for gdb, sanitizers and regression
 * tests. A false sx_given() leaves the call by longjmp. What the input lacks reads as zeros, and
 * the result is then SX_ERROR_ARGUMENT. If the host leaves by its own longjmp, it must then reset
 * or free the context, on the same thread. */
sx_status sx_run_native(sx_context *cx, sx_property *property, void *user, const sx_input *input);

/* Each makes a new input of that name. Outside any run they return zero, or `least`. In a body or a
 * model of the explicit API, these and sx_given() are SX_ERROR_STATE, unless sx_call() runs them.
 */
bool sx_any_bool(const char *name);
uint8_t sx_any_u8(const char *name);
uint16_t sx_any_u16(const char *name);
uint32_t sx_any_u32(const char *name);
uint64_t sx_any_u64(const char *name);
int8_t sx_any_i8(const char *name);
int16_t sx_any_i16(const char *name);
int32_t sx_any_i32(const char *name);
int64_t sx_any_i64(const char *name);
size_t sx_any_size(const char *name, size_t least, size_t most); /* both included */
void sx_any_bytes(const char *name, void *bytes, size_t size);

/* The same for any float, NaNs and infinities included. Since 1.1. */
float sx_any_f32(const char *name);
double sx_any_f64(const char *name);

/* A string of `least` to `most` bytes and its terminator, in an object of just that size, which the
 * caller must not free. It lasts as long as the path or the real call. Outside any run it is NULL.
 * Since 1.1. */
char *sx_any_string(const char *name, size_t least, size_t most);

/* Makes a file of `least` to `most` arbitrary bytes in the path's own world, and returns the name
 * to open it by. In the engine that is `name`. A real call makes no real file: it returns another
 * name, of a file in memory that lasts until the call ends. The input is called "file:NAME".
 * Since 1.1. */
const char *sx_any_file(const char *name, size_t least, size_t most);

/* Makes such a file the standard input. A real call puts the earlier one back when it ends. The
 * input is called "<stdin>". Since 1.1. */
void sx_any_stdin(size_t least, size_t most);

/* Adds a packet of arbitrary bytes to those that the path's sockets receive, in order. A real call
 * delivers nothing. The input is called "<packet>". Since 1.1. */
void sx_any_packet(size_t least, size_t most);

/* Leaves out the inputs that make the condition false. Outside any run it does nothing. */
void sx_given(bool condition);

/* Like assert(), but NDEBUG does not remove it. The inputs that make the condition false refute the
 * property; in a real call it prints the condition and aborts. Since 1.1. */
#define sx_expect(...)                                                                             \
    (sx_check_expectation((__VA_ARGS__) ? true : false, #__VA_ARGS__, __FILE__, __LINE__)          \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: sx_expect(%s) failed\n", __FILE__, __LINE__, #__VA_ARGS__),    \
            abort()))

/* What sx_expect() calls, and what an assertion macro of your own can. In the engine, the inputs
 * for which `holds` is false are a fault with that text and line. A real call returns `holds`.
 * Since 1.1. */
bool sx_check_expectation(bool holds, const char *text, const char *file, unsigned line);

/* Inside a property, for a test framework that only counts its failures or sets a flag: the inputs
 * that end the property with another value in the `size` bytes (1 to 8) at `counter` than they hold
 * now refute it. A real call does nothing. Since 1.1. */
void sx_watch_failures(const volatile void *counter, size_t size);

/* Returns `name`. In the engine it adds a warning to the report, that assert() is gone. Under
 * NDEBUG each call of sx_any_*() goes through it, unless SYMEXE_NO_NDEBUG_WARNING is defined.
 * Since 1.1. */
const char *sx_note_ndebug(const char *name);

/* Everything below is private. */

#if defined(NDEBUG) && !defined(SYMEXE_NO_NDEBUG_WARNING)
#define sx_any_bool(...) sx_any_bool(sx_note_ndebug(__VA_ARGS__))
#define sx_any_u8(...) sx_any_u8(sx_note_ndebug(__VA_ARGS__))
#define sx_any_u16(...) sx_any_u16(sx_note_ndebug(__VA_ARGS__))
#define sx_any_u32(...) sx_any_u32(sx_note_ndebug(__VA_ARGS__))
#define sx_any_u64(...) sx_any_u64(sx_note_ndebug(__VA_ARGS__))
#define sx_any_i8(...) sx_any_i8(sx_note_ndebug(__VA_ARGS__))
#define sx_any_i16(...) sx_any_i16(sx_note_ndebug(__VA_ARGS__))
#define sx_any_i32(...) sx_any_i32(sx_note_ndebug(__VA_ARGS__))
#define sx_any_i64(...) sx_any_i64(sx_note_ndebug(__VA_ARGS__))
#define sx_any_f32(...) sx_any_f32(sx_note_ndebug(__VA_ARGS__))
#define sx_any_f64(...) sx_any_f64(sx_note_ndebug(__VA_ARGS__))
#define sx_any_size(name, ...) sx_any_size(sx_note_ndebug(name), __VA_ARGS__)
#define sx_any_bytes(name, ...) sx_any_bytes(sx_note_ndebug(name), __VA_ARGS__)
#endif

#ifdef __cplusplus
}
#endif

#endif
