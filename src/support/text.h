/* Writing text to a stream or a buffer, and making users' text safe to show. Nothing here depends
 * on the locale. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <stdint.h>
#include <stdio.h>

#include "support/error.h"

typedef struct {
    FILE *stream; /* NULL for a buffer */
    char *buffer; /* always terminated; what does not fit is only counted */
    size_t capacity, length;
    bool failed; /* the stream refused something */
} writer;

writer writer_to_stream(FILE *stream);
writer writer_to_buffer(char *buffer, size_t capacity);

void write_bytes(writer *w, const char *bytes, size_t size);
void write_text(writer *w, const char *text);
void write_format(writer *w, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writes control characters, and bytes that are not UTF-8, as C escapes. */
void write_printable(writer *w, const char *text);

/* Users' text for a message: printable, and cut short if it is long. */
enum { EXCERPT_BYTES = 400 };
typedef struct {
    char text[EXCERPT_BYTES];
} excerpt;
excerpt excerpt_of(const char *text);

typedef struct {
    uint32_t code; /* the byte itself, if not valid */
    unsigned length;
    bool valid;
} character;

/* The first UTF-8 character of a terminated string. */
character character_at(const char *text);

/* Whether it moves the cursor, commands a terminal, or reorders the text around it. */
bool is_control(uint32_t code);

/* Blanks are spaces of any width, tabs and byte-order marks, but not line ends. The first returns
 * what follows them; the second, the length of the text without those at its end. */
const char *skip_blanks(const char *text);
size_t length_without_blanks(const char *text, size_t length);

static inline bool is_digit(int c) { return c >= '0' && c <= '9'; }
static inline int to_lower(int c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }
static inline bool is_letter(int c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

#endif
