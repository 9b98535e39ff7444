#include "native/libc/signature.h"

#include <string.h>

#include "support/signature_parser.h"
#include "support/vector.h"

static const parameter_type types[] = {
    {"void", &ffi_type_void, PASS_NOTHING, 0},
    {"u8", &ffi_type_uint8, PASS_INTEGER, 0},
    {"i8", &ffi_type_sint8, PASS_INTEGER, TYPE_SIGNED},
    {"u16", &ffi_type_uint16, PASS_INTEGER, 0},
    {"i16", &ffi_type_sint16, PASS_INTEGER, TYPE_SIGNED},
    {"u32", &ffi_type_uint32, PASS_INTEGER, 0},
    {"i32", &ffi_type_sint32, PASS_INTEGER, TYPE_SIGNED},
    {"u64", &ffi_type_uint64, PASS_INTEGER, 0},
    {"i64", &ffi_type_sint64, PASS_INTEGER, TYPE_SIGNED},
    {"f32", &ffi_type_float, PASS_FLOAT, 0},
    {"f64", &ffi_type_double, PASS_FLOAT, 0},
    {"str", &ffi_type_pointer, PASS_STRING, TYPE_READ},
    {"newstr", &ffi_type_pointer, PASS_STRING, TYPE_READ | TYPE_OWNED},
    {"inout", &ffi_type_pointer, PASS_BUFFER, TYPE_READ | TYPE_WRITTEN},
    {"in", &ffi_type_pointer, PASS_BUFFER, TYPE_READ},
    {"out", &ffi_type_pointer, PASS_BUFFER, TYPE_WRITTEN},
};

static const parameter_type *type_named(const signature_parser *p, signature_word name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (signature_spells(p, name, types[i].name))
            return &types[i];
    return NULL;
}

static bool read_result(signature_parser *p, signature_word type)
{
    signature *s = p->out;
    s->result = type_named(p, type);
    return s->result && s->result->passing != PASS_BUFFER;
}

/* "(16)" or "(@2)", in decimal. */
static bool read_size(signature_parser *p, parameter *out)
{
    enum { LONGEST_NUMBER = 9 };
    if (!signature_take(p, "("))
        return false;
    out->size_is_index = signature_take(p, "@");
    size_t digits = strspn(p->text + p->at, "0123456789");
    if (digits > LONGEST_NUMBER || p->text[p->at + digits] != ')' ||
        !signature_read_number(p, UINT64_MAX, "a size", &out->size))
        return false;
    out->size -= out->size_is_index; /* users count from 1 */
    return signature_take(p, ")");
}

static bool read_parameter(signature_parser *p, signature_word type)
{
    signature *s = p->out;
    if (s->count == MOST_PARAMETERS)
        return false;
    parameter *out = &s->parameters[s->count++];
    *out = (parameter){.type = type_named(p, type)};
    return out->type && out->type->passing != PASS_NOTHING &&
           (out->type->passing != PASS_BUFFER || read_size(p, out));
}

static bool sizes_are_integers(const signature *s)
{
    for (const parameter *p = s->parameters; p < s->parameters + s->count; p++)
        if (p->size_is_index &&
            (p->size >= s->count || s->parameters[p->size].type->passing != PASS_INTEGER))
            return false;
    return true;
}

bool signature_parse(const char *text, signature *out)
{
    static const signature_grammar grammar = {
        .read_result = read_result, .read_parameter = read_parameter, .is_list_item = true};
    out->count = 0;
    signature_parser p = {.grammar = &grammar, .text = text, .out = out};
    return signature_read(&p) && sizes_are_integers(out);
}

static const char *next_item(const char *item)
{
    for (int depth = 0; *item; item++) {
        depth += (*item == '(') - (*item == ')');
        if (*item == ',' && depth <= 0)
            return item + 1;
    }
    return item;
}

const char *signature_in_list(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (; *list; list = next_item(list)) {
        if (strncmp(list, name, length) != 0)
            continue;
        const char *rest = list + length;
        if (*rest == ':')
            return rest + 1;
        if (*rest == '\0' || *rest == ',')
            return "i64(i64,i64,i64,i64,i64,i64)";
    }
    return NULL;
}
