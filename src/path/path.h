/* One execution: its constraints, a model of them, its inputs and its memory.
 *
 * No function of this layer unwinds. On a dead path each records nothing and returns zero, false or
 * a zero constant, so the caller may look at path_alive() when it suits. */
#ifndef PATH_PATH_H
#define PATH_PATH_H

#include "memory/pointer.h"
#include "path/trail.h"
#include "path/workspace.h"

typedef struct {
    const char *file; /* interned */
    unsigned line;
    uint64_t address;
} site;

/* Stands in for the site while compiled code runs on the path. */
typedef struct locator {
    /* Tells faults apart: the same on every run that reaches this place. */
    uint64_t (*fault_site)(struct locator *self);
    /* The place of the current branch, for searchers and want_flip. */
    uint64_t (*address)(struct locator *self);
    /* Tells apart the calls of the function that the branch is in. */
    uint64_t (*caller)(struct locator *self);
    /* Fills in the call stack from the innermost frame of the user's code; returns the count. */
    size_t (*frames)(struct locator *self, sx_frame *frames, size_t capacity);
} locator;

/* An interpreter's own state, which a checkpoint keeps for it. */
typedef struct guest {
    void (*release)(struct guest *self, heap *h);
    void (*mark)(const struct guest *self, term_pool *pool);
} guest;

/* See invariant.h. After the last of these checks, the path ends. */
enum { OUTSIDE_INVARIANT, CHECKING_INVARIANT, CHECKING_INVARIANT_LAST, ASSUMING_INVARIANT };

/* Everything that running a body builds up. It is shared in constant time. */
typedef struct {
    memory memory;
    chain *inputs, *late_bytes; /* see input_record.h */
    chain *shown;               /* the answers that the host saw, for a confirming replay */
    chain *overreads;           /* see overread.h */
    const char *doubt;          /* see path_overapproximate(); interned, or NULL */
    uint32_t variables;
    uint32_t filler;      /* see path_filler(): its variable plus one, or 0 */
    bool has_large_input; /* whose bytes are made on demand */
    uint64_t steps;
    uint64_t fingerprint; /* of the inputs made, so that a body that changes them is caught */
    uint64_t route;       /* a hash of the host's branches, symbolic or not */
    bool unrepeatable;    /* it met an outside value, or left out an effect */
    uint8_t invariant;
    uint8_t compiled_calls; /* by sx_call(); it wraps */
} progress;

/* Makes a path a mere repeat of another, on constants, to confirm it. It records nothing. */
typedef struct {
    uint64_t fault_key; /* of the fault that it should meet */
    uint64_t address;   /* of its instruction, if its bounds were guessed; else 0 */
    bool met;
    bool cut_short; /* by a limit, so it shows nothing either way */
    trail shown;
} confirming_replay;

typedef struct abstraction abstraction;

/* Where an abstract path is. All but the first field is the abstraction's own, which a child
 * inherits. */
typedef struct {
    abstraction *of; /* see abstraction.h; NULL for a real path */
    chain *visits;
    uint32_t block, state, revision, head, variable, invariants_passed;
    uint8_t step;
    bool ran_new_code;
} abstract_position;

struct path {
    workspace *shared;
    drive drive;
    bool alive;
    bool ended_early; /* it is not alive because it ran to its end, as by exit() */
    progress now;
    constraints *constraints;
    model *model; /* satisfies the constraints */
    uint32_t depth;
    trail trail;                   /* since the checkpoint */
    struct checkpoint *checkpoint; /* where a child starts; NULL for the top of the body */
    bool between_checkpoints;      /* a child would have nowhere to start */
    unsigned attempts;             /* to merge, that are under way */
    bool merged, never_merges;
    /* It goes over inputs again, with no approximation, to find a fault that one allowed. It
     * adds nothing else to the report. */
    bool seeks_real_fault;
    bool is_doomed;  /* see path_doom() */
    bool runs_again; /* it was ended so that its subspace can run again from the top */
    abstract_position abstract;
    chain *forks,
        *subspace; /* see subspace.h; the subspace that it started in is a tail of its forks */
    struct seed *seed;
    confirming_replay *replay;
    site site;
    locator *locator;
    bool bounds_are_guessed; /* while set, a fault says so, and must be confirmed by a replay */
    struct trace *trace;     /* see trace.h */
    uint64_t step_limit;     /* unless 0: it is a mere trial, which ends there and leaves no gap */
    memory_host host;
};

void path_init(path *p, workspace *w, drive how);
void path_clear(path *p);

progress progress_share(const progress *original);
void progress_release(heap *h, progress *owned);

static inline term_pool *path_pool(const path *p) { return &p->shared->pool; }
static inline bool path_alive(const path *p) { return p->alive && !p->shared->heap.exhausted; }

/* Comes before anything that would tell the sides of a merge apart for good, and ends the attempt
 * instead by making the path look dead. Returns whether the caller must leave that undone. */
static inline bool path_leaves_attempt(path *p)
{
    p->alive &= p->attempts == 0;
    return !path_alive(p);
}

/* Counts work against "max-steps", and now and then looks at the other limits. Returns whether the
 * path lives on. */
bool path_take_steps(path *p, uint64_t count);

/* Each rules out SX_PROVED, naming the current site. The second also ends the path. */
void path_note_gap(path *p, const char *reason);
void path_give_up(path *p, const char *reason);

/* Lists something that the verdict takes for granted. */
void path_note_assumption(path *p, const char *assumption);

/* Says that the path now also stands for executions that cannot happen. That spoils no proof, but a
 * fault then refutes only if its input meets it in a replay; if not, `doubt` is the gap's reason.
 */
void path_overapproximate(path *p, const char *doubt);

/* Records the host's mistake, and ends the path. */
void path_fail(path *p, sx_status status, const char *format, ...) PRINTF_LIKE(3, 4);

size_t path_frames(const path *p, sx_frame *frames, size_t capacity);
uint64_t path_address(const path *p);

/* Passes on an answer that the host will see and may steer by. A confirming replay gets the answer
 * that the original path had instead. */
uint64_t path_show(path *p, uint64_t value);

#endif
