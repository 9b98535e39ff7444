/* Representative runs, one for each way to use the library, for the tests that starve them. */
#ifndef TESTS_MISUSE_SCENARIOS_H
#define TESTS_MISUSE_SCENARIOS_H

#include <symexe/symexe.h>

typedef struct {
    const char *name;
    sx_verdict (*run)(sx_context *cx); /* in a scratch folder, as often as wanted */
    const char *options;
    sx_verdict verdict; /* with enough memory */
    bool is_native;
} scenario;

extern const scenario scenarios[];
extern const size_t scenario_count;

/* What a run found, in a few words that are equal for equal results. */
typedef struct {
    char text[200];
} summary;

summary summary_of(sx_context *cx, sx_verdict verdict);

#endif
