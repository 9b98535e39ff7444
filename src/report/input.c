#include "report/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/float_text.h"
#include "support/zeros.h"

/* Offsets instead of pointers make a copy one memcpy(). */
typedef struct {
    size_t name_at, bytes_at, size;
    sx_type type;
} stored_part;

/* The parts are followed by all their bytes, end to end, and then by their names. */
struct sx_input {
    size_t allocated, byte_count, part_count;
    bool loose, open_ended;
    stored_part parts[];
};

static bool add_size(size_t *total, size_t size)
{
    if (size > PTRDIFF_MAX - *total)
        return false;
    *total += size;
    return true;
}

static size_t first_byte_at(size_t count) { return sizeof(sx_input) + count * sizeof(stored_part); }

static void copy_onto_zeros(void *to, const void *from, size_t size)
{
    enum { HOST_PAGE = 4096 };
    for (size_t at = 0, count; (count = next_nonzero_page(from, size, HOST_PAGE, &at)); at += count)
        memcpy((char *)to + at, (const char *)from + at, count);
}

sx_input *input_new(const input_part *parts, size_t count)
{
    size_t allocated = first_byte_at(count), byte_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!add_size(&allocated, parts[i].size) ||
            !add_size(&allocated, strlen(parts[i].name) + 1))
            return NULL;
        byte_count += parts[i].size;
    }
    sx_input *input = calloc(1, allocated);
    if (!input)
        return NULL;
    input->allocated = allocated;
    input->byte_count = byte_count;
    input->part_count = count;
    size_t bytes_at = first_byte_at(count), name_at = bytes_at + byte_count;
    for (size_t i = 0; i < count; i++) {
        size_t name_size = strlen(parts[i].name) + 1;
        input->parts[i] = (stored_part){name_at, bytes_at, parts[i].size, parts[i].type};
        memcpy((char *)input + name_at, parts[i].name, name_size);
        if (parts[i].bytes)
            copy_onto_zeros((char *)input + bytes_at, parts[i].bytes, parts[i].size);
        name_at += name_size;
        bytes_at += parts[i].size;
    }
    return input;
}

sx_input *sx_input_copy(const sx_input *input)
{
    sx_input *copy = input ? calloc(1, input->allocated) : NULL;
    if (copy)
        copy_onto_zeros(copy, input, input->allocated);
    return copy;
}

void sx_input_free(sx_input *input) { free(input); }

size_t input_part_count(const sx_input *input) { return input ? input->part_count : 0; }

input_part input_part_at(const sx_input *input, size_t index)
{
    if (index >= input_part_count(input))
        return (input_part){.type = SX_VOID};
    const stored_part *part = &input->parts[index];
    return (input_part){(const char *)input + part->name_at, part->type,
                        (const uint8_t *)input + part->bytes_at, part->size};
}

uint8_t *input_part_bytes(sx_input *input, size_t index)
{
    return (uint8_t *)input + input->parts[index].bytes_at;
}

void input_set_loose(sx_input *input) { input->loose = true; }
bool input_is_loose(const sx_input *input) { return input && input->loose; }
void input_set_open_ended(sx_input *input) { input->open_ended = true; }
bool input_is_open_ended(const sx_input *input) { return input->open_ended; }

const number_type *input_part_type(input_part part)
{
    const number_type *type = number_type_of(part.type);
    return type && type->bytes == part.size ? type : NULL;
}

uint64_t input_part_value(input_part part)
{
    const number_type *type = input_part_type(part);
    size_t size = part.size < sizeof(uint64_t) ? part.size : sizeof(uint64_t);
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | part.bytes[type && type->big_endian ? i : size - 1 - i];
    return value;
}

void input_part_write_decimal(writer *w, input_part part)
{
    const number_type *type = input_part_type(part);
    uint64_t value = input_part_value(part);
    uint64_t sign = type && type->is_signed ? UINT64_C(1) << (type->bytes * 8 - 1) : 0;
    if (type && type->is_float)
        write_float(w, 8 * type->bytes, value);
    else if (value & sign)
        write_format(w, "-%" PRIu64, 2 * sign - value);
    else
        write_format(w, "%" PRIu64, value);
}

const uint8_t *sx_input_bytes(const sx_input *input, size_t *size)
{
    if (size)
        *size = input ? input->byte_count : 0;
    return input ? (const uint8_t *)input + first_byte_at(input->part_count) : (const uint8_t *)"";
}

static input_part part_named(const sx_input *input, const char *name)
{
    for (size_t i = 0;; i++) {
        input_part part = input_part_at(name ? input : NULL, i);
        if (!name || !part.name || strcmp(part.name, name) == 0)
            return part;
    }
}

const uint8_t *sx_input_find(const sx_input *input, const char *name, size_t *size)
{
    input_part part = part_named(input, name);
    if (size)
        *size = part.size;
    return part.bytes;
}

uint64_t sx_input_value(const sx_input *input, const char *name)
{
    return input_part_value(part_named(input, name));
}

double sx_input_float(const sx_input *input, const char *name)
{
    input_part part = part_named(input, name);
    return float_as_double(part.size == sizeof(float) ? 32 : 64, input_part_value(part));
}

const char *sx_input_at(const sx_input *input, size_t index, const uint8_t **bytes, size_t *size)
{
    input_part part = input_part_at(input, index);
    if (bytes)
        *bytes = part.bytes;
    if (size)
        *size = part.size;
    return part.name;
}

sx_type sx_input_type(const sx_input *input, size_t index)
{
    return input_part_at(input, index).type;
}
