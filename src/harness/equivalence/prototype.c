#include "harness/equivalence/prototype.h"

#include <stdarg.h>
#include <string.h>

#include "expr/operation.h"
#include "memory/interval.h"
#include "support/text.h"
#include "support/vector.h"

enum { SHOWN_EACH_SIDE = 60 };

#define NUMBER_TYPES "bool, u8, i8, u16, i16, u32, i32, u64, i64"

typedef struct {
    const char *name;
    sx_type type;
    argument_role role;
    bool is_bool;
} keyword;

static const keyword keywords[] = {
    {"void", SX_VOID, ROLE_NUMBER, false}, {"ptr", SX_PTR, ROLE_NUMBER, false},
    {"bool", SX_U8, ROLE_NUMBER, true},    {"u8", SX_U8, ROLE_NUMBER, false},
    {"i8", SX_I8, ROLE_NUMBER, false},     {"u16", SX_U16, ROLE_NUMBER, false},
    {"i16", SX_I16, ROLE_NUMBER, false},   {"u32", SX_U32, ROLE_NUMBER, false},
    {"i32", SX_I32, ROLE_NUMBER, false},   {"u64", SX_U64, ROLE_NUMBER, false},
    {"i64", SX_I64, ROLE_NUMBER, false},   {"in", SX_PTR, ROLE_IN, false},
    {"out", SX_PTR, ROLE_OUT, false},      {"inout", SX_PTR, ROLE_INOUT, false},
    {"str", SX_PTR, ROLE_STRING, false},
};

typedef struct {
    size_t position, length;
} word;

typedef struct {
    prototype *out;
    error_record *error;
    size_t at;
    word lengths[SX_MAX_ARGUMENTS]; /* the names in sizes, which may be declared later */
} parser;

uint64_t extend_number(sx_type type, uint64_t bits)
{
    bits &= low_mask(bits_of(type));
    return has_sign(type) ? sign_extend(bits, bits_of(type)) : bits;
}

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

bool prototype_reject(const prototype *p, size_t position, error_record *error, const char *format,
                      ...)
{
    char cause[MESSAGE_BYTES / 2], shown[2 * SHOWN_EACH_SIDE + 1];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);

    /* One column for each byte, so that the mark lines up. */
    size_t start = position - lesser(position, SHOWN_EACH_SIDE), count = 0;
    for (const char *c = p->text + start; *c && count < sizeof shown - 1; c++)
        shown[count++] = (char)(is_space(*c) ? ' ' : *c > ' ' && *c <= '~' ? *c : '?');
    shown[count] = '\0';
    error_set(error, SX_ERROR_ARGUMENT, "column %zu of the signature: %s\n  %s\n  %*s",
              position + 1, cause, shown, (int)(position - start + 1), "^");
    return false;
}

#define REJECT(p, position, ...) prototype_reject((p)->out, position, (p)->error, __VA_ARGS__)

/* For "%.*s". */
#define SPELLING(p, w) (int)lesser((w).length, LONGEST_ARGUMENT_NAME), (p)->out->text + (w).position

static char peek(parser *p)
{
    while (is_space(p->out->text[p->at]))
        p->at++;
    return p->out->text[p->at];
}

static bool take(parser *p, const char *sign)
{
    bool found = peek(p) && strncmp(p->out->text + p->at, sign, strlen(sign)) == 0;
    p->at += found ? strlen(sign) : 0;
    return found;
}

static bool expect(parser *p, const char *sign)
{
    return take(p, sign) || REJECT(p, p->at, "expected \"%s\"", sign);
}

static word read_word(parser *p)
{
    peek(p);
    word found = {p->at, 0};
    for (const char *c = p->out->text + p->at; is_letter(*c) || is_digit(*c) || *c == '_'; c++)
        found.length++;
    p->at += found.length;
    return found;
}

static bool spells(const parser *p, word w, const char *name)
{
    return strlen(name) == w.length && memcmp(p->out->text + w.position, name, w.length) == 0;
}

static const keyword *keyword_of(const parser *p, word w)
{
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (spells(p, w, keywords[i].name))
            return &keywords[i];
    return NULL;
}

static bool reject_type(parser *p, word w, const char *use, const char *others)
{
    if (!w.length)
        return REJECT(p, w.position, "expected the type of %s: " NUMBER_TYPES ", %s", use, others);
    return REJECT(p, w.position, "\"%.*s\" is no type for %s; use " NUMBER_TYPES ", %s",
                  SPELLING(p, w), use, others);
}

/* Decimal or hexadecimal, and at most `most`. */
static bool read_magnitude(parser *p, uint64_t most, const char *limit, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    word w = read_word(p);
    const char *text = p->out->text + w.position;
    bool is_hex = w.length > 2 && text[0] == '0' && to_lower(text[1]) == 'x';
    uint64_t base = is_hex ? 16 : 10;
    *number = 0;
    for (size_t i = is_hex ? 2 : 0; i < w.length; i++) {
        const char *found = memchr(digits, to_lower(text[i]), base);
        if (!found)
            return REJECT(p, w.position, "\"%.*s\" is no number", SPELLING(p, w));
        uint64_t digit = (uint64_t)(found - digits);
        if (digit > most || *number > (most - digit) / base)
            return REJECT(p, w.position, "this number does not fit %s", limit);
        *number = *number * base + digit;
    }
    return w.length || REJECT(p, w.position, "expected a number");
}

static bool read_bound(parser *p, const keyword *k, interval whole, uint64_t *bound)
{
    bool negative = take(p, "-");
    if (!read_magnitude(p, negative ? -whole.least : whole.most, k->name, bound))
        return false;
    *bound = negative ? -*bound : *bound;
    return true;
}

static bool read_range(parser *p, const keyword *k, formal *f)
{
    f->most = k->is_bool ? 1 : low_mask(bits_of(k->type) - has_sign(k->type));
    f->least = has_sign(k->type) ? ~f->most : 0;
    interval whole = {f->least, f->most};
    if (!take(p, "="))
        return true;
    peek(p);
    size_t position = p->at;
    if (!read_bound(p, k, whole, &f->least))
        return false;
    f->most = f->least;
    if (take(p, "..") && !read_bound(p, k, whole, &f->most))
        return false;
    return f->least - whole.least <= f->most - whole.least ||
           REJECT(p, position, "this range is empty");
}

static bool read_byte_count(parser *p, uint64_t *count)
{
    return read_magnitude(p, LARGEST_BUFFER, "a buffer, which has at most 4096 bytes", count);
}

/* "[8]", "[n]" or "[2*n+1]". */
static bool read_size(parser *p, formal *f)
{
    f->size = (size_formula){NO_ARGUMENT, 1, 0};
    if (!expect(p, "["))
        return false;
    if (is_digit(peek(p))) {
        if (!read_byte_count(p, &f->size.extra))
            return false;
        if (!take(p, "*"))
            return expect(p, "]");
        f->size = (size_formula){NO_ARGUMENT, f->size.extra, 0};
    }
    word name = p->lengths[p->out->count] = read_word(p);
    if (!name.length)
        return REJECT(p, name.position, "expected a size, such as 8, n or 2*n+1");
    if (f->role == ROLE_STRING)
        return REJECT(p, name.position, "a string takes its greatest length, as in str[8]");
    if (peek(p) == '*')
        return REJECT(p, p->at, "a size has one factor, which comes first, as in 2*n");
    return (!take(p, "+") || read_byte_count(p, &f->size.extra)) && expect(p, "]");
}

static bool read_name(parser *p, formal *f)
{
    word name = read_word(p);
    if (name.length > LONGEST_ARGUMENT_NAME || is_digit(p->out->text[name.position]))
        return REJECT(p, name.position, "a name has at most %d characters, and no digit first",
                      LONGEST_ARGUMENT_NAME);
    if (name.length)
        snprintf(f->name, sizeof f->name, "%.*s", SPELLING(p, name));
    else
        snprintf(f->name, sizeof f->name, "arg%zu", p->out->count + 1);
    for (const formal *earlier = p->out->formals; earlier < f; earlier++)
        if (strcmp(earlier->name, f->name) == 0)
            return REJECT(p, name.length ? name.position : f->position,
                          "two arguments are named \"%s\"", f->name);
    return true;
}

static bool read_formal(parser *p)
{
    word type = read_word(p);
    const keyword *k = keyword_of(p, type);
    if (!k || (k->role == ROLE_NUMBER && !integer_type_of(k->type)))
        return reject_type(p, type, "an argument", "in[N], out[N], inout[N] or str[N]");
    if (p->out->count == SX_MAX_ARGUMENTS)
        return REJECT(p, type.position, "there are more than %d arguments", SX_MAX_ARGUMENTS);
    formal *f = &p->out->formals[p->out->count];
    *f = (formal){.role = k->role, .position = type.position, .type = k->type};
    bool valid =
        is_buffer(f) ? read_size(p, f) && read_name(p, f) : read_name(p, f) && read_range(p, k, f);
    f->size.extra += f->role == ROLE_STRING;
    p->out->count++;
    return valid;
}

static bool read_formals(parser *p)
{
    size_t start = p->at;
    if (!spells(p, read_word(p), "void") || peek(p) != ')')
        p->at = start;
    if (take(p, ")"))
        return true;
    do {
        if (!read_formal(p))
            return false;
    } while (take(p, ","));
    return take(p, ")") || REJECT(p, p->at, "expected \",\" or \")\"");
}

static bool tie_length(parser *p, formal *buffer, word name)
{
    size_t at = 0;
    while (at < p->out->count && !spells(p, name, p->out->formals[at].name))
        at++;
    if (at == p->out->count || is_buffer(&p->out->formals[at]))
        return REJECT(p, name.position, "no integer argument is named \"%.*s\"", SPELLING(p, name));
    const formal *length = &p->out->formals[at];
    if (length->least > length->most || length->most > LARGEST_BUFFER)
        return REJECT(p, length->position,
                      "a length needs a range within 0..%d, as in \"%s %s=0..16\"", LARGEST_BUFFER,
                      integer_type_of(length->type)->name, length->name);
    buffer->size.length = at;
    buffer->most += buffer->size.scale * length->most;
    return true;
}

static bool bound_buffers(parser *p)
{
    for (size_t i = 0; i < p->out->count; i++) {
        formal *f = &p->out->formals[i];
        if (!is_buffer(f))
            continue;
        f->most = f->size.extra;
        if (p->lengths[i].length && !tie_length(p, f, p->lengths[i]))
            return false;
        if (f->most > LARGEST_BUFFER)
            return REJECT(p, f->position, "this buffer may have more than %d bytes",
                          LARGEST_BUFFER);
    }
    return true;
}

bool prototype_parse(const char *text, prototype *out, error_record *error)
{
    *out = (prototype){.text = text};
    parser p = {.out = out, .error = error};
    word type = read_word(&p);
    const keyword *k = keyword_of(&p, type);
    if (!k || k->role != ROLE_NUMBER)
        return reject_type(&p, type, "a result", "ptr or void");
    out->result = k->type;
    return expect(&p, "(") && read_formals(&p) &&
           (!peek(&p) || REJECT(&p, p.at, "expected the end")) && bound_buffers(&p);
}
