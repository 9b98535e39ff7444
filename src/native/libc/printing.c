/* The printf family: seven destinations, each plain or fortified, and variadic or with a va_list.
 */
#include "native/libc/allocator.h"
#include "native/libc/format.h"
#include "native/libc/scan.h"
#include "native/libc/streams.h"
#include "native/libc/tables.h"

typedef struct {
    bool fortified, listed;
} form;

static output format_from(machine *m, form f, unsigned format_index)
{
    varargs arguments = f.listed ? varargs_of_list(m, machine_argument(m, format_index + 1))
                                 : varargs_after(m, format_index + 1);
    return format_output(m, machine_argument(m, format_index), arguments);
}

/* The text in an object of its own, for a destination that takes bytes. */
static value staged(const output *out)
{
    machine *m = out->machine;
    value text = machine_add_object(m, "that holds printed text", plus(m, out->size, 1));
    output_store(out, text, NO_LIMIT);
    return text;
}

static void return_size_unless(const output *out, value failed)
{
    if (machine_branch(out->machine, failed))
        machine_set_result(out->machine, constant(UINT32_MAX));
    else
        return_output_size(out);
}

/* A fortified form has a flag before its format, and a buffer's size as well. */
static void print_to_stream(machine *m, form f, value stream, unsigned format_index)
{
    bool is_dropped = drops_output(m, stream);
    output out = format_from(m, f, format_index + f.fortified);
    return_size_unless(&out, is_dropped ? constant(false)
                                        : write_to_stream(m, stream, staged(&out), out.size));
}

static void model_printf(machine *m, form f) { print_to_stream(m, f, standard_output(m), 0); }
static void model_fprintf(machine *m, form f) { print_to_stream(m, f, machine_argument(m, 0), 1); }

static void model_dprintf(machine *m, form f)
{
    value descriptor = int_argument(m, 0);
    bool is_dropped = drops_output_to(m, descriptor);
    output out = format_from(m, f, 1 + f.fortified);
    return_size_unless(&out, is_dropped
                                 ? constant(false)
                                 : write_to_descriptor(m, descriptor, staged(&out), out.size));
}

/* glibc's own would spell out the time, which is an input, at a great cost in paths. */
static void model_syslog(machine *m, form f)
{
    format_from(m, f, 1 + f.fortified);
    path_note_assumption(m->path, "what goes to syslog is dropped");
}

static void model_sprintf(machine *m, form f)
{
    output out = format_from(m, f, f.fortified ? 3 : 1);
    if (f.fortified)
        check_fortified(m, plus(m, out.size, 1), machine_argument(m, 2));
    output_store(&out, machine_argument(m, 0), NO_LIMIT);
    return_output_size(&out);
}

static void model_snprintf(machine *m, form f)
{
    if (f.fortified)
        check_fortified(m, machine_argument(m, 1), machine_argument(m, 3));
    output out = format_from(m, f, f.fortified ? 4 : 2);
    output_store(&out, machine_argument(m, 0), machine_argument(m, 1));
    return_output_size(&out);
}

static void model_asprintf(machine *m, form f)
{
    output out = format_from(m, f, f.fortified ? 2 : 1);
    value block;
    if (!allocate_block(m, plus(m, out.size, 1), false, &block)) {
        machine_set_result(m, constant(UINT32_MAX));
        return;
    }
    output_store(&out, block, NO_LIMIT);
    machine_store(m, machine_argument(m, 0), sizeof(char *), block);
    return_output_size(&out);
}

#define DEFINE_FORMS(name)                                                                         \
    static void plain_##name(machine *m) { model_##name(m, (form){false, false}); }                \
    static void listed_##name(machine *m) { model_##name(m, (form){false, true}); }                \
    static void fortified_##name(machine *m) { model_##name(m, (form){true, false}); }             \
    static void fortified_listed_##name(machine *m) { model_##name(m, (form){true, true}); }

#define FORMS(name)                                                                                \
    MODEL(#name, plain_##name), MODEL("v" #name, listed_##name),                                   \
        MODEL("__" #name "_chk", fortified_##name),                                                \
        MODEL("__v" #name "_chk", fortified_listed_##name)

DEFINE_FORMS(printf)
DEFINE_FORMS(fprintf)
DEFINE_FORMS(dprintf)
DEFINE_FORMS(syslog)
DEFINE_FORMS(sprintf)
DEFINE_FORMS(snprintf)
DEFINE_FORMS(asprintf)

const model_entry printing_models[] = {
    FORMS(printf),   FORMS(fprintf),  FORMS(dprintf), FORMS(sprintf),
    FORMS(snprintf), FORMS(asprintf), FORMS(syslog),  END_OF_MODELS,
};
