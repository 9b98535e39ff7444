/* Making a path's inputs: variables, with the seed's values if it has one, or else constants. */
#ifndef PATH_INPUTS_H
#define PATH_INPUTS_H

#include <symexe/expr.h>

#include "path/path.h"

/* A variable for each byte makes a small input quickest to use. Past this size, the models that
 * hold them and the reads that choose among them cost more than making each byte on demand. */
enum { LARGEST_EAGER_INPUT = 4096 };

/* A new input of an integer type. */
term path_symbol(path *p, const char *name, sx_type type);

/* The same, from `least` to `most` as unsigned numbers. It is `least` until something constrains
 * it, and a seed's value is brought into the range. */
term path_symbol_between(path *p, const char *name, sx_type type, uint64_t least, uint64_t most);

/* A new object whose bytes are an input, and whose size is one too unless `least` is `most`. */
tagged path_input_object(path *p, const char *name, uint64_t least, uint64_t most);

/* The same, for a size of up to `most` that earlier inputs decide. Not for DRIVE_SEEDED. */
tagged path_input_object_of_size(path *p, const char *name, term size, uint64_t most);

/* Overwrites memory with a new input. */
void path_make_symbolic(path *p, const char *name, tagged at, uint64_t size);

/* An arbitrary value of whole bytes that is no input, such as an unwritten register's. */
term path_uninitialized(path *p, unsigned bits);

/* A value of whole bytes, and a new object, that stand for whatever code which was not run might
 * have made. They are in no test case, so see path_overapproximate(). */
term path_arbitrary(path *p, unsigned bits);
tagged path_arbitrary_object(path *p, term size);

/* The byte that a test case has wherever the path has not read a large input. It is 0 unless this
 * is constrained. */
term path_filler(path *p);

/* As memory_host.fresh_byte, with the path as `user`. */
term path_fresh_byte(void *user, object_id object, term offset, uint64_t constant);

/* Makes the path follow a copy of `input`: DRIVE_SEEDED or DRIVE_CONCRETE. Returns false, changing
 * nothing, if that input breaks the constraints so far, or when memory runs out. */
bool path_follow(path *p, const sx_input *input, drive how);

/* For a fuzz target: if the path follows data alone, the time and the like are constants. */
void path_fix_world_for_data(path *p);

#endif
