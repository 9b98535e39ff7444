/* The inputs that a path has made, and the test case that a model gives them. */
#ifndef PATH_INPUTS_H
#define PATH_INPUTS_H

#include "path/path.h"

/* A new input of an integer type. */
term path_symbol(path *p, const char *name, sx_type type);

/* The same, from `least` to `most` as unsigned numbers. It is `least` until something constrains
 * it, and a raw seed's value is brought into the range. */
term path_symbol_between(path *p, const char *name, sx_type type, uint64_t least, uint64_t most);

/* A new object whose bytes are an input, and whose size is one too unless `least` is `most`. */
tagged path_input_object(path *p, const char *name, uint64_t least, uint64_t most);

/* Overwrites memory with a new input. */
void path_make_symbolic(path *p, const char *name, tagged at, uint64_t size);

/* An arbitrary value of whole bytes that is no input, such as an unwritten register's. */
term path_uninitialized(path *p, unsigned bits);

/* The test case for a model of the path; NULL when memory runs out. */
sx_input *path_input(path *p, const model *m);

/* For this layer and the drivers. */
term path_fresh_byte(void *user, object_id object, term offset);
void inputs_share(const progress *shared);
void inputs_release(heap *h, progress *owner);
void inputs_mark(const progress *owner, term_pool *pool, uint32_t round);

#endif
