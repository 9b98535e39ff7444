/* An attempt to prove a body on paths that stand for more than really happens.
 *
 * An abstract path may have had parts of its state made arbitrary, so nothing that it meets is a
 * finding. A check that can fail gives a lead: an input that the driver tries on constants. If the
 * paths run out with no lead and no gap, then no real path has a fault or a gap either. */
#ifndef PATH_ABSTRACTION_H
#define PATH_ABSTRACTION_H

#include "path/path.h"

/* The variables below this are the abstraction's own, and the paths' start here. */
enum { ABSTRACTION_VARIABLES = 512 };

typedef enum {
    ABSTRACT_BY_PRUNING,   /* keeps whatever steers the code as it is */
    ABSTRACT_BY_INDUCTION, /* keeps only invariants of it */
    /* Gives nothing up, but forks on each address that has few values: see few_values.h. */
    ABSTRACT_NOTHING,
} abstraction_kind;

typedef struct {
    uint64_t fault_key; /* 0 if it leads to new code, or to the end */
    sx_input *input;    /* owned */
} abstract_lead;

typedef struct {
    /* Comes before each question, and may end the path. One that `divides` is a branch, or a check
     * that can fail. */
    void (*note_question)(abstraction *self, path *p, term about, bool divides);
    /* Whether a path is still needed, or a more general one has taken its place. */
    bool (*is_current)(const abstraction *self, const path *p);
    /* Whether starting over would already go differently. */
    bool (*has_learned)(const abstraction *self);
    /* After a lead that was false or a gap: returns whether starting over could now do better. */
    bool (*refine)(abstraction *self);
    /* Forgets what has been explored, and keeps what has been learned. */
    void (*start_over)(abstraction *self);
    /* Once the paths have run out: whether every loop that was cut short is shown to end. */
    bool (*loops_end)(abstraction *self);
    void (*mark)(const abstraction *self, uint32_t round);
    void (*free)(abstraction *self);
} abstraction_methods;

struct abstraction {
    const abstraction_methods *methods;
    abstraction_kind kind;
    /* An input of at least so many bytes, unless it is 0, gets them on demand. A read at a symbolic
     * position is then one new byte, and not a choice among all. */
    uint64_t shortest_late_input;
    /* For the driver to read and clear, after each run of the body. */
    bool must_start_over, has_gap;
    VECTOR(abstract_lead) leads;
    char obstacle[MESSAGE_BYTES]; /* the last gap or lead, in words */
    bool has_invariants;          /* of the user's */
    map new_code; /* under "coverage": what abstract paths ran before any real one did */
    /* Since it last started. */
    uint64_t states, pruned;
    bool leaves_inputs_out; /* past a loop's head, so that perhaps no real path reaches the end */
    bool has_split_values;  /* ever: it has made a constant of what the search has as a term */
    bool has_loops;         /* ever */
};

void path_note_obstacle(path *p, const char *what);

/* Adds a lead whose input is that of the model. */
void path_add_lead(path *p, uint64_t fault_key, model *m);

#endif
