#include "support/codec.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/digest.h"
#include "support/file.h"
#include "support/text.h"

enum { FORMAT = 2, CHECKSUM_BYTES = 8 };

void put_raw(encoder *e, const void *bytes, size_t size)
{
    if (size && vector_reserve(e->heap, &e->bytes, e->bytes.count + size)) {
        memcpy(e->bytes.items + e->bytes.count, bytes, size);
        e->bytes.count += size;
    }
}

void put_number(encoder *e, uint64_t number)
{
    uint8_t bytes[10];
    size_t count = 0;
    do {
        bytes[count++] = (uint8_t)((number & 0x7f) | (number > 0x7f ? 0x80 : 0));
    } while (number >>= 7);
    put_raw(e, bytes, count);
}

void put_bytes(encoder *e, const void *bytes, size_t size)
{
    put_number(e, size);
    put_raw(e, bytes, size);
}

void put_text(encoder *e, const char *text) { put_bytes(e, text, text ? strlen(text) + 1 : 0); }

void encoder_free(encoder *e) { vector_free(e->heap, &e->bytes); }

uint64_t take_number(decoder *d)
{
    uint64_t number = 0;
    for (unsigned shift = 0; !d->failed && shift < 64 && d->at < d->end; shift += 7) {
        if (shift == 63 && *d->at > 1)
            break;
        number |= (uint64_t)(*d->at & 0x7f) << shift;
        if (!(*d->at++ & 0x80))
            return number;
    }
    d->failed = true;
    return 0;
}

uint64_t take_below(decoder *d, uint64_t limit)
{
    uint64_t number = take_number(d);
    d->failed |= number >= limit;
    return d->failed ? 0 : number;
}

size_t take_count(decoder *d)
{
    uint64_t count = take_number(d);
    d->failed |= count > decoder_left(d);
    return d->failed ? 0 : (size_t)count;
}

decoder take_bytes(decoder *d)
{
    size_t size = take_count(d);
    d->at += size;
    return (decoder){d->at - size, d->at, d->failed};
}

const char *take_optional_text(decoder *d)
{
    decoder text = take_bytes(d);
    d->failed |= text.at < text.end && text.end[-1] != '\0';
    return d->failed || text.at == text.end ? NULL : (const char *)text.at;
}

const char *take_text(decoder *d)
{
    const char *text = take_optional_text(d);
    d->failed |= !text;
    return text ? text : "";
}

void file_begin(encoder *e, const char *kind)
{
    put_raw(e, kind, strlen(kind));
    put_raw(e, "\n", 1);
    put_number(e, FORMAT);
}

uint64_t file_seal(encoder *e)
{
    uint64_t checksum = digest_of(e->bytes.items, e->bytes.count);
    for (unsigned i = 0; i < CHECKSUM_BYTES; i++)
        put_raw(e, &(uint8_t){(uint8_t)(checksum >> 8 * i)}, 1);
    return checksum;
}

static uint64_t stored_checksum(const uint8_t *bytes)
{
    uint64_t checksum = 0;
    for (unsigned i = 0; i < CHECKSUM_BYTES; i++)
        checksum |= (uint64_t)bytes[i] << 8 * i;
    return checksum;
}

/* The format number is judged first, since a later format may have another checksum. */
static sx_status unseal(const char *name, const char *kind, decoder *d, file_label *label,
                        error_record *error)
{
    const uint8_t *start = d->at;
    size_t length = strlen(kind);
    if (decoder_left(d) <= length || memcmp(start, kind, length) != 0 || start[length] != '\n')
        return error_set(error, SX_ERROR_FORMAT, "%s is not a %s", excerpt_of(name).text, kind);
    d->at += length + 1;
    uint64_t format = label->format = take_number(d);
    if (format > FORMAT)
        return error_set(error, SX_ERROR_FORMAT,
                         "%s has format %" PRIu64 ", which needs a newer libsymexe; this one reads "
                         "format %d",
                         excerpt_of(name).text, format, FORMAT);
    if (format > 0 && decoder_left(d) >= CHECKSUM_BYTES) {
        d->end -= CHECKSUM_BYTES;
        label->checksum = stored_checksum(d->end);
        if (label->checksum == digest_of(start, (size_t)(d->end - start)))
            return SX_OK;
    }
    return error_set(error, SX_ERROR_FORMAT, "%s is damaged or cut short, though it starts as a %s",
                     excerpt_of(name).text, kind);
}

char *file_unseal(const char *name, const char *kind, decoder *contents, file_label *label,
                  error_record *error)
{
    size_t size;
    char *bytes = file_read(name, LARGEST_STORED_FILE, &size, error);
    if (!bytes)
        return NULL;
    *contents = (decoder){(const uint8_t *)bytes, (const uint8_t *)bytes + size, false};
    if (unseal(name, kind, contents, label, error) == SX_OK)
        return bytes;
    free(bytes);
    return NULL;
}
