/* The allocator, for the models that return new blocks. */
#ifndef NATIVE_LIBC_ALLOCATOR_H
#define NATIVE_LIBC_ALLOCATOR_H

#include "native/libc/call.h"

/* As malloc(): on the paths where it fails it sets errno, gives a null block and returns false. */
bool allocate_block(machine *m, value size, bool zeroed, value *block);

#endif
