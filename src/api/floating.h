/* What check.c needs of floating.c. */
#ifndef API_FLOATING_H
#define API_FLOATING_H

#include "api/call.h"

/* An argument that must be a float of `width` bits, or of any format for ANY_WIDTH. */
term call_float(call *c, sx_expr x, unsigned width, const char *role);

/* C's conversion, where one of the types is a float's. `*misfits` becomes the condition that an
 * integer type cannot hold the result. */
term cast_with_float(term_pool *pool, term x, const number_type *from, const number_type *to,
                     term *misfits);

#endif
