/* Chooses, among the inputs that cause a fault, one that tells the user most. */
#ifndef PATH_WITNESS_H
#define PATH_WITNESS_H

#include "path/check.h"

/* Moves a model of the path and of `c->fails` towards the check's telling conditions, small values,
 * and zeros or the seed's bytes. The work is bounded, and the model stays a witness. */
void witness_improve(path *p, const check *c, model **witness);

/* Makes the buffers of a model of the path and of `condition` as short as it quickly can. */
void witness_shorten(path *p, term condition, model **witness);

/* Whether the witness's input might not get here and fail, if unwritten memory held other bytes. */
bool witness_needs_unwritten_memory(path *p, term fails, const model *witness);

/* Makes a model of a seeded path and `condition` differ little from the seed, in size and bytes. */
void witness_stay_near_seed(path *p, term condition, model **witness);

#endif
