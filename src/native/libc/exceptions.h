/* What the models know of C++ exceptions: how to word one that ends the program, and how to have
 * the run-time library throw. The unwinding itself is in unwinder.c. */
#ifndef NATIVE_LIBC_EXCEPTIONS_H
#define NATIVE_LIBC_EXCEPTIONS_H

#include "native/machine.h"

/* The fault `abort`, with the type and what() of a `struct _Unwind_Exception` of any language. */
_Noreturn void fail_for_uncaught(machine *m, value exception);

/* For an operator new that has no memory. It calls the new-handler and returns, for another try;
 * if there is none, it throws std::bad_alloc. */
void handle_failed_new(machine *m);

#endif
