/* Runs that only a limit ends, one for each long phase that the library has. */
#ifndef TESTS_EMBEDDING_ENDLESS_H
#define TESTS_EMBEDDING_ENDLESS_H

#include <symexe/symexe.h>

typedef struct {
    const char *name;
    const char *options;
    sx_body *body; /* or else */
    sx_property *property;
    unsigned megabytes; /* a limit that lets it begin and that it comes up against, or 0 */
} endless_run;

/* The last has no name. */
extern const endless_run endless_runs[];

const endless_run *endless_run_named(const char *name);

/* A context with the run's options and no limits, or NULL if this build cannot do the run. */
sx_context *endless_context(const endless_run *run);

/* Some runs write to the working folder. */
sx_verdict endless_start(sx_context *cx, const endless_run *run);

/* Whether a gap of the latest report has these words in it. */
bool has_gap(sx_context *cx, const char *words);

/* Listens in the working folder, as the cache server of one of the runs, and never answers.
 * Returns the socket, or -1. */
int open_stalled_server(void);

/* Has four paths and one fault, and needs a back end. */
void factor_small_number(sx_path *path, void *unused);

#endif
