/* The drivers that run a body: over all its paths, along one input, or along a seed. */
#ifndef EXPLORE_RUN_H
#define EXPLORE_RUN_H

#include "explore/paths.h"
#include "path/abstraction.h"

#define SEED_ONLY "only the path of a seed was followed"

/* The code under test, as the drivers see it. */
typedef struct subject {
    /* Runs the path until it dies or reaches its end. */
    void (*run)(const struct subject *self, path *p);
    /* Optional, for confirm=native: what a real run of the fault's input did, also as a note for
     * the user. `p` is the path that found it, after its run. */
    confirmation (*confirm_natively)(const struct subject *self, const path *p,
                                     const sx_fault *fault, char *note, size_t capacity);
    bool always_confirms_natively; /* unless confirm=off */
    /* What shards know it by: its function, or 0 if it cannot be split, and a hash of the rest. */
    uintptr_t code;
    uint64_t variant;
    uint64_t modes;  /* of the processor, that its paths start in */
    bool raw_inputs; /* what out.format=auto means */
    bool checks_own_leaks;
    bool merges; /* what merge=auto means, where no test cases are collected */
    /* For a body that is one call of compiled code: see strategies.h. NULL when memory runs out. */
    abstraction *(*abstract)(workspace *w, abstraction_kind kind);
} subject;

/* Starts the clock, and then clears up what the last run had no time to. */
void run_start_clock(sx_context *cx);

/* Records an error if a run is under way or a manual path is open. Returns whether one is. */
bool run_refuses_busy_context(sx_context *cx, const char *call);

/* Whether a run may start now. If so its clock starts, and if not the error is recorded. The three
 * below begin with this. */
bool run_may_start(sx_context *cx, const char *call);

/* As sx_explore(), sx_replay() and sx_flip(). `call` names the public function in errors. */
sx_verdict run_all_paths(sx_context *cx, const char *call, const subject *s);
sx_verdict run_input(sx_context *cx, const char *call, const subject *s, const sx_input *input);
sx_verdict run_seed(sx_context *cx, const char *call, const subject *s, const sx_input *input);

/* Calls the host's code, which a public call on the dead path leaves by longjmp. Calls may nest. */
void run_host_code(sx_context *cx, sx_body *code, sx_path *handle, void *user);

/* Says that sx_any_*() or sx_given() was called with no input to read. In the host's code above,
 * that is an error: the one value that it got would pass for all of them. */
void run_note_stray_input(void);

/* The parts of a run. The third returns false if the host reset the context, and the last is for
 * that case. */
void run_begin(sx_context *cx, const char *call, const subject *s);
sx_verdict run_end(sx_context *cx);
bool run_waiting_paths(sx_context *cx);
sx_verdict run_end_after_reset(sx_context *cx, const char *call);

/* Between two runs of the body, frees the terms that nothing holds, if that is due. */
void run_collect_terms(sx_context *cx);

/* Runs the current subject once. Returns false if the host reset the context, and so freed `p`. */
bool run_body(sx_context *cx, open_path *p);

#endif
