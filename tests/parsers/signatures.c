/* The two kinds of signature: what is taken keeps its limits, and can be spelt out again. */
#include <inttypes.h>
#include <string.h>

#include "harness/equivalence/prototype.h"
#include "native/libc/signature.h"
#include "parsers/targets.h"
#include "support/float_text.h"

static const char *type_name(sx_type type)
{
    return type == SX_VOID ? "void" : type == SX_PTR ? "ptr" : number_type_of(type)->name;
}

static void write_tolerance(writer *w, const tolerance *t)
{
    if (t->by_value)
        write_format(w, ":%" PRIu64 "ulps", t->ulps);
    else if (t->position)
        write_text(w, ":bits");
}

static void require_same_tolerance(const tolerance *a, const tolerance *b)
{
    REQUIRE(a->by_value == b->by_value && a->width == b->width && a->ulps == b->ulps);
}

static void write_float_formal(writer *w, const formal *f)
{
    write_text(w, type_name(f->type));
    write_tolerance(w, &f->tolerance);
    write_format(w, " %s", f->name);
    if (!f->has_range)
        return;
    write_text(w, "=");
    write_float(w, bits_of(f->type), f->least);
    write_text(w, "..");
    write_float(w, bits_of(f->type), f->most);
}

static void write_formal(writer *w, const prototype *p, const formal *f)
{
    static const char *const roles[] = {
        [ROLE_IN] = "in", [ROLE_STRING] = "str", [ROLE_OUT] = "out", [ROLE_INOUT] = "inout"};
    if (is_buffer(f)) {
        write_format(w, "%s[", roles[f->role]);
        if (f->size.length != NO_ARGUMENT)
            write_format(w, "%" PRIu64 "*%s+", f->size.scale, p->formals[f->size.length].name);
        write_format(w, "%" PRIu64 "]", f->size.extra - (f->role == ROLE_STRING));
        if (f->tolerance.position)
            write_format(w, ":f%u", f->tolerance.width);
        write_tolerance(w, &f->tolerance);
        write_format(w, " %s", f->name);
        return;
    }
    if (is_float_type(f->type)) {
        write_float_formal(w, f);
        return;
    }
    write_format(w, "%s %s=", type_name(f->type), f->name);
    write_format(w, has_sign(f->type) ? "%" PRId64 "..%" PRId64 : "%" PRIu64 "..%" PRIu64, f->least,
                 f->most);
}

static void require_same_formal(const formal *a, const formal *b)
{
    REQUIRE(a->role == b->role && a->type == b->type && strcmp(a->name, b->name) == 0);
    REQUIRE(a->least == b->least && a->most == b->most);
    REQUIRE(a->size.length == b->size.length && a->size.extra == b->size.extra);
    require_same_tolerance(&a->tolerance, &b->tolerance);
    if (is_buffer(a))
        REQUIRE(a->most <= LARGEST_BUFFER);
    else
        REQUIRE(extend_number(a->type, a->least) == a->least &&
                extend_number(a->type, a->most) == a->most);
}

void fuzz_signature(const char *data, size_t size)
{
    (void)size;
    prototype first, second;
    error_record error;
    if (!prototype_parse(data, &first, &error)) {
        REQUIRE(error.status == SX_ERROR_ARGUMENT &&
                error.message[strlen(error.message) - 1] == '^');
        return;
    }
    char text[256 * SX_MAX_ARGUMENTS];
    writer w = writer_to_buffer(text, sizeof text);
    write_text(&w, type_name(first.result));
    write_tolerance(&w, &first.tolerance);
    write_text(&w, "(");
    for (size_t i = 0; i < first.count; i++) {
        write_text(&w, i ? ", " : "");
        write_formal(&w, &first, &first.formals[i]);
    }
    write_text(&w, ")");
    REQUIRE(prototype_parse(text, &second, &error));
    REQUIRE(first.result == second.result && first.count == second.count);
    require_same_tolerance(&first.tolerance, &second.tolerance);
    for (size_t i = 0; i < first.count; i++)
        require_same_formal(&first.formals[i], &second.formals[i]);
}

/* The data is the option's list, in which f is looked up. */
void fuzz_allow_calls(const char *data, size_t size)
{
    (void)size;
    signature first, second;
    const char *found = signature_in_list(data, "f");
    if (!found || !signature_parse(found, &first))
        return;
    char text[32 * (MOST_PARAMETERS + 1)];
    writer w = writer_to_buffer(text, sizeof text);
    write_format(&w, "%s(", first.result->name);
    for (size_t i = 0; i < first.count; i++) {
        const parameter *p = &first.parameters[i];
        write_format(&w, "%s%s", i ? "," : "", p->type->name);
        if (p->type->passing == PASS_BUFFER)
            write_format(&w, "(%s%" PRIu64 ")", p->size_is_index ? "@" : "",
                         p->size + p->size_is_index);
        REQUIRE(!p->size_is_index ||
                (p->size < first.count && first.parameters[p->size].type->passing == PASS_INTEGER));
    }
    write_text(&w, ")");
    REQUIRE(signature_parse(text, &second));
    REQUIRE(first.result == second.result && first.count == second.count);
    for (const parameter *a = first.parameters, *b = second.parameters;
         a < first.parameters + first.count; a++, b++)
        REQUIRE(a->type == b->type && a->size == b->size && a->size_is_index == b->size_is_index);
}
