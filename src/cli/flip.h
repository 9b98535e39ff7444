/* symexe flip: solves beside any fuzzer that keeps its corpus as files in a folder. */
#ifndef CLI_FLIP_H
#define CLI_FLIP_H

#include "cli/arguments.h"

/* Returns the exit status. */
int flip_corpus(sx_context *cx, const arguments *a, sx_target *target);

#endif
