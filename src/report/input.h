/* Building and reading an sx_input. Inputs outlive contexts, so they use malloc() and no heap. */
#ifndef REPORT_INPUT_H
#define REPORT_INPUT_H

#include <symexe/expr.h>
#include <symexe/input.h>

#include "support/error.h"
#include "support/text.h"
#include "support/types.h"

typedef struct {
    const char *name; /* "" for raw bytes, which can only be the last part */
    sx_type type;     /* SX_VOID for plain bytes */
    const uint8_t *bytes;
    size_t size;
} input_part;

/* One allocation that holds copies of the parts; a part whose `bytes` is NULL gets zeros. Names are
 * taken as they are. Returns NULL when memory runs out. */
sx_input *input_new(const input_part *parts, size_t count);

size_t input_part_count(const sx_input *input);
input_part input_part_at(const sx_input *input, size_t index);

/* NULL unless the part is one whole number. */
const number_type *input_part_type(input_part part);

/* As sx_input_value(), and as a decimal number by the sign of the part's type. */
uint64_t input_part_value(input_part part);
void input_part_write_decimal(writer *w, input_part part);

/* For the maker of an input, to fill it in. */
uint8_t *input_part_bytes(sx_input *input, size_t index);

/* A loose input came from a seed, so it need not fit the path that it takes. Copies keep this. */
void input_set_loose(sx_input *input);
bool input_is_loose(const sx_input *input);

/* An open-ended input gives zeros to what asks for more, once all of it has been dealt out. */
void input_set_open_ended(sx_input *input);
bool input_is_open_ended(const sx_input *input);

/* As sx_input_load(). */
sx_input *input_read(const char *file, error_record *error);

#endif
