#include "support/codec.h"

#include <stdlib.h>
#include <string.h>

#include "support/file.h"
#include "support/hash.h"
#include "support/text.h"

enum { FORMAT = 1, CHECKSUM_BYTES = 8 };

#define LARGEST_FILE (SIZE_MAX / 4)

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

uint64_t hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = size, word = 0;
    for (size_t i = 0; i < size; i++) {
        word = word << 8 | ((const uint8_t *)bytes)[i];
        if (i % 8 == 7)
            hash = hash_join(hash, word);
    }
    return hash_join(hash, word);
}

void file_begin(encoder *e, const char *kind)
{
    put_raw(e, kind, strlen(kind));
    put_raw(e, "\n", 1);
    put_number(e, FORMAT);
}

uint64_t file_seal(encoder *e)
{
    uint64_t checksum = hash_bytes(e->bytes.items, e->bytes.count);
    for (unsigned i = 0; i < CHECKSUM_BYTES; i++)
        put_raw(e, &(uint8_t){(uint8_t)(checksum >> 8 * i)}, 1);
    return checksum;
}

static const char *flaw_of(const char *bytes, size_t size, const char *kind, decoder *contents,
                           uint64_t *checksum)
{
    size_t start = strlen(kind) + 1;
    if (size < start || memcmp(bytes, kind, start - 1) != 0 || bytes[start - 1] != '\n')
        return "is not";
    if (size < start + CHECKSUM_BYTES)
        return "is damaged or cut short, though it starts as";
    const uint8_t *end = (const uint8_t *)bytes + size - CHECKSUM_BYTES;
    *contents = (decoder){(const uint8_t *)bytes + start, end, false};
    if (take_number(contents) > FORMAT)
        return "needs a newer libsymexe, though it is";
    *checksum = 0;
    for (unsigned i = 0; i < CHECKSUM_BYTES; i++)
        *checksum |= (uint64_t)end[i] << 8 * i;
    bool whole = *checksum == hash_bytes(bytes, size - CHECKSUM_BYTES);
    return whole ? NULL : "is damaged or cut short, though it starts as";
}

char *file_unseal(const char *name, const char *kind, decoder *contents, uint64_t *checksum,
                  error_record *error)
{
    size_t size;
    char *bytes = file_read(name, LARGEST_FILE, &size, error);
    const char *flaw = bytes ? flaw_of(bytes, size, kind, contents, checksum) : NULL;
    if (!flaw)
        return bytes;
    free(bytes);
    error_set(error, SX_ERROR_FORMAT, "%s %s a %s", excerpt_of(name).text, flaw, kind);
    return NULL;
}
