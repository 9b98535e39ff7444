/* Gives each path the arguments, files, standard input and packets that the flags declare. */
#ifndef CLI_WORLD_H
#define CLI_WORLD_H

#include "cli/arguments.h"

/* Keeps what the paths will need. `program` is their argv[0]. */
void world_plan(const arguments *a, const char *program);

/* Whether the part of an input that has this name is one of the world's. If so, it is described
 * with its exact size. */
bool world_declaration_of(const char *name, size_t size, declaration *out);

/* Makes the plan that of a saved input, whose names say what it was made with. */
void world_plan_for(const sx_input *input);

bool world_is_planned(void);

/* On a path or in a real call: makes the inputs, and returns the arguments of main(). */
char **sx_make_world_(int *count);

#endif
