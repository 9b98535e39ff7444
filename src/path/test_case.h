/* Turns a model into the test case that gives a path's inputs those values. */
#ifndef PATH_TEST_CASE_H
#define PATH_TEST_CASE_H

#include "path/path.h"

/* `m` meets the path's constraints and `condition`, and so does the test case. What the path has
 * not yet taken of its seed is kept at the end. Returns NULL when memory runs out or, with a gap,
 * if the test case would be too large. */
sx_input *path_test_case(path *p, model *m, term condition);

#endif
