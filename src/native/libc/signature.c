#include "native/libc/signature.h"

#include <string.h>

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
    {"inout", &ffi_type_pointer, PASS_BUFFER, TYPE_READ | TYPE_WRITTEN}, /* before its prefix */
    {"in", &ffi_type_pointer, PASS_BUFFER, TYPE_READ},
    {"out", &ffi_type_pointer, PASS_BUFFER, TYPE_WRITTEN},
};

static bool take(const char **text, const char *wanted)
{
    bool found = strncmp(*text, wanted, strlen(wanted)) == 0;
    if (found)
        *text += strlen(wanted);
    return found;
}

static const parameter_type *take_type(const char **text)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (take(text, types[i].name))
            return &types[i];
    return NULL;
}

static bool take_parameter(const char **text, parameter *out)
{
    enum { LONGEST_NUMBER = 9 };
    *out = (parameter){.type = take_type(text)};
    if (!out->type || out->type->passing != PASS_BUFFER)
        return out->type && out->type->passing != PASS_NOTHING;
    if (!take(text, "("))
        return false;
    out->size_is_index = take(text, "@");
    size_t digits = strspn(*text, "0123456789");
    if (digits == 0 || digits > LONGEST_NUMBER)
        return false;
    while (digits-- > 0)
        out->size = out->size * 10 + (*(*text)++ - '0');
    out->size -= out->size_is_index; /* users count from 1 */
    return take(text, ")");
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
    out->count = 0;
    out->result = take_type(&text);
    if (!out->result || out->result->passing == PASS_BUFFER || !take(&text, "("))
        return false;
    if (!take(&text, ")") && !take(&text, "void)")) {
        do {
            if (out->count == MOST_PARAMETERS ||
                !take_parameter(&text, &out->parameters[out->count++]))
                return false;
        } while (take(&text, ","));
        if (!take(&text, ")"))
            return false;
    }
    return (*text == '\0' || *text == ',') && sizes_are_integers(out);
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
    for (; *list; list = next_item(list)) {
        const char *rest = list;
        if (!take(&rest, name))
            continue;
        if (take(&rest, ":"))
            return rest;
        if (*rest == '\0' || *rest == ',')
            return "i64(i64,i64,i64,i64,i64,i64)";
    }
    return NULL;
}
