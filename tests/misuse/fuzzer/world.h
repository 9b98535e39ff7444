/* What the fuzzer knows of the handles that it holds, and so what each call must do.
 *
 * A call is right, wrong or in doubt. A wrong one must record an error, and a right one must not.
 * Each symbol also has a secret value. Beside the library, values and memory are computed on the
 * secrets in plain C, and the library must agree on every path that the secrets take. */
#ifndef TESTS_MISUSE_FUZZER_WORLD_H
#define TESTS_MISUSE_FUZZER_WORLD_H

#include <setjmp.h>

#include <symexe/symexe.h>

#include "misuse/fuzzer/program.h"
#include "support/error.h"
#include "support/vector.h"

enum { MOST_HELD = 24, MOST_PATHS = 24, MOST_OBJECTS = 12, OBJECT_BYTES = 24, INPUTS = 3 };
enum { ANY_BITS = 0, LABEL_BYTES = 48 };

typedef struct {
    sx_context *cx;
    const char *label;
    unsigned life, resets;       /* how often it was made anew, and reset or made anew */
    bool must_err, may_err;      /* about the error that it holds now */
    bool must_not_prove;         /* about its current report */
    bool running, odd_options;   /* the latter may make any run fail, or cover a part */
    bool secrets_were_followed;  /* in this run, as far as they can be */
    unsigned callbacks;          /* under way */
    const sx_path *running_path; /* in a body or a model */
} context;

typedef enum { SOUND, UNSURE, BROKEN } health;

/* Where a value or a pointer came from. */
typedef struct {
    health health;
    context *owner; /* NULL for a literal, the null pointer, or some poison */
    unsigned life, resets;
    const sx_path *path; /* the only one that it surely serves on; NULL for all */
    char label[LABEL_BYTES];
} origin;

typedef struct {
    origin from;
    sx_expr expr;
    unsigned bits;
    bool known;
    uint64_t secret;
} value;

typedef struct {
    origin from;
    sx_ptr ptr;
    bool known;
    size_t object;
    uint64_t offset;
} pointer;

typedef struct {
    uint64_t size;
    bool known[OBJECT_BYTES];
    uint8_t bytes[OBJECT_BYTES];
} object;

typedef struct {
    origin from; /* BROKEN once the path is released */
    sx_path *handle;
    bool on_track; /* the secrets surely meet its constraints */
    bool concrete, has_seed;
    sx_expr symbols_are_secrets;
    object objects[MOST_OBJECTS];
    size_t object_count;
} path;

/* The variables of one run of a block. It starts with a copy of its caller's. */
typedef struct {
    block block;
    path *own; /* the path that the block was given, if any */
    value values[MOST_HELD];
    pointer pointers[MOST_HELD];
    size_t value_count, pointer_count;
    unsigned steps_to_skip;
} frame;

/* Only the first context has bodies and callbacks; the second supplies foreign handles. */
extern struct world {
    const program *program;
    FILE *trace;
    unsigned depth, labels;
    context contexts[2];
    frame main;
    path paths[MOST_PATHS]; /* the manual ones */
    size_t path_count;
    sx_input *inputs[INPUTS];
    value kept_value; /* these outlive the run that made them */
    pointer kept_pointer;
    sx_path *kept_path;
    bool short_of_memory, is_freeing;
    jmp_buf escape;
} world;

/* One step, while it gathers its arguments and after. */
typedef struct {
    const step *step;
    frame *frame;
    unsigned dice_used, arguments;
    context *first, *second; /* those that the arguments name */
    path *path;
    const sx_path *bound_to;
    bool wrong, in_doubt;
    char text[8 * LABEL_BYTES];
} call;

typedef struct action {
    void (*perform)(call *c);
    unsigned in_main, in_body, in_callback; /* how often it is drawn there */
} action;

/* Each ends with a zeroed entry. */
extern const action value_actions[], path_actions[], memory_actions[], run_actions[],
    host_actions[], native_actions[];

/* world.c */

/* A check that fails ends the process. The calls are written to `trace`, if it is given. */
void world_run(const program *p, FILE *trace);
_Noreturn void world_fail(const char *format, ...) PRINTF_LIKE(1, 2);
#define REQUIRE(condition) ((condition) ? (void)0 : world_fail("false: %s", #condition))

void open_context(context *x);
void forget_reset_context(context *x);
void check_errors(void);

/* Runs the steps of a block in a new frame, which holds `argument` too if that is given. */
void run_block(block which, path *own, const value *argument);

/* Comes between the arguments and the call itself. */
void announce(call *c, const char *function);

/* For a call that returns its status and records nothing. */
void announce_rejectable(call *c, const char *function);
void check_status(const call *c, sx_status status);

origin origin_in(context *x, char letter);
void give_value(call *c, sx_expr x, unsigned bits, bool known, uint64_t secret);
void give_pointer(call *c, pointer p);

/* The secrets go on along the call's path only if `known` and `holds`. */
void branch_secrets(call *c, bool known, bool holds);
void lose_secrets(call *c);
void check_secrets(call *c, bool known, bool holds); /* else they are a fault */

/* arguments.c: each picks one argument, a fitting one unless it is the step's mistake. */

typedef enum { TO_LOOK, TO_CHANGE, TO_DRIVE } path_use;

uint64_t roll_die(call *c);
bool is_mistake(call *c);
void write_argument(call *c, const char *format, ...) PRINTF_LIKE(2, 3);
uint64_t mask_of(unsigned bits);
bool is_busy(const context *x);

sx_context *pick_context(call *c);
sx_context *pick_first_context(call *c);
sx_path *pick_path(call *c, path_use use);
path *new_manual_path(context *x, sx_path *handle);
value pick_value(call *c, unsigned bits);
value pick_value_or_literal(call *c, unsigned bits);
value pick_size(call *c);
pointer pick_pointer(call *c);
const char *pick_name(call *c);
uint64_t pick_number(call *c, uint64_t least, uint64_t most); /* others are wrong */
const sx_input *pick_input(call *c);                          /* NULL is wrong */

typedef struct {
    sx_type type;
    const char *name;
    unsigned bits;
    bool is_signed, big_endian;
} type;

type pick_type(call *c);

/* runs.c */

void install_callbacks(context *x);
void run_as_body(block which, sx_path *handle);

/* Lets a run start, unless the step is to make a mistake. */
void finish_open_paths(call *c);

/* These go around a call that starts a report and gives its verdict. */
bool begin_run(call *c, const char *function, bool has_seed);
void end_run(bool began, sx_verdict verdict);

#endif
