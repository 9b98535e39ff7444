/* Shows that no execution passes loops' heads for ever.
 *
 * One that did would go round a cycle of transitions. Under pruning there must be none. Under
 * induction, each cycle needs a variable that none of its transitions lowers (or none raises) and
 * that some move. A number has finitely many values, so those that move it are taken only finitely
 * often. They are set aside, and the argument starts again with the rest.
 *
 *     for (i = 0; i < n; i++)          `i` sets aside the outer loop's transitions,
 *         for (j = i; j > 0; j--)      and then `j` the inner one's
 */
#ifndef NATIVE_LOOPS_TERMINATION_H
#define NATIVE_LOOPS_TERMINATION_H

#include "native/loops/proof.h"

bool all_loops_end(loop_proof *proof);

#endif
