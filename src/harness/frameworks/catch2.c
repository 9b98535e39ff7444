/* Catch2, versions 2 and 3. An AssertionHandler hands each result to the RunContext, and only later
 * throws for a failed REQUIRE. Both have models, since an optimiser may inline either; a result
 * that gets past them is refused where it would be recorded.
 *
 * The layouts are those that Catch2's macros compile into the user's code. */
#include <string.h>

#include "harness/frameworks/models.h"

/* AssertionInfo, with which an AssertionHandler starts. Its texts start as a std::string does. */
enum { INFO_MACRO = 0, INFO_FILE = 16, INFO_LINE = 24, INFO_EXPRESSION = 32, INFO_FLAGS = 48 };
enum { FLAG_NEGATED = 0x04, FLAG_SUPPRESSED = 0x08, ALL_FLAGS = 0x0f };

/* ITransientExpression, whose first virtual function prints it; and MessageInfo. */
enum { EXPRESSION_RESULT = 9, MESSAGE_TEXT = 16 };

/* ResultWas::OfType */
enum { RESULT_SKIP = 4, RESULT_FAILURE_BIT = 0x10 };

static uint64_t flags_of(machine *m, value info)
{
    note_use(m, USED_CATCH2);
    uint64_t flags = machine_enumerate(m, machine_load(m, plus(m, info, INFO_FLAGS), sizeof(int)));
    if (!flags || flags > ALL_FLAGS ||
        machine_enumerate(m, word_at_offset(m, info, INFO_LINE)) > INT32_MAX)
        machine_give_up(m, "this version of Catch2 describes its assertions in an unknown way");
    return flags;
}

static source_line line_of(machine *m, value info)
{
    return (source_line){word_at_offset(m, info, INFO_FILE), word_at_offset(m, info, INFO_LINE),
                         false};
}

/* Returns the start of the message, "CHECK(a == b)", unless the fault needs none. */
static message begin_failure_of(machine *m, value info)
{
    begin_failure(m, line_of(m, info));
    message text = message_start(m);
    message_add_std_string(&text, plus(m, info, INFO_MACRO));
    size_t length = text.count;
    message_add(&text, "(");
    message_add_std_string(&text, plus(m, info, INFO_EXPRESSION));
    if (text.count == length + 1)
        text.count = length;
    else
        message_add(&text, ")");
    return text;
}

/* CHECKED_IF and CHECKED_ELSE ask Catch2 afterwards how they went, so it has to be told. */
static bool steers_a_branch(machine *m, value info)
{
    return strstr(macro_text(m, word_at_offset(m, info, INFO_MACRO)), "CHECKED_") != NULL;
}

static void handle_expression(machine *m, value info, value expression)
{
    uint64_t flags = flags_of(m, info);
    value is_no = equals(m, 8, machine_load(m, plus(m, expression, EXPRESSION_RESULT), 1), 0);
    if (!(flags & FLAG_SUPPRESSED) &&
        machine_branch(m, flags & FLAG_NEGATED ? negated(m, is_no) : is_no)) {
        message text = begin_failure_of(m, info);
        message_add(&text, flags & FLAG_NEGATED ? " is true: " : " is false: ");
        message_add_printed(&text, word_at_offset(m, word_at_offset(m, expression, 0), 0),
                            expression);
        fail_with(&text, line_of(m, info));
    }
    if (steers_a_branch(m, info))
        machine_run_original(m);
}

static void handler_expression(machine *m)
{
    handle_expression(m, machine_argument(m, 0), machine_argument(m, 1));
}

static void context_expression(machine *m)
{
    handle_expression(m, machine_argument(m, 1), machine_argument(m, 2));
}

static bool is_failure(machine *m, value info, value result)
{
    uint64_t flags = flags_of(m, info), type = machine_enumerate(m, low_bits(m, result, 32));
    if (type == RESULT_SKIP)
        skip_path(m);
    return type & RESULT_FAILURE_BIT && !(flags & FLAG_SUPPRESSED);
}

/* FAIL, FAIL_CHECK, SUCCEED, WARN and SKIP. The text comes by reference, or in two registers. */
static void handle_message(machine *m, bool by_reference)
{
    value info = machine_argument(m, 1);
    if (!is_failure(m, info, machine_argument(m, 2)))
        return;
    message text = begin_failure_of(m, info);
    message_add(&text, ": ");
    if (by_reference)
        message_add_std_string(&text, machine_argument(m, 3));
    else
        message_add_memory(&text, machine_argument(m, 3), machine_argument(m, 4));
    fail_with(&text, line_of(m, info));
}

static void message_by_reference(machine *m) { handle_message(m, true); }
static void message_by_value(machine *m) { handle_message(m, false); }

static void fail_for_no_exception(machine *m, value info)
{
    if (!is_failure(m, info, constant(RESULT_FAILURE_BIT)))
        return;
    message text = begin_failure_of(m, info);
    message_add(&text, ": nothing was thrown");
    fail_with(&text, line_of(m, info));
}

static void handler_no_exception(machine *m) { fail_for_no_exception(m, machine_argument(m, 0)); }
static void context_no_exception(machine *m) { fail_for_no_exception(m, machine_argument(m, 1)); }

/* An expression, or a CHECK_NOTHROW or CHECK_THROWS_AS, has met an exception that it should not. */
static void context_exception(machine *m)
{
    value info = machine_argument(m, 1);
    if (!is_failure(m, info, constant(RESULT_FAILURE_BIT)))
        return;
    message text = begin_failure_of(m, info);
    message_add(&text, ": unexpected exception: ");
    message_add_std_string(&text, machine_argument(m, 2));
    fail_with(&text, line_of(m, info));
}

/* An AssertionResult starts with its AssertionInfo. */
static void record_result(machine *m)
{
    if (!steers_a_branch(m, machine_argument(m, 1)))
        machine_give_up(m, "Catch2 records a result that is not understood, as when it is built "
                           "with link-time optimisation or without libstdc++");
    machine_run_original(m);
}

static void handle_plain_result(machine *m)
{
    if (is_failure(m, machine_argument(m, 1), machine_argument(m, 2)))
        machine_run_original(m);
}

static void push_remark(machine *m, value info)
{
    note_use(m, USED_CATCH2);
    message text = message_start(m);
    message_add_std_string(&text, plus(m, info, MESSAGE_TEXT));
    remark_push(&text);
}

static void context_remark(machine *m) { push_remark(m, machine_argument(m, 1)); }
static void free_remark(machine *m) { push_remark(m, machine_argument(m, 0)); }

/* Catch2 runs a test again for each section and each value, and a path would see only the first. */
static void refuse_repetition(machine *m)
{
    machine_give_up(m, "Catch2's SECTION and GENERATE cannot be used inside a property; put the "
                       "property inside them");
}

#define CONTEXT "_ZN5Catch10RunContext"
#define HANDLER "_ZN5Catch16AssertionHandler"
#define INFO "ERKNS_13AssertionInfoE"
#define REACTION "RNS_17AssertionReactionE"
#define UNEXPECTED CONTEXT "33handleUnexpectedInflightException" INFO
#define HANDLE_MESSAGE CONTEXT "13handleMessage" INFO "NS_9ResultWas6OfTypeE"

const model_entry catch2_models[] = {
    MODEL(HANDLER "10handleExprERKNS_20ITransientExpressionE", handler_expression),
    MODEL(CONTEXT "10handleExpr" INFO "RKNS_20ITransientExpressionE" REACTION, context_expression),
    MODEL(HANDLE_MESSAGE "RKNS_9StringRefE" REACTION, message_by_reference),
    MODEL(HANDLE_MESSAGE "O" STD_STRING REACTION, message_by_reference),
    MODEL(HANDLE_MESSAGE "NS_9StringRefE" REACTION, message_by_value),
    MODEL(HANDLER "34handleUnexpectedExceptionNotThrownEv", handler_no_exception),
    MODEL(CONTEXT "34handleUnexpectedExceptionNotThrown" INFO REACTION, context_no_exception),
    MODEL(HANDLER "34handleExceptionNotThrownAsExpectedEv", do_nothing),
    MODEL(HANDLER "31handleExceptionThrownAsExpectedEv", do_nothing),
    MODEL(UNEXPECTED "RK" STD_STRING REACTION, context_exception),
    MODEL(UNEXPECTED "O" STD_STRING REACTION, context_exception),
    MODEL(CONTEXT "13handleNonExpr" INFO "NS_9ResultWas6OfTypeE" REACTION, handle_plain_result),
    MODEL(CONTEXT "22notifyAssertionStarted" INFO, do_nothing),
    MODEL(CONTEXT "14assertionEndedERKNS_15AssertionResultE", record_result),
    MODEL(CONTEXT "14assertionEndedEONS_15AssertionResultE", record_result),
    MODEL(CONTEXT "17pushScopedMessageERKNS_11MessageInfoE", context_remark),
    MODEL(CONTEXT "16popScopedMessageERKNS_11MessageInfoE", remark_pop),
    MODEL(CONTEXT "17pushScopedMessageEONS_11MessageInfoE", context_remark),
    MODEL(CONTEXT "16popScopedMessageEj", remark_pop),
    MODEL("_ZN5Catch6Detail17pushScopedMessageEONS_11MessageInfoE", free_remark),
    MODEL("_ZN5Catch6Detail16popScopedMessageEj", remark_pop),
    MODEL(CONTEXT "14sectionStartedERKNS_11SectionInfoERNS_6CountsE", refuse_repetition),
    MODEL(CONTEXT "14sectionStartedENS_9StringRefERKNS_14SourceLineInfoERNS_6CountsE",
          refuse_repetition),
    MODEL(CONTEXT "23acquireGeneratorTrackerENS_9StringRefERKNS_14SourceLineInfoE",
          refuse_repetition),
    END_OF_MODELS,
};
