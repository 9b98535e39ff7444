/* Short runs with known results, which between them use every part of the library that reaches
 * outside its context: back ends, files, the loader and child processes. They assert nothing, so
 * any thread or child process may do them. */
#ifndef TESTS_EMBEDDING_JOBS_H
#define TESTS_EMBEDDING_JOBS_H

#include <stddef.h>

typedef struct {
    char text[512]; /* empty if all went well */
} complaint;

/* Does all that this build can, from the one numbered `first` and round. It writes to the working
 * folder, under names that hold that number. */
complaint do_all_jobs(size_t first);

/* Just one, by its name. */
complaint do_job(const char *name);

#endif
