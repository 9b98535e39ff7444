/* What sx_any_*() and sx_given() do in the engine. */
#include <string.h>

#include <symexe/test.h>

#include "harness/models.h"
#include "harness/real_run.h"
#include "path/inputs.h"
#include "report/findings.h"
#include "support/size_limits.h"
#include "support/types.h"
#include TARGET_HEADER

typedef struct {
    model_entry entry;
    void (*function)(void);
    sx_type type;
} input_model;

static const input_model *current_model(const machine *m);

const char *name_argument(machine *m)
{
    value at = machine_argument(m, 0);
    if (is_constant(at) && at.bits == 0)
        return UNNAMED_INPUT;
    char *name = machine_scratch(m, LONGEST_NAME + 1);
    for (size_t length = 0; length <= LONGEST_NAME; length++) {
        value byte = machine_load(m, value_binary(m->pool, OP_ADD, 64, at, constant(length)), 1);
        name[length] = (char)machine_pin(m, byte, "an input's name is symbolic, and was pinned");
        if (!name[length])
            return length ? name : UNNAMED_INPUT;
    }
    machine_give_up(m, "an input's name is longer than %d bytes", LONGEST_NAME);
}

/* Also leaves the model if the path has died. */
static void return_input(machine *m, term input)
{
    machine_assume(m, constant(path_alive(m->path)));
    machine_set_result(m, value_of(m->pool, term_zext(m->pool, input, 64)));
}

static void any_integer(machine *m)
{
    sx_type type = current_model(m)->type;
    term input = path_symbol(m->path, name_argument(m), type);
    /* Callers that clang compiled expect a narrow result to be extended to 32 bits. */
    if (integer_type_of(type)->is_signed && integer_type_of(type)->bytes < 4)
        input = term_sext(m->pool, input, 32);
    return_input(m, input);
}

static void any_float(machine *m)
{
    term input = path_symbol(m->path, name_argument(m), current_model(m)->type);
    machine_assume(m, constant(path_alive(m->path)));
    abi_set_float_result(m, value_of(m->pool, term_zext(m->pool, input, 64)));
}

static void any_bool(machine *m)
{
    return_input(m, path_symbol_between(m->path, name_argument(m), SX_U8, 0, 1));
}

static void any_size(machine *m)
{
    const char *name = name_argument(m);
    value least = machine_argument(m, 1), most = machine_argument(m, 2);
    if (is_constant(least) && is_constant(most)) {
        machine_assume(m, constant(least.bits <= most.bits));
        return_input(m, path_symbol_between(m->path, name, SX_U64, least.bits, most.bits));
        return;
    }
    term_pool *pool = m->pool;
    term size = path_symbol(m->path, name, SX_U64);
    term inside = term_and(pool, term_ule(pool, value_term(pool, least, 64), size),
                           term_ule(pool, size, value_term(pool, most, 64)));
    machine_assume(m, value_of(pool, inside));
    return_input(m, size);
}

static void any_bytes(machine *m)
{
    const char *name = name_argument(m);
    uint64_t size = machine_enumerate(m, machine_argument(m, 2));
    tagged source = path_input_object(m->path, name, size, size);
    machine_assume(m, constant(path_alive(m->path)));
    machine_copy(m, machine_argument(m, 1), value_of_tagged(m->pool, source), constant(size));
}

static void given(machine *m)
{
    machine_assume(m, value_extract(m->pool, machine_argument(m, 0), 0, 1));
}

static void note_ndebug(machine *m)
{
    findings_add_warning(m->path->shared->findings,
                         "the property was built with NDEBUG, which removes each assert(); "
                         "sx_expect() stays");
    machine_set_result(m, machine_argument(m, 0));
}

/* clang-format off */
#define INPUT_MODELS(ENTRY)                                                                        \
    ENTRY(sx_any_bool, any_bool, SX_U8)                                                            \
    ENTRY(sx_any_u8, any_integer, SX_U8)                                                           \
    ENTRY(sx_any_u16, any_integer, SX_U16)                                                         \
    ENTRY(sx_any_u32, any_integer, SX_U32)                                                         \
    ENTRY(sx_any_u64, any_integer, SX_U64)                                                         \
    ENTRY(sx_any_i8, any_integer, SX_I8)                                                           \
    ENTRY(sx_any_i16, any_integer, SX_I16)                                                         \
    ENTRY(sx_any_i32, any_integer, SX_I32)                                                         \
    ENTRY(sx_any_i64, any_integer, SX_I64)                                                         \
    ENTRY(sx_any_f32, any_float, SX_F32)                                                           \
    ENTRY(sx_any_f64, any_float, SX_F64)                                                           \
    ENTRY(sx_any_size, any_size, SX_U64)                                                           \
    ENTRY(sx_any_bytes, any_bytes, SX_VOID)                                                        \
    ENTRY(sx_any_string, any_string_model, SX_VOID)                                                      \
    ENTRY(sx_any_file, any_file_model, SX_VOID)                                                          \
    ENTRY(sx_any_stdin, any_standard_input_model, SX_VOID)                                               \
    ENTRY(sx_any_packet, any_packet_model, SX_VOID)                                                      \
    ENTRY(sx_given, given, SX_VOID)                                                                \
    ENTRY(sx_check_expectation, check_expectation, SX_VOID)                                        \
    ENTRY(sx_watch_failures, watch_failures, SX_VOID)                                              \
    ENTRY(sx_note_ndebug, note_ndebug, SX_VOID)                                                    \
    ENTRY(sx_end_test_stage, end_test_stage, SX_VOID)
#define BY_NAME(function, model, type) {#function, model, NULL},
#define IN_FULL(function, model, type) {{#function, model, NULL}, (void (*)(void))(function), type},
/* clang-format on */

static const model_entry by_name[] = {INPUT_MODELS(BY_NAME){NULL, NULL, NULL}};
static const input_model models[] = {INPUT_MODELS(IN_FULL)};

static const input_model *current_model(const machine *m)
{
    const input_model *found = models;
    while (strcmp(found->entry.name, machine_model_name(m)) != 0)
        found++;
    return found;
}

/* By name for another copy of the library, and by address for a program that has no symbols. */
bool add_input_models(engine *e)
{
    bool added = engine_add_models(e, by_name);
    for (size_t i = 0; added && i < COUNT_OF(models); i++)
        added = engine_set_model(e, (uintptr_t)models[i].function, &models[i].entry, NULL);
    return added;
}
