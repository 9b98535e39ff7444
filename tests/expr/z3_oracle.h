/* What Z3 says of terms, through a translation that shares no code with the library's own. */
#ifndef TESTS_EXPR_Z3_ORACLE_H
#define TESTS_EXPR_Z3_ORACLE_H

#include "expr/model.h"

/* For cmocka's group set-up and tear-down: the state is the oracle. */
typedef struct oracle oracle;
int oracle_start(void **state);
int oracle_stop(void **state);

/* Whether Z3 proves that the terms are equal for all inputs. */
bool oracle_proves_equal(oracle *o, const term_pool *pool, term a, term b);

/* Whether `t` has the value of `constant` under the model. */
bool oracle_confirms_value(oracle *o, const term_pool *pool, term t, const model *m, term constant);

#endif
