/* Check. Its macros make the comparisons themselves, and then call one of two functions, each of
 * which would write to the runner through a file. */
#include "harness/frameworks/models.h"
#include "native/libc/format.h"

/* As in Check, a formatted message takes the place of the expression. */
static void assert_failed(machine *m)
{
    source_line where = source_line_at(m, 0);
    begin_failure(m, where);
    value words = machine_argument(m, 2), format = machine_argument(m, 3);
    if (!machine_branch(m, is_zero(m, format))) {
        output formatted = format_output(m, format, varargs_after(m, 4));
        formatted.size = constant(machine_enumerate(m, formatted.size));
        words = machine_static(m, "Check's message", MESSAGE_BYTES);
        output_store(&formatted, words, constant(MESSAGE_BYTES));
    }
    message text = message_start(m);
    message_add_string(&text, words);
    fail_with(&text, where);
}

const model_entry check_models[] = {
    MODEL("_ck_assert_failed", assert_failed),
    MODEL("_mark_point", do_nothing),
    MODEL("tcase_fn_start", do_nothing),
    END_OF_MODELS,
};
