#include "support/text.h"

#include <stdarg.h>
#include <string.h>

writer writer_to_stream(FILE *stream) { return (writer){.stream = stream}; }

writer writer_to_buffer(char *buffer, size_t capacity)
{
    if (!buffer || !capacity)
        return (writer){0};
    buffer[0] = '\0';
    return (writer){.buffer = buffer, .capacity = capacity};
}

void write_bytes(writer *w, const char *bytes, size_t size)
{
    if (w->stream) {
        w->failed = w->failed || fwrite(bytes, 1, size, w->stream) != size;
    } else if (w->length < w->capacity) {
        size_t room = w->capacity - w->length - 1;
        size_t kept = size < room ? size : room;
        memcpy(w->buffer + w->length, bytes, kept);
        w->buffer[w->length + kept] = '\0';
    }
    w->length += size;
}

void write_text(writer *w, const char *text) { write_bytes(w, text, strlen(text)); }

void write_format(writer *w, const char *format, ...)
{
    bool has_room = !w->stream && w->length < w->capacity;
    va_list arguments;
    va_start(arguments, format);
    int length = w->stream ? vfprintf(w->stream, format, arguments)
                           : vsnprintf(has_room ? w->buffer + w->length : NULL,
                                       has_room ? w->capacity - w->length : 0, format, arguments);
    va_end(arguments);
    w->failed = w->failed || length < 0;
    w->length += length < 0 ? 0 : (size_t)length;
}

static void write_escape(writer *w, character c)
{
    if (c.code == '\n' || c.code == '\t')
        write_text(w, c.code == '\n' ? "\\n" : "\\t");
    else
        write_format(w, c.length == 1 ? "\\x%02x" : "\\u%04x", (unsigned)c.code);
}

void write_printable(writer *w, const char *text)
{
    const char *unwritten = text;
    while (*text) {
        character c = character_at(text);
        if (!c.valid || is_control(c.code)) {
            write_bytes(w, unwritten, (size_t)(text - unwritten));
            write_escape(w, c);
            unwritten = text + c.length;
        }
        text += c.length;
    }
    write_text(w, unwritten);
}

excerpt excerpt_of(const char *text)
{
    static const char cut_mark[] = "...";
    excerpt result;
    writer w = writer_to_buffer(result.text, sizeof result.text);
    write_printable(&w, text);
    if (w.length >= sizeof result.text) {
        size_t end = sizeof result.text - sizeof cut_mark;
        while (!character_at(result.text + end).valid)
            end--;
        memcpy(result.text + end, cut_mark, sizeof cut_mark);
    }
    return result;
}

/* Indexed by a sequence's length. */
static const struct {
    uint32_t least;
    unsigned char lead_bits;
} sequences[] = {{0, 0}, {0, 0}, {0x80, 0xc0}, {0x800, 0xe0}, {0x10000, 0xf0}};

character character_at(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    character lone_byte = {bytes[0], 1, bytes[0] < 0x80};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return lone_byte;
    unsigned length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] ^ sequences[length].lead_bits;
    for (unsigned i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return lone_byte;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < sequences[length].least || code > 0x10ffff || surrogate)
        return lone_byte;
    return (character){code, length, true};
}

bool is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static bool is_blank(uint32_t code)
{
    return code == ' ' || code == '\t' || code == '\f' || code == '\v' || code == 0xa0 ||
           (code >= 0x2000 && code <= 0x200b) || code == 0x202f || code == 0x3000 || code == 0xfeff;
}

const char *skip_blanks(const char *text)
{
    for (character c = character_at(text); is_blank(c.code); c = character_at(text))
        text += c.length;
    return text;
}

size_t length_without_blanks(const char *text, size_t length)
{
    size_t kept = 0;
    for (size_t at = 0; at < length;) {
        character c = character_at(text + at);
        at += c.length;
        if (!is_blank(c.code))
            kept = at;
    }
    return kept;
}
