/* The sizes of two types without their padding, which is the sum of their fields' sizes. */
#ifndef TESTS_NATIVE_EXECUTOR_PACKED_SIZES_H
#define TESTS_NATIVE_EXECUTOR_PACKED_SIZES_H

#include <stddef.h>

extern const size_t packed_size_of_state, packed_size_of_frame;

#endif
