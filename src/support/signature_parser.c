#include "support/signature_parser.h"

#include <stdarg.h>

enum { SHOWN_EACH_SIDE = 60 };

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

bool signature_reject(const char *text, size_t position, error_record *error, const char *format,
                      ...)
{
    if (!error)
        return false;
    char cause[MESSAGE_BYTES / 2], shown[2 * SHOWN_EACH_SIDE + 1];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);

    /* One column for each byte, so that the mark lines up. */
    size_t start = position > SHOWN_EACH_SIDE ? position - SHOWN_EACH_SIDE : 0, count = 0;
    for (const char *c = text + start; *c && count < sizeof shown - 1; c++)
        shown[count++] = (char)(is_space(*c) ? ' ' : *c > ' ' && *c <= '~' ? *c : '?');
    shown[count] = '\0';
    error_set(error, SX_ERROR_ARGUMENT, "column %zu of the signature: %s\n  %s\n  %*s",
              position + 1, cause, shown, (int)(position - start + 1), "^");
    return false;
}

char signature_peek(signature_parser *p)
{
    while (p->grammar->allows_spaces && is_space(p->text[p->at]))
        p->at++;
    return p->text[p->at];
}

bool signature_take(signature_parser *p, const char *sign)
{
    bool found = signature_peek(p) && strncmp(p->text + p->at, sign, strlen(sign)) == 0;
    p->at += found ? strlen(sign) : 0;
    return found;
}

bool signature_expect(signature_parser *p, const char *sign)
{
    return signature_take(p, sign) || SIGNATURE_REJECT(p, p->at, "expected \"%s\"", sign);
}

signature_word signature_read_word(signature_parser *p)
{
    signature_peek(p);
    signature_word found = {p->at, 0};
    for (const char *c = p->text + p->at; is_letter(*c) || is_digit(*c) || *c == '_'; c++)
        found.length++;
    p->at += found.length;
    return found;
}

bool signature_read_number(signature_parser *p, uint64_t most, const char *limit, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    signature_word w = signature_read_word(p);
    const char *text = p->text + w.position;
    bool is_hex = w.length > 2 && text[0] == '0' && to_lower(text[1]) == 'x';
    uint64_t base = is_hex ? 16 : 10;
    *number = 0;
    for (size_t i = is_hex ? 2 : 0; i < w.length; i++) {
        const char *found = memchr(digits, to_lower(text[i]), base);
        if (!found)
            return SIGNATURE_REJECT(p, w.position, "\"%.*s\" is no number",
                                    SIGNATURE_SPELLING(p, w));
        uint64_t digit = (uint64_t)(found - digits);
        if (digit > most || *number > (most - digit) / base)
            return SIGNATURE_REJECT(p, w.position, "this number does not fit %s", limit);
        *number = *number * base + digit;
    }
    return w.length || SIGNATURE_REJECT(p, w.position, "expected a number");
}

static bool read_parameters(signature_parser *p)
{
    size_t start = p->at;
    if (!signature_spells(p, signature_read_word(p), "void") || signature_peek(p) != ')')
        p->at = start;
    if (signature_take(p, ")"))
        return true;
    do {
        if (!p->grammar->read_parameter(p, signature_read_word(p)))
            return false;
    } while (signature_take(p, ","));
    return signature_take(p, ")") || SIGNATURE_REJECT(p, p->at, "expected \",\" or \")\"");
}

bool signature_read(signature_parser *p)
{
    if (!p->grammar->read_result(p, signature_read_word(p)) || !signature_expect(p, "(") ||
        !read_parameters(p))
        return false;
    char next = signature_peek(p);
    return !next || (next == ',' && p->grammar->is_list_item) ||
           SIGNATURE_REJECT(p, p->at, "expected the end");
}
