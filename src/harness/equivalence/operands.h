/* The symbolic arguments of the compared functions, and what the first one left behind. All of it
 * lies in the path's memory, so that a snapshot holds it. */
#ifndef HARNESS_EQUIVALENCE_OPERANDS_H
#define HARNESS_EQUIVALENCE_OPERANDS_H

#include "harness/equivalence/plan.h"
#include "native/machine.h"

typedef struct {
    object_id original; /* as it is before any call */
    object_id passed;   /* what every call gets, so that addresses agree too */
    object_id saved;    /* as the first function left it */
    object_id second;   /* what the second function gets: `passed`, but for UNDO_OUTPUT */
} buffer_objects;

/* Every path numbers its objects alike, so that one of these serves a whole run. */
typedef struct {
    const plan *plan;
    object_id numbers; /* a word for each number argument, and then the two below */
    buffer_objects buffers[SX_MAX_ARGUMENTS];
    object_id first_new; /* the objects from this one on are made by the calls */
} operands;

/* The second says whether the result points into a variable that the first function changed. */
enum { FIRST_RESULT = SX_MAX_ARGUMENTS, FIRST_IS_CHANGED, NUMBER_COUNT };

/* Makes the inputs: the numbers, then the buffers, and for UNDO_OUTPUT the second `sink`. */
void operands_make(machine *m, operands *o);

/* Numbers are 64 bits wide, and extended by their sign. */
term operands_number(machine *m, const operands *o, size_t index);
term operands_extend(term_pool *pool, sx_type type, term word);

term object_size(const machine *m, object_id id);
term object_byte(machine *m, object_id id, uint64_t offset);

/* Keeps the first function's result and buffers. */
void operands_save(machine *m, const operands *o, term result, term is_changed);

/* Each readies the buffers, and gives the arguments as a caller passes them. The first is also for
 * the precondition. */
void operands_for_first(machine *m, const operands *o, value arguments[SX_MAX_ARGUMENTS]);
void operands_for_second(machine *m, const operands *o, value arguments[SX_MAX_ARGUMENTS]);

#endif
