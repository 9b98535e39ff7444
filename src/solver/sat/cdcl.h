/* CaDiCaL behind a C interface that lets no exception through. Literals are as in DIMACS. */
#ifndef SOLVER_SAT_CDCL_H
#define SOLVER_SAT_CDCL_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cdcl cdcl;

/* After CDCL_OUT_OF_MEMORY, or a false result below, an instance may only be freed. */
typedef enum { CDCL_STOPPED, CDCL_SATISFIABLE, CDCL_UNSATISFIABLE, CDCL_OUT_OF_MEMORY } cdcl_result;

/* False if an environment variable would make CaDiCaL write a trace, abort, or change an option. */
bool cdcl_environment_is_clean(void);

/* `must_stop` is asked often during a search. A `frugal` instance does without the techniques that
 * take much memory at once. Returns NULL when memory runs out. */
cdcl *cdcl_new(bool (*must_stop)(void *user), void *user, bool frugal);
void cdcl_free(cdcl *solver);

/* Takes clauses, each ended by 0. Room is made at once for all the variables there will be. */
bool cdcl_add(cdcl *solver, int variables, const int *literals, size_t count);

/* A negative number of conflicts is no limit. */
cdcl_result cdcl_solve(cdcl *solver, const int *assumptions, size_t count, int conflicts);

/* After CDCL_SATISFIABLE: whether the variable is true. After CDCL_UNSATISFIABLE: whether the
 * refutation used that assumption. */
bool cdcl_ask(cdcl *solver, int literal, bool *yes);

#ifdef __cplusplus
}
#endif

#endif
