/* The set of inputs that a path stands for, in a form that another process can take up.
 *
 * A subspace is the conditions of a path's forks, written over the bytes of its inputs and nothing
 * else. The two sides of a fork are each other's opposite, so the subspaces of a tree's leaves
 * divide all inputs between them, whatever addresses, caches or models the process that explores
 * one has. A path enters a subspace by running from the top and assuming each condition once its
 * bytes exist.
 */
#ifndef PATH_SUBSPACE_H
#define PATH_SUBSPACE_H

#include "path/input_record.h"

typedef struct {
    chain link;
    term condition; /* over the path's variables; TERM_NONE in a subspace that was read in */
    term portable;  /* the same over portable variables, once that has been asked for */
    uint32_t last_input;
    bool exact; /* this and all earlier conditions could be made portable */
} fork_record;

/* A portable variable's number is its input's index times this, plus the offset of its byte; or
 * plus FIRST_SIZE_SLOT and the index of a byte of the size. */
enum {
    SLOTS_PER_INPUT = 8192,
    FIRST_SIZE_SLOT = SLOTS_PER_INPUT - 8,
    MOST_PORTABLE_INPUTS = 1 << 18
};

void subspace_note_fork(path *p, term condition);

/* The path's subspace, as a list of fork_record that the path owns. A condition on unwritten memory
 * or on a large input is not portable: the subspace then stops short of it, and so is too wide, and
 * `*exact` is false. */
chain *subspace_of(path *p, bool *exact);

/* For a path that has not yet run. */
void subspace_enter(path *p, chain *subspace);

/* Comes after the path has made an input. */
void subspace_apply(path *p);

#endif
