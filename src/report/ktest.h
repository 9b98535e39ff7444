/* KLEE's format for test cases, as docs/formats.md describes it. */
#ifndef REPORT_KTEST_H
#define REPORT_KTEST_H

#include "report/input.h"
#include "support/vector.h"

typedef VECTOR(char) byte_vector;

/* Replaces the vector's contents. On failure errno is ENOMEM, or EFBIG for a part that the format
 * cannot hold. */
bool ktest_encode(heap *h, const sx_input *input, byte_vector *encoded);

/* `file` is only for messages. */
sx_input *ktest_decode(const char *bytes, size_t size, const char *file, error_record *error);

#endif
