/* The context: its parts, its life, and its errors. */
#ifndef EXPLORE_CONTEXT_H
#define EXPLORE_CONTEXT_H

#include <setjmp.h>

#include <symexe/explore.h>

#include "explore/handles.h"
#include "explore/host_calls.h"
#include "explore/queue.h"
#include "explore/resources.h"
#include "explore/scopes.h"
#include "path/path.h"
#include "report/folder.h"

typedef struct open_path open_path;

/* State that a later layer keeps in the context. */
typedef struct extension {
    /* After sx_reset(), or a lack of memory: terms and interned names are gone or in doubt. */
    void (*reset)(struct extension *self); /* may be NULL */
    void (*free)(struct extension *self);
} extension;

enum {
    EXTENSION_ENGINE,
    EXTENSION_REAL_RUN,
    EXTENSION_TEST,
    EXTENSION_EDGES,
    EXTENSION_PROOFS,
    EXTENSION_COUNT
};

/* How a search of all paths hears of its paths. Any but the first two may be NULL; where no path
 * runs, the second may be too. */
typedef struct search_hooks {
    void (*free)(struct search_hooks *self);
    void (*left_unexplored)(struct search_hooks *self, open_path *p); /* as the run has stopped */
    void (*forked)(struct search_hooks *self, open_path *parent);
    void (*poll)(struct search_hooks *self, uint64_t now);
    void (*between_paths)(struct search_hooks *self); /* every open path is waiting */
    bool keeps_frontier;                              /* `left_unexplored` matters */
} search_hooks;

/* A fault of the running path, to be confirmed when its body has returned. */
typedef struct {
    size_t index;
    bool replayable;
    bool needs_replay; /* it rests on bounds that were inferred, and refutes nothing without one */
    uint64_t route, address;
    chain *shown;
    const char *doubt;  /* see path_overapproximate() */
    const chain *forks; /* those of its path so far */
} fresh_fault;

struct sx_context {
    workspace shared;
    sx_callbacks callbacks;
    bool unwinds;
    host_calls host_calls;
    extension *extensions[EXTENSION_COUNT];

    error_record error;
    const char *call; /* the public function that is running, for errors from deep inside it */
    char option_text[OPTION_TEXT_BYTES];

    scope_tree scopes;
    handle_table handles;
    open_path *open_paths;
    queue queue;

    /* What a run that had to end at once has left for the next to clear up. */
    open_path *abandoned_paths;
    bool owes_tidying;

    /* The current report. */
    bool manual;      /* it is that of manual paths, and more may join */
    bool spoiled;     /* an error made it invalid */
    uint64_t reports; /* how many there have been */
    uint64_t started, elapsed, next_progress;
    resource_monitor resources;
    const char *deadline_option;     /* the one that set `limits.deadline` */
    char stop_reason[MESSAGE_BYTES]; /* empty until a limit ends the run */
    map carried; /* the statistics of other processes, by the hash of their names */
    folder *folder;
    /* Held here so that a callback's longjmp leaks none. */
    sx_input *delivering, *flip_seed, *trial_input;

    /* The current run of a body. */
    const struct subject *subject;
    search_hooks *hooks;
    struct strategies *strategies; /* NULL where the search is alone */
    struct prover *prover;         /* whose path is running */
    open_path *running;
    jmp_buf *unwind_to;
    bool terms_inspected; /* the body asked whether a value is constant, and may steer by that */
    uint32_t collections;
    VECTOR(fresh_fault) fresh_faults;
    uint64_t resets; /* shows one from a thread or a coroutine that the body waited for */
};

static inline sx_context *context_of(workspace *w) { return (sx_context *)w; }

static inline bool context_is_busy(const sx_context *cx) { return cx->subject || cx->open_paths; }

/* Returns NULL when memory runs out. */
sx_context *context_new(void);
void context_free(sx_context *cx);
void context_reset(sx_context *cx);

/* Frees the search_hooks, if there are any. */
void context_drop_hooks(sx_context *cx);

/* Records the context's first error as "call: cause", spoils the report and ends the running path.
 * Returns `status`. */
sx_status context_fail(sx_context *cx, const char *call, sx_status status, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Sets the message of a call that is rejected and changes nothing. Returns `status`. */
sx_status context_reject(sx_context *cx, const char *call, sx_status status, const char *cause);

/* Records an error if this comes from a body, a callback or other code that the context is
 * running. Returns whether it does. */
bool context_refuses_reentry(sx_context *cx, const char *call);

/* Records a failed allocation, if there has been one. Returns whether there was. */
bool context_out_of_memory(sx_context *cx, const char *call);

void context_clear_error(sx_context *cx);

/* Applies SYMEXE_OPTIONS, and records an error in it. */
void context_read_environment(sx_context *cx);

/* Brings what depends on the options up to date. */
void context_apply_options(sx_context *cx);

#endif
