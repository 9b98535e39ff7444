/* cmocka's assertions, its messages, and the ways in which it ends a test. */
#include <string.h>

#include "harness/cmocka/models.h"
#include "native/libc/format.h"

enum { LAST_ERROR_BYTES = 160 };

static value modelled_mark(machine *m) { return machine_static(m, "cmocka's mark", 1); }

bool cmocka_is_modelled(machine *m)
{
    return machine_enumerate(m, machine_load(m, modelled_mark(m), 1));
}

static void assert_true(machine *m)
{
    machine_store(m, modelled_mark(m), 1, constant(true));
    value fails = is_zero(m, machine_argument(m, 0));
    if (!is_false(fails))
        fail_if(m, source_line_at(m, 2), fails, "%s", macro_text(m, machine_argument(m, 1)));
}

static void assert_false(machine *m)
{
    value fails = negated(m, is_zero(m, machine_argument(m, 0)));
    if (!is_false(fails))
        fail_if(m, source_line_at(m, 2), fails, "%s is not false",
                macro_text(m, machine_argument(m, 1)));
}

/* The last argument is the user's message, or null. */
static void assert_pointers(machine *m)
{
    unsigned next = 1;
    rule r = rule_of_model(m, &next);
    value remark = machine_argument(m, 4);
    const char *topic = !machine_branch(m, is_zero(m, remark)) ? macro_text(m, remark)
                        : r.inverted                           ? "assert_ptr_not_equal"
                                                               : "assert_ptr_equal";
    rule_enforce(m, &r, machine_argument(m, 0), source_line_at(m, next), topic);
}

static void assert_rule(machine *m)
{
    unsigned next = 1;
    rule r = rule_of_model(m, &next);
    rule_enforce(m, &r, machine_argument(m, 0), source_line_at(m, next), machine_model_name(m) + 1);
}

/* As in cmocka, the type's largest value counts as an error too. */
static void assert_return_code(machine *m)
{
    uint64_t size = machine_enumerate(m, machine_argument(m, 1));
    uint64_t limit = size == 1               ? UINT8_MAX
                     : size == 2             ? INT16_MAX
                     : size == 4 || size > 8 ? INT32_MAX
                                             : INT64_MAX;
    const rule succeeded = {RULE_RANGE, false, {constant(0), constant(limit - 1)}};
    rule_enforce(m, &succeeded, machine_argument(m, 0), source_line_at(m, 4), "assert_return_code");
}

static void assert_not_negative(machine *m)
{
    const rule succeeded = {RULE_RANGE, false, {constant(0), constant(INT64_MAX)}};
    rule_enforce(m, &succeeded, machine_argument(m, 0), source_line_at(m, 3), "assert_return_code");
}

/* The text that was last printed as an error, which for fail_msg() is the fault's message. */
static value last_error(machine *m)
{
    return machine_static(m, "cmocka's last error", LAST_ERROR_BYTES);
}

static output format_message(machine *m)
{
    bool is_listed = machine_model_name(m)[0] == 'v';
    return format_output(m, machine_argument(m, 0),
                         is_listed ? varargs_of_list(m, machine_argument(m, 1))
                                   : varargs_after(m, 1));
}

static void print_message(machine *m) { format_message(m); }

static void print_error(machine *m)
{
    output text = format_message(m);
    output_store(&text, last_error(m), constant(LAST_ERROR_BYTES));
}

typedef struct {
    check check;
    term_pool *pool;
    term characters[LAST_ERROR_BYTES];
} failure;

static void describe_failure(const check *self, const model *witness, char *text, size_t capacity)
{
    static const char prefix[] = "ERROR: ";
    const failure *f = (const failure *)self;
    char printed[LAST_ERROR_BYTES] = "";
    for (size_t i = 0; i + 1 < sizeof printed && f->characters[i]; i++)
        printed[i] = (char)term_evaluate(f->pool, f->characters[i], witness);
    for (size_t length = strlen(printed); length > 0 && printed[length - 1] == '\n';)
        printed[--length] = '\0';
    size_t skipped = strncmp(printed, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
    snprintf(text, capacity, "%s", printed[skipped] ? printed + skipped : self->message);
}

static void fail(machine *m)
{
    failure f = {{.fails = TERM_TRUE,
                  .kind = FAULT_ASSERTION,
                  .message = "fail() was called",
                  .describe = describe_failure},
                 .pool = m->pool};
    value text = last_error(m);
    for (size_t i = 0; i < LAST_ERROR_BYTES; i++)
        f.characters[i] = value_term(m->pool, machine_load(m, plus(m, text, i), 1), 8);
    check_at(m, source_line_at(m, 0), &f.check);
}

/* cmocka still looks for mocks that are left over, though not for blocks. */
static void stop(machine *m)
{
    cmocka_check_mocks(m);
    path_note_assumption(m->path, "a tear-down that would follow stop() does not fail");
    machine_finish(m);
}

static void refuse(machine *m)
{
    machine_give_up(m, "cmocka's %s cannot be used inside a property", machine_model_name(m));
}

const model_entry cmocka_assertion_models[] = {
    MODEL("_assert_true", assert_true),
    MODEL("_assert_int_equal", assert_rule),
    MODEL("_assert_int_not_equal", assert_rule),
    MODEL("_assert_not_in_set", assert_rule),
    MODEL("_assert_string_equal", assert_rule),
    MODEL("_assert_string_not_equal", assert_rule),
    MODEL("_assert_memory_equal", assert_rule),
    MODEL("_assert_memory_not_equal", assert_rule),
    MODEL("print_message", print_message),
    MODEL("vprint_message", print_message),
    MODEL("print_error", print_error),
    MODEL("vprint_error", print_error),
    MODEL("_fail", fail),
    MODEL("_skip", skip_path),
    MODEL("_cmocka_run_group_tests", refuse),
    MODEL("_run_group_tests", refuse),
    MODEL("_run_test", refuse),
    MODEL("_run_tests", refuse),
    MODEL("cmocka_set_message_output", refuse),
    MODEL("cmocka_set_skip_filter", refuse),
    MODEL("cmocka_set_test_filter", refuse),
    END_OF_MODELS,
};

const model_entry cmocka_1_assertion_models[] = {
    MODEL("_assert_return_code", assert_return_code),
    MODEL("_assert_in_range", assert_rule),
    MODEL("_assert_not_in_range", assert_rule),
    MODEL("_assert_in_set", assert_rule),
    MODEL("cm_print_error", print_error),
    END_OF_MODELS,
};

const model_entry cmocka_2_assertion_models[] = {
    MODEL("_assert_false", assert_false),
    MODEL("_assert_return_code", assert_not_negative),
    MODEL("_assert_ptr_equal_msg", assert_pointers),
    MODEL("_assert_ptr_not_equal_msg", assert_pointers),
    MODEL("_assert_uint_equal", assert_rule),
    MODEL("_assert_uint_not_equal", assert_rule),
    MODEL("_assert_int_in_range", assert_rule),
    MODEL("_assert_int_not_in_range", assert_rule),
    MODEL("_assert_int_in_set", assert_rule),
    MODEL("_assert_int_not_in_set", assert_rule),
    MODEL("_assert_uint_in_range", assert_rule),
    MODEL("_assert_uint_not_in_range", assert_rule),
    MODEL("_assert_uint_in_set", assert_rule),
    MODEL("_assert_uint_not_in_set", assert_rule),
    MODEL("cmocka_print_error", print_error),
    MODEL("_stop", stop),
    MODEL("cmocka_set_callbacks", refuse),
    END_OF_MODELS,
};
