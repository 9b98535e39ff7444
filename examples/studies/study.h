/* What a harness hands to the shared runner, runner.c. */
#ifndef STUDY_H
#define STUDY_H

#include <symexe/symexe.h>

typedef struct {
    sx_property *property; /* its argument points to the bound, a size_t */
    sx_target *target;     /* or this, whose input has as many bytes as the bound */
    size_t bound;
    const char *options;
} study;

/* Each harness defines it. */
extern const study this_study;

#endif
