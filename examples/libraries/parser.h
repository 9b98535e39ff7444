/* A prebuilt parser, behind a function that sums up all that it reports about an input. */
#ifndef EXAMPLES_LIBRARIES_PARSER_H
#define EXAMPLES_LIBRARIES_PARSER_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { MOST_INPUT_BYTES = 8 };

typedef struct {
    const char *name;
    const char *library; /* a part of the shared object's file name */
    uint64_t (*digest)(const char *text, size_t size);
} parser;

extern const parser chosen_parser;

static inline uint64_t digest_number(uint64_t digest, uint64_t number)
{
    return (digest ^ number) * UINT64_C(0x100000001b3) + 1;
}

static inline uint64_t digest_bytes(uint64_t digest, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = digest_number(digest, (uint8_t)bytes[i]);
    return digest;
}

/* With no branch on the characters, so that every path is the parser's own. */
static inline uint64_t digest_string(uint64_t digest, const char *text)
{
    char padded[MOST_INPUT_BYTES + 1];
    strncpy(padded, text ? text : "", MOST_INPUT_BYTES);
    return digest_bytes(digest, padded, MOST_INPUT_BYTES);
}

#endif
