/* Finds the two functions that `symexe equiv` compares, in objects that may define the same names.
 */
#ifndef CLI_EQUIV_H
#define CLI_EQUIV_H

#include "cli/arguments.h"

/* Loads the objects, and keeps them loaded. Returns false after complaining. */
bool equiv_load(sx_comparison *out, const arguments *a);

#endif
