/* Which locations steer the code from a loop's head on.
 *
 * Whatever differs between two arrivals is at first ignored: it becomes a variable with no tag. If
 * a branch, an address or a check ever depends on such a variable, its location steers, and the
 * attempt starts over. A counter that is only added to and returned never does. */
#ifndef NATIVE_LOOPS_STEERING_H
#define NATIVE_LOOPS_STEERING_H

#include "native/loops/proof.h"

/* New variables for the bytes of a location. */
term ignore_location(loop_proof *proof, const loop_head *head, location at);

/* Ends the path, to start over, if the term depends on an ignored byte. */
void require_not_ignored(loop_proof *proof, path *p, term t);

/* Says that another head reads the term as one value, which counts as a load. */
void note_steering_value(loop_proof *proof, term t);

/* The steering value that holds a byte, or NULL. */
const steering_value *steering_at(const loop_head *head, object_id object, uint64_t offset);

/* Gives a steering value its variables. Returns false if none are left. */
bool make_general(loop_proof *proof, loop_head *head, steering_value *s);

/* Returns false if the head has no room for it. */
bool steering_add(loop_proof *proof, loop_head *head, location at);

/* Removes those that overlap the bytes, and returns whether there were any. */
bool steering_remove(loop_head *head, object_id object, interval bytes);

/* Stands for the value of a location that has not been written. */
#define UNWRITTEN ((value){0, TERM_NONE, TERM_TRUE})

value location_read(executor *ex, location at);
void location_write(executor *ex, location at, value v);

#endif
