/* The host's floating-point exception flags, for code that has the host compute on a path's behalf.
 */
#ifndef EXPR_HOST_FLOATS_H
#define EXPR_HOST_FLOATS_H

#include <fenv.h>
#include <stdint.h>

/* Those that are raised, as an operation's flags. C has none for a subnormal operand. */
uint8_t host_float_flags(void);

/* Around a call: the second gives the flags that it raised, and puts the earlier ones back. */
fexcept_t host_float_flags_begin(void);
uint8_t host_float_flags_end(fexcept_t earlier);

#endif
