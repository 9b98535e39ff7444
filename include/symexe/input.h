/* Concrete test cases. */
#ifndef SYMEXE_INPUT_H
#define SYMEXE_INPUT_H

#include <stdint.h>

#include <symexe/expr.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Named byte strings, in the order in which they were made symbolic. A repeated name becomes
 * "name#2". Raw bytes have no names and are dealt out in that order; a buffer of symbolic size
 * takes all that it can. An input that does not fit the body is an error in sx_replay(), and is
 * padded with zeros in sx_flip().
 *
 * An input belongs to no context. The caller frees one that comes as `sx_input *`. Names and bytes
 * live as long as their input. A null input reads as an empty one, and any `size` may be NULL. */
typedef struct sx_input sx_input;

/* All the bytes, end to end. */
const uint8_t *sx_input_bytes(const sx_input *input, size_t *size);

/* The bytes of one name; NULL if there is no such name. */
const uint8_t *sx_input_find(const sx_input *input, const char *name, size_t *size);

/* The bytes of one name as a zero-extended number, in the byte order of its type; without a type,
 * the first eight as little-endian. 0 if there is no such name. */
uint64_t sx_input_value(const sx_input *input, const char *name);

/* The same bytes as a float: of 32 bits if there are four, and else of 64. Since 1.1. */
double sx_input_float(const sx_input *input, const char *name);

/* The name and the bytes at `index`; NULL past the last. Raw bytes have the name "". */
const char *sx_input_at(const sx_input *input, size_t index, const uint8_t **bytes, size_t *size);

/* The type of the number at `index`; SX_VOID for plain bytes, and past the last. */
sx_type sx_input_type(const sx_input *input, size_t index);

/* Returns NULL for NULL, or when memory runs out. */
sx_input *sx_input_copy(const sx_input *input);

/* An input of raw bytes. On failure it records the error and returns NULL. */
sx_input *sx_input_from_bytes(sx_context *cx, const void *bytes, size_t size);

/* Reads KLEE's format if the file's name ends in ".ktest", and else raw bytes. On failure it
 * records the error and returns NULL. */
sx_input *sx_input_load(sx_context *cx, const char *file);

/* Writes the format that the name calls for, as above, and replaces the file only when it is
 * whole. After SX_ERROR_IO, errno holds the cause. */
sx_status sx_input_save(const sx_input *input, const char *file);

/* NULL is ignored. */
void sx_input_free(sx_input *input);

#ifdef __cplusplus
}
#endif

#endif
