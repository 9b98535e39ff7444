/* CBMC's questions about pointers, and its rule that an undefined nondet_*() gives any value of its
 * type. The rest of its functions are plain C, in libsymexe-harnesses. */
#include <string.h>

#include "harness/models.h"
#include "native/executor/locate.h"
#include "native/executor/snapshot.h"
#include "native/image/declarations.h"
#include "native/image/demangle.h"
#include "native/libc/call.h"
#include "native/machine/extent.h"
#include "path/inputs.h"
#include "support/size_limits.h"

/* A real call knows no bounds, and so might go another way. */
static void answer_for_engine(machine *m, value x)
{
    machine_note_effect(m);
    machine_set_result(m, widened(m, untagged(x)));
}

static void can_read(machine *m)
{
    answer_for_engine(m,
                      machine_can_access(m, machine_argument(m, 0), abi_argument(m, 1), USE_READ));
}

static void can_write(machine *m)
{
    answer_for_engine(m,
                      machine_can_access(m, machine_argument(m, 0), abi_argument(m, 1), USE_WRITE));
}

static pointer_extent exact_extent(machine *m, unsigned argument)
{
    pointer_extent found = machine_extent(m, machine_argument(m, argument));
    if (found.is_loose)
        machine_give_up(m, "%s asks about an object whose bounds are not known",
                        machine_model_name(m));
    return found;
}

void tell_object_size(machine *m) { answer_for_engine(m, exact_extent(m, 0).size); }

static void pointer_offset(machine *m)
{
    answer_for_engine(m, difference(m, untagged(abi_argument(m, 0)), exact_extent(m, 0).start));
}

static void same_object(machine *m)
{
    value first = exact_extent(m, 0).start;
    answer_for_engine(m, equal(m, 64, first, exact_extent(m, 1).start));
}

static void is_dynamic(machine *m)
{
    answer_for_engine(m, constant(exact_extent(m, 0).is_on_heap));
}

static value any_number(machine *m, const char *name, declared_type type)
{
    static const sx_type types[][2] = {[1] = {SX_U8, SX_I8},
                                       [2] = {SX_U16, SX_I16},
                                       [4] = {SX_U32, SX_I32},
                                       [8] = {SX_U64, SX_I64}};
    bool is_signed = type.kind == DECLARED_SIGNED;
    sx_type real = type.size == 4 ? SX_F32 : SX_F64;
    bool is_real = type.kind == DECLARED_FLOAT && type.size >= 4;
    value x = machine_outside_value(m, name, is_real ? real : types[type.size][is_signed]);
    if (type.kind == DECLARED_BOOLEAN)
        machine_assume(m, between(m, 8, x, 0, 1));
    return is_signed ? sign_extended(m, x, 8 * (unsigned)type.size) : widened(m, x);
}

/* A small one is returned in registers, and a large one where the caller says. */
static void return_any_bytes(machine *m, const char *name, uint64_t size)
{
    value bytes = value_of_tagged(
        m->pool, path_input_object(prepare_question(executor_of(m)), name, size, size));
    stop_if_dead(executor_of(m));
    if (size > LARGEST_RESULT_IN_REGISTERS) {
        machine_copy(m, machine_argument(m, 0), bytes, constant(size));
        machine_set_result(m, abi_argument(m, 0));
        return;
    }
    value words = machine_static(m, "a result", LARGEST_RESULT_IN_REGISTERS);
    machine_fill(m, words, constant(0), constant(LARGEST_RESULT_IN_REGISTERS));
    machine_copy(m, words, bytes, constant(size));
    machine_set_result(m, machine_load(m, words, WORD_BYTES));
    cpu_of(m)->registers[SECOND_RESULT_REGISTER] =
        machine_load(m, plus(m, words, WORD_BYTES), WORD_BYTES);
}

static void call_undefined(machine *m)
{
    executor *ex = executor_of(m);
    const char *shown = image_demangled(ex->engine->image, machine_model_name(m));
    char name[LONGEST_NAME + 1];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(shown, "("), shown);
    if (strstr(name, "nondet_") != name && strstr(name, "__VERIFIER_nondet_") != name)
        machine_give_up(m, "nothing defines the function %s", shown);

    machine_note_effect(m); /* a real call would not find it */
    declared_type type = image_declared_result(ex->engine->image, user_instruction(ex), name);
    bool is_word = type.size <= WORD_BYTES && type.kind != DECLARED_STRUCTURE;
    if (type.kind == DECLARED_UNKNOWN)
        machine_give_up(m,
                        "nothing defines %s, and no debug information gives its type; build with "
                        "gcc -g, or clang -g -O1",
                        name);
    if ((type.kind == DECLARED_FLOAT && !is_word) ||
        (type.has_floats && type.size <= LARGEST_RESULT_IN_REGISTERS))
        machine_give_up(
            m, "nothing defines %s, and its result has floating-point parts in registers", name);
    if (type.kind == DECLARED_FLOAT)
        abi_set_float_result(m, any_number(m, name, type));
    else if (is_word)
        machine_set_result(m, any_number(m, name, type));
    else
        return_any_bytes(m, name, type.size);
}

const model_entry cbmc_models[] = {
    MODEL("__CPROVER_r_ok", can_read),
    MODEL("__CPROVER_w_ok", can_write),
    MODEL("__CPROVER_rw_ok", can_write),
    MODEL("__CPROVER_OBJECT_SIZE", tell_object_size),
    MODEL("__CPROVER_POINTER_OFFSET", pointer_offset),
    MODEL("__CPROVER_same_object", same_object),
    MODEL("__CPROVER_DYNAMIC_OBJECT", is_dynamic),
    MODEL(ANY_UNDEFINED_FUNCTION, call_undefined),
    END_OF_MODELS,
};
