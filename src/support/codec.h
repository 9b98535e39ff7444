/* The binary form of shards, ledgers and messages between workers: numbers in LEB128, and byte
 * strings with their length in front. Neither side reports a failure until it is asked. */
#ifndef SUPPORT_CODEC_H
#define SUPPORT_CODEC_H

#include <stdint.h>

#include "support/error.h"
#include "support/vector.h"

/* A failure shows as `heap->exhausted`. */
typedef struct {
    heap *heap;
    VECTOR(uint8_t) bytes;
} encoder;

void put_raw(encoder *e, const void *bytes, size_t size);
void put_number(encoder *e, uint64_t number);
void put_bytes(encoder *e, const void *bytes, size_t size);
void put_text(encoder *e, const char *text); /* may be NULL */
void encoder_free(encoder *e);

/* Once it has failed it gives zeros, empty strings and NULL. What it gives points into its bytes.
 */
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} decoder;

uint64_t take_number(decoder *d);
uint64_t take_below(decoder *d, uint64_t limit);
size_t take_count(decoder *d); /* of items that take a byte or more each */
decoder take_bytes(decoder *d);
const char *take_optional_text(decoder *d);
const char *take_text(decoder *d);

static inline size_t decoder_left(const decoder *d) { return (size_t)(d->end - d->at); }

/* A file is its kind's name, a format number, the contents, and a checksum. */
void file_begin(encoder *e, const char *kind);
uint64_t file_seal(encoder *e); /* returns the checksum */

typedef struct {
    uint64_t format, checksum;
} file_label;

/* Returns the bytes, for free(), with `contents` and `label` set; or NULL. */
char *file_unseal(const char *name, const char *kind, decoder *contents, file_label *label,
                  error_record *error);

#endif
