#include "harness/equivalence/prototype.h"

#include <string.h>

#include "expr/float_operation.h"
#include "memory/interval.h"
#include "support/float_text.h"
#include "support/vector.h"
#include TARGET_NUMBERS

#define NUMBER_TYPES "bool, u8, i8, u16, i16, u32, i32, u64, i64, f32, f64"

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
    {"str", SX_PTR, ROLE_STRING, false},   {"f32", SX_F32, ROLE_NUMBER, false},
    {"f64", SX_F64, ROLE_NUMBER, false},
};

/* What the parser fills. */
typedef struct {
    prototype *prototype;
    signature_word lengths[SX_MAX_ARGUMENTS]; /* the names in sizes, which may be declared later */
} draft;

static draft *draft_of(const signature_parser *p) { return p->out; }
static prototype *prototype_of(const signature_parser *p) { return draft_of(p)->prototype; }

uint64_t extend_number(sx_type type, uint64_t bits)
{
    bits &= low_mask(bits_of(type));
    return has_sign(type) ? sign_extend(bits, bits_of(type)) : bits;
}

static const keyword *keyword_of(const signature_parser *p, signature_word w)
{
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (signature_spells(p, w, keywords[i].name))
            return &keywords[i];
    return NULL;
}

static bool reject_type(signature_parser *p, signature_word w, const char *use, const char *others)
{
    if (!w.length)
        return SIGNATURE_REJECT(p, w.position, "expected the type of %s: " NUMBER_TYPES ", %s", use,
                                others);
    return SIGNATURE_REJECT(p, w.position, "\"%.*s\" is no type for %s; use " NUMBER_TYPES ", %s",
                            SIGNATURE_SPELLING(p, w), use, others);
}

static bool read_bound(signature_parser *p, const keyword *k, interval whole, uint64_t *bound)
{
    bool negative = signature_take(p, "-");
    if (!signature_read_number(p, negative ? -whole.least : whole.most, k->name, bound))
        return false;
    *bound = negative ? -*bound : *bound;
    return true;
}

static bool read_range(signature_parser *p, const keyword *k, formal *f)
{
    f->most = k->is_bool ? 1 : low_mask(bits_of(k->type) - has_sign(k->type));
    f->least = has_sign(k->type) ? ~f->most : 0;
    interval whole = {f->least, f->most};
    if (!signature_take(p, "="))
        return true;
    signature_peek(p);
    size_t position = p->at;
    if (!read_bound(p, k, whole, &f->least))
        return false;
    f->most = f->least;
    if (signature_take(p, "..") && !read_bound(p, k, whole, &f->most))
        return false;
    return f->least - whole.least <= f->most - whole.least ||
           SIGNATURE_REJECT(p, position, "this range is empty");
}

static bool read_float(signature_parser *p, unsigned width, uint64_t *bits)
{
    char text[64];
    signature_peek(p);
    const char *start = p->text + p->at, *dots = strstr(start, "..");
    size_t length = strcspn(start, ",) \t\n");
    length = dots ? lesser(length, (uint64_t)(dots - start)) : length;
    snprintf(text, sizeof text, "%.*s", (int)lesser(length, sizeof text), start);
    if (length >= sizeof text || !parse_float(text, width, bits) || float_is_nan(width, *bits))
        return SIGNATURE_REJECT(p, p->at, "expected a number, such as -1.5, 1e9 or inf");
    p->at += length;
    return true;
}

static bool read_float_range(signature_parser *p, formal *f)
{
    unsigned width = bits_of(f->type);
    f->has_range = signature_take(p, "=");
    if (!f->has_range)
        return true;
    signature_peek(p);
    size_t position = p->at;
    if (!read_float(p, width, &f->least))
        return false;
    f->most = f->least;
    if (signature_take(p, "..") && !read_float(p, width, &f->most))
        return false;
    return float_rank(width, f->least) <= float_rank(width, f->most) ||
           SIGNATURE_REJECT(p, position, "this range is empty");
}

/* ":bits", ":values" or ":4ulps", after a float's type. */
static bool read_tolerance(signature_parser *p, sx_type type, tolerance *t)
{
    if (!is_float_type(type) || !signature_take(p, ":"))
        return true;
    signature_word w = signature_read_word(p), unit = w;
    *t = (tolerance){.by_value = !signature_spells(p, w, "bits"),
                     .width = bits_of(type),
                     .position = w.position};
    for (; unit.length && is_digit(p->text[unit.position]) && t->ulps <= UINT32_MAX; unit.length--)
        t->ulps = 10 * t->ulps + (uint64_t)(p->text[unit.position++] - '0');
    bool is_distance = unit.length < w.length &&
                       (signature_spells(p, unit, "ulps") || signature_spells(p, unit, "ulp"));
    return is_distance || !t->by_value || signature_spells(p, w, "values") ||
           SIGNATURE_REJECT(p, w.position, "expected bits, values, or a distance such as 4ulps");
}

/* ":f32:values", after the size of a buffer of floats. */
static bool read_elements(signature_parser *p, formal *f)
{
    if (!signature_take(p, ":"))
        return true;
    signature_word w = signature_read_word(p);
    const keyword *k = keyword_of(p, w);
    if (!k || !is_float_type(k->type) || signature_peek(p) != ':')
        return SIGNATURE_REJECT(p, w.position, "expected how floats agree, as in f32:values");
    return read_tolerance(p, k->type, &f->tolerance);
}

static bool has_room_for_float(const prototype *s)
{
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++)
        count += is_float_type(s->formals[i].type);
    return count < ABI_FLOAT_ARGUMENTS;
}

static bool read_byte_count(signature_parser *p, uint64_t *count)
{
    return signature_read_number(p, LARGEST_BUFFER, "a buffer, which has at most 4096 bytes",
                                 count);
}

/* "[8]", "[n]" or "[2*n+1]". */
static bool read_size(signature_parser *p, formal *f)
{
    f->size = (size_formula){NO_ARGUMENT, 1, 0};
    if (!signature_expect(p, "["))
        return false;
    if (is_digit(signature_peek(p))) {
        if (!read_byte_count(p, &f->size.extra))
            return false;
        if (!signature_take(p, "*"))
            return signature_expect(p, "]");
        f->size = (size_formula){NO_ARGUMENT, f->size.extra, 0};
    }
    signature_word name = draft_of(p)->lengths[prototype_of(p)->count] = signature_read_word(p);
    if (!name.length)
        return SIGNATURE_REJECT(p, name.position, "expected a size, such as 8, n or 2*n+1");
    if (f->role == ROLE_STRING)
        return SIGNATURE_REJECT(p, name.position,
                                "a string takes its greatest length, as in str[8]");
    if (signature_peek(p) == '*')
        return SIGNATURE_REJECT(p, p->at, "a size has one factor, which comes first, as in 2*n");
    return (!signature_take(p, "+") || read_byte_count(p, &f->size.extra)) &&
           signature_expect(p, "]");
}

static bool read_name(signature_parser *p, formal *f)
{
    signature_word name = signature_read_word(p);
    if (name.length > LONGEST_ARGUMENT_NAME || is_digit(p->text[name.position]))
        return SIGNATURE_REJECT(p, name.position,
                                "a name has at most %d characters, and no digit first",
                                LONGEST_ARGUMENT_NAME);
    if (name.length)
        snprintf(f->name, sizeof f->name, "%.*s", SIGNATURE_SPELLING(p, name));
    else
        snprintf(f->name, sizeof f->name, "arg%zu", prototype_of(p)->count + 1);
    for (const formal *earlier = prototype_of(p)->formals; earlier < f; earlier++)
        if (strcmp(earlier->name, f->name) == 0)
            return SIGNATURE_REJECT(p, name.length ? name.position : f->position,
                                    "two arguments are named \"%s\"", f->name);
    return true;
}

static bool read_formal(signature_parser *p, signature_word type)
{
    const keyword *k = keyword_of(p, type);
    if (!k || (k->role == ROLE_NUMBER && !number_type_of(k->type)))
        return reject_type(p, type, "an argument", "in[N], out[N], inout[N] or str[N]");
    if (prototype_of(p)->count == SX_MAX_ARGUMENTS)
        return SIGNATURE_REJECT(p, type.position, "there are more than %d arguments",
                                SX_MAX_ARGUMENTS);
    if (is_float_type(k->type) && !has_room_for_float(prototype_of(p)))
        return SIGNATURE_REJECT(p, type.position, "there are more than %d floats",
                                ABI_FLOAT_ARGUMENTS);
    formal *f = &prototype_of(p)->formals[prototype_of(p)->count];
    *f = (formal){.role = k->role, .position = type.position, .type = k->type};
    bool valid = is_buffer(f)
                     ? read_size(p, f) && read_elements(p, f) && read_name(p, f)
                     : read_tolerance(p, f->type, &f->tolerance) && read_name(p, f) &&
                           (is_float_type(f->type) ? read_float_range(p, f) : read_range(p, k, f));
    f->size.extra += f->role == ROLE_STRING;
    prototype_of(p)->count++;
    return valid;
}

static bool tie_length(signature_parser *p, formal *buffer, signature_word name)
{
    size_t at = 0;
    while (at < prototype_of(p)->count &&
           !signature_spells(p, name, prototype_of(p)->formals[at].name))
        at++;
    if (at == prototype_of(p)->count || !integer_type_of(prototype_of(p)->formals[at].type))
        return SIGNATURE_REJECT(p, name.position, "no integer argument is named \"%.*s\"",
                                SIGNATURE_SPELLING(p, name));
    const formal *length = &prototype_of(p)->formals[at];
    if (length->least > length->most || length->most > LARGEST_BUFFER)
        return SIGNATURE_REJECT(p, length->position,
                                "a length needs a range within 0..%d, as in \"%s %s=0..16\"",
                                LARGEST_BUFFER, integer_type_of(length->type)->name, length->name);
    buffer->size.length = at;
    buffer->most += buffer->size.scale * length->most;
    return true;
}

static bool bound_buffers(signature_parser *p)
{
    for (size_t i = 0; i < prototype_of(p)->count; i++) {
        formal *f = &prototype_of(p)->formals[i];
        if (!is_buffer(f))
            continue;
        f->most = f->size.extra;
        if (draft_of(p)->lengths[i].length && !tie_length(p, f, draft_of(p)->lengths[i]))
            return false;
        if (f->most > LARGEST_BUFFER)
            return SIGNATURE_REJECT(p, f->position, "this buffer may have more than %d bytes",
                                    LARGEST_BUFFER);
    }
    return true;
}

static bool read_result(signature_parser *p, signature_word type)
{
    const keyword *k = keyword_of(p, type);
    if (!k || k->role != ROLE_NUMBER)
        return reject_type(p, type, "a result", "ptr or void");
    prototype_of(p)->result = k->type;
    return read_tolerance(p, k->type, &prototype_of(p)->tolerance);
}

bool prototype_parse(const char *text, prototype *out, error_record *error)
{
    static const signature_grammar grammar = {
        .read_result = read_result, .read_parameter = read_formal, .allows_spaces = true};
    *out = (prototype){.text = text};
    signature_parser p = {
        .grammar = &grammar, .text = text, .error = error, .out = &(draft){.prototype = out}};
    return signature_read(&p) && bound_buffers(&p);
}
