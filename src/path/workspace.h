/* What the paths of one context share, and the interface by which they know their driver. */
#ifndef PATH_WORKSPACE_H
#define PATH_WORKSPACE_H

#include "memory/pointer.h"
#include "report/findings.h"
#include "report/obligations.h"
#include "report/profile.h"
#include "solver/solver.h"
#include "support/map.h"
#include "support/names.h"

typedef struct path path;
typedef struct workspace workspace;

typedef enum {
    DRIVE_MANUAL,   /* the host forks it */
    DRIVE_EXPLORE,  /* a child runs again from its checkpoint, following its trail */
    DRIVE_SEEDED,   /* the seed decides each branch, and the other side is solved for */
    DRIVE_CONCRETE, /* the seed's bytes are constants */
} drive;

typedef struct {
    /* Makes a path that has been through path_init(); NULL when memory runs out. */
    path *(*new_path)(workspace *w, drive how);
    /* Hands over the child of a fork. Returns false if it was discarded, and so is gone. */
    bool (*forked)(path *parent, path *child, term condition);
    /* A new fault is in the findings; `replayable` says whether constants can show it again. */
    void (*found_fault)(path *p, size_t index, bool replayable);
    bool (*wants_flip)(path *p, bool side);
    void (*flipped)(path *p, sx_input *input); /* takes the input over */
    /* Called now and then on a running path. Returns false once the whole run must end. */
    bool (*may_go_on)(path *p);
    /* Ends a path's turn. It has a checkpoint, from which it will go on. */
    void (*set_aside)(path *p);
    /* The host's mistake, which spoils the verdict. */
    void (*fail)(workspace *w, sx_status status, const char *message);
} driver;

/* The native engine, which alone knows the variables, mappings and frames inside the objects that
 * it places for the stack and for the host. */
typedef struct {
    /* Checks an access and replaces `out`. Returns the most bytes that it can touch. */
    uint64_t (*resolve)(path *p, tagged pointer, term size, pointer_use use, targets *out);
    /* The addresses of the variable that a tag names; an empty interval if it names none. */
    interval (*variable_of)(path *p, term tag);
    pointer_reach (*reach_of)(path *p, tagged pointer);
    /* For the profile: the calls of the path that is running compiled code, and later the line that
     * they name. The second returns whether they are in a loop, and then gives its line too. */
    void (*sample_calls)(const path *p, uint64_t calls[SAMPLED_CALLS]);
    bool (*place_calls)(workspace *w, const uint64_t calls[SAMPLED_CALLS], sx_frame *place,
                        sx_frame *loop);
} outside_checks;

struct workspace {
    heap heap;
    options options;
    solver_limits limits;
    const driver *driver;
    term_pool pool;
    solver *solver;
    findings *findings;
    struct sx_coverage *coverage; /* of the current report; NULL unless the option asks for it */
    obligation_list obligations;  /* of the current report */
    profile profile;              /* likewise */
    name_table names;
    targets destinations, sources; /* room for access.c, kept so that an access allocates nothing */
    /* For objects with BACKING_OUTSIDE, set by whoever makes them. The path is `user`. */
    const uint8_t *(*outside_page)(void *user, uint64_t address);
    const outside_checks *outside_checks;
    void *outside_owner;
    bool merging;             /* paths may merge the sides of a branch: see merge.h */
    bool keeps_cursors_apart; /* but not if they then read the input at a symbolic position */
    bool exhausts;            /* a model tries each of a few values, where it would pin one */
    bool has_wrong_invariant; /* so nothing can be proved */
    bool turn_is_over;        /* the running path should let another have a turn, once it can */
    bool postpones_queries;   /* one that runs out of time is no gap, but is asked again later */
    uint64_t forks, merges, steps;
    int64_t seeking_forks_left; /* see path.seeks_real_fault */
    uint64_t work;              /* since the driver was last asked whether to go on */
    bool in_callback;           /* questions now are the host's own, and no part of any trail */
};

#endif
