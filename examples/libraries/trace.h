/* The instructions that the processor really executes in a parser, seen by single-stepping. */
#ifndef EXAMPLES_LIBRARIES_TRACE_H
#define EXAMPLES_LIBRARIES_TRACE_H

#include "parser.h"

typedef struct {
    uint64_t steps; /* 0 if stepping is not possible here, as under a debugger */
    uint64_t hash;  /* of their addresses, in order */
} trace;

/* Counts only the parser's own library: the C library's branches are not part of a path. */
trace trace_parser(const parser *p, const char *text, size_t size);

#endif
