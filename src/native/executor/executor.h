/* The engine, which all the paths of a context share, and the executor, which runs one of them.
 *
 * A child must ask the questions that its parent asked. So whatever steers an instruction is either
 * in `engine_state`, which snapshots hold, or in a cache whose hit gives what its miss would. */
#ifndef NATIVE_EXECUTOR_EXECUTOR_H
#define NATIVE_EXECUTOR_EXECUTOR_H

#include <setjmp.h>
#include <stddef.h>

#include "native/executor/caches.h"
#include "native/executor/code.h"
#include "native/executor/engine_state.h"
#include "native/executor/variables.h"
#include "native/image/image.h"

#define NOT_INLINED __attribute__((noinline))

struct watched_access;

/* See machine/reconvergence.h. */
typedef struct {
    map by_address;
    VECTOR(struct window *) all;
} reconvergence_cache;

struct engine {
    workspace *shared;
    image *image;
    name_table names; /* the workspace's do not outlast a reset */
    registry models;
    block_cache code;
    bool code_is_stale, has_looked, ran_out;
    uint64_t code_options; /* a hash of those that the code was decoded under */
    uint64_t run;          /* counts them, from 1 */
    bool has_sanitizer;    /* AddressSanitizer is in the process */
    bool has_shadow;       /* that, or a checked build's library */
    variable_table variables;
    origin_entry origins[ORIGIN_ENTRIES];
    map statics; /* from an interned name to its variable's tag */
    uint64_t statics_used;
    map writable_pages; /* of the host, that some path has used; to 1 once one is written */
    VECTOR(uint64_t) pages_in_order; /* the same */
    VECTOR(uint64_t) written_pages;  /* those of them that some path has written */
    map fault_sites, block_names;    /* by the address of the user's instruction */
    map endless_loops;               /* the functions in which this run has reported one */
    map run_notes;
    function_model *before_model, *at_end;                            /* see engine_observe() */
    void (*watcher)(machine *m, const struct watched_access *access); /* see machine/watch.h */
    uint64_t module_changes;
    VECTOR(void *) converters; /* see machine/character_sets.h */
    reconvergence_cache windows;
    /* A fault is confirmed while its path waits, so that two executors can be in use. */
    VECTOR(executor *) executors;
    size_t executors_in_use;
};

/* A run of the instruction loop. All but the outermost were started by a model or by a merge. */
typedef struct activation {
    struct activation *outer;
    jmp_buf resume;
    const block *caller; /* the model that started it, or NULL */
    size_t depth;        /* of the frame that it called */
    size_t scratch_count;
    unsigned nesting;
    bool in_generated_code;
    block *next; /* where it goes on once that has returned */
} activation;

typedef struct {
    uint32_t probe, event;
} held_event;

/* See machine/counting.h. */
typedef struct {
    struct sx_coverage *coverage; /* NULL unless what it runs is counted */
    VECTOR(held_event) held_back; /* by the attempts to merge that are under way */
    uint64_t splits;              /* how many jumps those have counted both ways */
} coverage_counting;

/* For finding that a path has come back to where it was: see machine/pause.h. */
typedef struct {
    uint64_t pauses, history;
    bool is_saved;
    engine_state state;
    memory memory;
} earlier_state;

struct executor {
    machine machine;
    engine_state state;
    engine *engine;
    locator locator;

    /* Where it is. */
    const instruction *current;
    instruction between; /* stands for `current` where there is none */
    const block *model;  /* the one that is running, or NULL */
    uint64_t blamed;     /* if set, reports name this instruction alone */
    activation *activation;
    struct open_merge *open_merge; /* the innermost attempt to merge, or NULL */
    jmp_buf stop;

    bool whole_body;            /* so children resume from snapshots */
    bool asked;                 /* the outermost instruction has put a question to the path */
    bool needs_tidying;         /* after the current instruction */
    unsigned noted;             /* the assumptions that this run has listed, a bit for each */
    uint64_t steps, steps_told; /* in this run, and of those what the path has been told of */
    uint64_t next_pause;        /* in steps: see machine/pause.h */
    const block *block;         /* the current one; generated code likes these near the steps */
    bool listed[LISTING_COUNT]; /* whether blocks with that `listing` need no note_blind_spot() */
    earlier_state earlier;
    uint64_t thread_pointer;

    coverage_counting counting;
    access_caches caches;

    /* Working space. */
    VECTOR(void *) scratch;
    targets sources, destinations, pieces;
};

_Static_assert(offsetof(executor, state.cpu) == sizeof(machine), "cpu_of() looks there");

static inline executor *executor_of_locator(locator *l)
{
    return (executor *)((char *)l - offsetof(executor, locator));
}

static inline executor *executor_of(machine *m) { return (executor *)m; }
static inline heap *engine_heap(const engine *e) { return &e->shared->heap; }
static inline path *executor_path(const executor *ex) { return ex->machine.path; }
static inline memory *executor_memory(const executor *ex) { return &ex->machine.path->now.memory; }
static inline uint64_t stack_pointer(const executor *ex)
{
    return ex->state.cpu.registers[STACK_POINTER].bits;
}

static inline const char *engine_intern(engine *e, const char *text)
{
    return name_intern(engine_heap(e), &e->names, text);
}

static inline uint64_t live_stack_start(const executor *ex)
{
    return greater(stack_pointer(ex) - RED_ZONE_BYTES, STACK_BOTTOM);
}

static inline bool frame_is_live(const executor *ex, uint32_t depth, uint64_t identity)
{
    return depth == 0 || (depth < ex->state.calls.frames.count &&
                          ex->state.calls.frames.items[depth].identity == identity);
}

/* Where the call that made a frame left its return address. */
static inline uint64_t return_slot(const frame *f) { return f->cfa - RETURN_ADDRESS_BYTES; }

static inline bool variable_is_live(const executor *ex, const variable *v)
{
    return frame_is_live(ex, v->depth, v->frame);
}

/* Whether the current instruction is one of a checked build's, and not a model. */
static inline bool in_checked_code(const executor *ex) { return ex->block && ex->block->checked; }

static inline module_role role_at(const executor *ex, uint64_t address)
{
    return may_be_hosts(address) ? image_module_role(ex->engine->image, address) : MODULE_NONE;
}

static inline term word_term(const executor *ex, uint64_t bits)
{
    return term_const(ex->machine.pool, 64, bits);
}

/* Leaves the run. The path has died, or has reached its end. */
static inline _Noreturn void executor_stop(executor *ex) { longjmp(ex->stop, 1); }

static inline void stop_if_dead(executor *ex)
{
    if (!path_alive(executor_path(ex)))
        executor_stop(ex);
}

#endif
