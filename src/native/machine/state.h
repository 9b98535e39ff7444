/* What the files of this folder share: the engine, and the thread that runs one path.
 *
 * A child must ask the questions that its parent asked. So whatever steers an instruction is either
 * in `resumable_state`, which snapshots hold, or in a cache whose hit gives what its miss would. */
#ifndef NATIVE_MACHINE_STATE_H
#define NATIVE_MACHINE_STATE_H

#include <setjmp.h>
#include <stddef.h>

#include "memory/interval.h"
#include "memory/page.h"
#include "native/image/image.h"
#include "native/machine/blocks.h"
#include "native/machine/call_stack.h"
#include "native/machine/layout.h"
#include "native/machine/reconvergence.h"
#include "native/machine/variables.h"

#define NOT_INLINED __attribute__((noinline))

enum { TLB_ENTRIES = 1024, BOUNDS_ENTRIES = 256, ORIGIN_ENTRIES = 1024, WALK_ENTRIES = 32 };
enum { GLOBAL_ENTRIES = 256, MOST_SEAMS = 6 };

/* The tag for an address that an instruction took. */
typedef struct {
    uint64_t instruction, address, frame;
    term tag;
    bool exact;
    bool nested; /* unoptimised code took it from a variable of an inner block */
} origin_entry;

/* The tag for a pointer that is first used in one of the host's variables or gaps. */
typedef struct {
    uint64_t start, size;
    uint64_t source; /* the pointer or its origin, on which a named variable's tag depends */
    uint64_t run;
    term tag;
    bool named;
} global_entry;

struct engine {
    workspace *shared;
    image *image;
    name_table names; /* the workspace's do not outlast a reset */
    registry models;
    block_cache code;
    bool code_is_stale, has_looked, ran_out;
    uint64_t allowed_calls; /* a hash of the option that the code was linked under */
    bool has_shadow;        /* AddressSanitizer is in the process */
    variable_table variables;
    origin_entry origins[ORIGIN_ENTRIES];
    map statics; /* from an interned name to its variable's tag */
    uint64_t statics_used;
    map writable_pages;              /* of the host, that some path has used */
    VECTOR(uint64_t) pages_in_order; /* the same */
    map fault_sites, block_names;    /* by the address of the user's instruction */
    map run_notes;
    reconvergence_cache windows;
    /* A fault is confirmed while its path waits, so that two threads can be in use. */
    VECTOR(thread *) threads;
    size_t threads_in_use;
};

/* The variable that an indexed access last went to, where no register can carry its tag. */
typedef struct {
    uint32_t key;
    term tag;
} walk_entry;

/* A value that rsp had when a frame was grown or cut back by a computed amount, as for a
 * variable-length array. No object lies across it. */
typedef struct {
    uint64_t address, frame;
} stack_seam;

typedef struct {
    object_id host, written_map, statics, stack;
    bool ran_replacement;
    walk_entry walks[WALK_ENTRIES];
    stack_seam seams[MOST_SEAMS]; /* the lowest first */
    uint64_t probed_frame;        /* it grows a page at a time, so that its seams mean nothing */
    uint64_t stack_unused;        /* the bytes below this offset are unwritten */
    interval stack_layered; /* the addresses for which memory may hold more than their cells */
} resumable_state;

typedef struct {
    uint64_t key; /* the page's address, plus the epoch */
    page *page;
} tlb_entry;

/* Where a tag allows an access without any question. */
typedef struct {
    uint64_t key; /* the tag, and the epoch above it */
    uint64_t start, size, frame;
    uint32_t depth;
    bool writable;
} bounds_entry;

/* A run of the instruction loop. All but the outermost were started by a model. */
typedef struct activation {
    struct activation *outer;
    jmp_buf resume;
    size_t depth; /* of the frame that it called */
    size_t scratch_count;
    unsigned nesting;
} activation;

typedef struct {
    uint32_t probe, event;
} held_event;

struct thread {
    machine machine;
    engine *engine;
    locator locator;
    resumable_state state;
    call_stack calls;

    const block *block;
    const instruction *current;
    instruction between; /* stands for `current` where there is none */
    const block *model;  /* the one that is running, or NULL */
    uint64_t blamed;     /* if set, reports name this instruction alone */
    activation *activation;
    struct confluence *confluence; /* the innermost attempt to merge, or NULL */
    jmp_buf stop;

    bool whole_body;    /* so children resume from snapshots */
    bool asked;         /* the outermost instruction has put a question to the path */
    bool needs_tidying; /* after the current instruction */
    unsigned noted;     /* the premises that this run has listed, a bit for each */
    uint64_t steps;     /* that the path has not yet been told of */
    uint64_t thread_pointer;

    uint64_t run, tlb_epoch, bounds_epoch;
    tlb_entry readable[TLB_ENTRIES], writable[TLB_ENTRIES];
    bounds_entry bounds[BOUNDS_ENTRIES];
    global_entry globals[GLOBAL_ENTRIES];

    struct sx_coverage *coverage; /* NULL unless what it runs is counted: see counting.h */
    VECTOR(held_event) held_back; /* by the attempts to merge that are under way */
    uint64_t splits;              /* how many jumps those have counted both ways */

    VECTOR(void *) scratch;
    targets sources, destinations, pieces;
};

/* What a path remembers of the engine between calls. */
typedef struct {
    guest guest;
    bool unrepeatable;
    uint8_t calls; /* it wraps, since each count costs a tag for each variable of the frame */
} visit;

static inline thread *thread_of_locator(locator *l)
{
    return (thread *)((char *)l - offsetof(thread, locator));
}

static inline thread *thread_of(machine *m) { return (thread *)m; }
static inline heap *engine_heap(const engine *e) { return &e->shared->heap; }
static inline path *thread_path(const thread *t) { return t->machine.path; }
static inline memory *thread_memory(const thread *t) { return &t->machine.path->now.memory; }
static inline visit *thread_visit(const thread *t) { return (visit *)t->machine.path->guest; }
static inline uint64_t stack_pointer(const thread *t) { return t->machine.cpu.registers[RSP].bits; }

static inline const char *engine_intern(engine *e, const char *text)
{
    return name_intern(engine_heap(e), &e->names, text);
}

static inline uint64_t live_stack_start(const thread *t)
{
    return greater(stack_pointer(t) - RED_ZONE_BYTES, STACK_BOTTOM);
}

static inline bool frame_is_live(const thread *t, uint32_t depth, uint64_t identity)
{
    return depth == 0 ||
           (depth < t->calls.frames.count && t->calls.frames.items[depth].identity == identity);
}

static inline term word_term(const thread *t, uint64_t bits)
{
    return term_const(t->machine.pool, 64, bits);
}

/* Leaves the run. The path has died, or has reached its end. */
static inline _Noreturn void thread_stop(thread *t) { longjmp(t->stop, 1); }

static inline void stop_if_dead(thread *t)
{
    if (!path_alive(thread_path(t)))
        thread_stop(t);
}

#endif
