/* Facts about every byte of a long run, such as "none of the first n is zero", at a cost that does
 * not depend on its length.
 *
 * A large input gets a variable only for each byte that is read. So a fact is stated, as a
 * constraint, only at the indices that matter: where the run's outline has a landmark, and where
 * the path has read the input or later does.
 *
 *     n = strlen(s);      n is a new variable, with s[n] == 0 and the fact "no zero in [0, n)"
 *     c = s[k];           adds  k < n implies s[k] != 0
 *
 * Each constraint is true of the real execution, so leaving the others out only adds executions,
 * and no proof is wrong. A test case fills the unread bytes with one value that every fact allows.
 * That nearly always gives a real execution, and a replay confirms each fault. */
#ifndef NATIVE_MACHINE_RUNS_H
#define NATIVE_MACHINE_RUNS_H

#include "memory/outline.h"
#include "native/executor/executor.h"

enum { MOST_AVOIDED = 6, LONGEST_SHORT_RUN = 256 };

/* A copy, as it is now, of the memory at one pointer or two. */
typedef struct {
    size_t count;
    object_id copies[2];
    value size; /* the limit, or less if an object ends first */
    outline outline;
} byte_run;

/* Returns NULL, and does nothing, unless the bytes may be many and are mostly a large input's. The
 * result is in scratch memory. */
byte_run *machine_open_run(machine *m, const value *pointers, size_t count, value limit,
                           bool is_string);

/* A new variable, from 0 to the run's size. */
value run_any_index(machine *m, const byte_run *r);

/* Arbitrary for an index that is not below the size. */
value run_byte(machine *m, const byte_run *r, size_t side, value index);

/* Assumes that from the index `from` up to `to`, no byte is one of those avoided, and both sides
 * are equal. The caller sees to it that for every input, some values of its variables make that so.
 */
void run_assume(machine *m, const byte_run *r, value from, value to, const value *avoided,
                size_t avoided_count);

/* Comes after memory has been read. */
void apply_facts_to_new_bytes(executor *ex);

static inline void follow_runs(executor *ex)
{
    if (executor_path(ex)->now.filler)
        apply_facts_to_new_bytes(ex);
}

#endif
