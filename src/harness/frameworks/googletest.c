/* GoogleTest and gMock. Every result that is not a silent pass goes through
 * UnitTest::AddTestPartResult(), with its line and its whole message as plain arguments. */
#include "harness/frameworks/models.h"

/* TestPartResult::Type */
enum { RESULT_SUCCESS = 0, RESULT_SKIP = 3 };

static void add_result(machine *m)
{
    uint64_t type = machine_enumerate(m, int_argument(m, 1));
    if (type == RESULT_SUCCESS)
        return;
    if (type == RESULT_SKIP)
        skip_path(m);
    source_line where = source_line_at(m, 2);
    if (machine_branch(m, is_zero(m, where.file)))
        where.line = constant(0);
    begin_failure(m, where);
    message text = message_start(m);
    message_add_std_string(&text, machine_argument(m, 4));
    fail_with(&text, where);
}

static void push_trace(machine *m)
{
    message text = message_start(m);
    message_add_std_string(&text, machine_argument(m, 3));
    remark_push(&text);
}

static void refuse_unread_result(machine *m)
{
    machine_give_up(m, "GoogleTest records a result that is not understood, as when it is built "
                       "with link-time optimisation or without libstdc++");
}

static void refuse_expected_failure(machine *m)
{
    machine_give_up(m, "GoogleTest cannot expect a failure inside a property");
}

static void refuse_death_test(machine *m)
{
    machine_give_up(m, "a death test starts a process, which is not supported");
}

const model_entry googletest_models[] = {
    MODEL("_ZN7testing8UnitTest17AddTestPartResultENS_14TestPartResult4TypeEPKciRK" STD_STRING
          "SC_",
          add_result),
    MODEL("_ZN7testing11ScopedTrace9PushTraceEPKci" STD_STRING, push_trace),
    MODEL("_ZN7testing11ScopedTraceD1Ev", remark_pop),
    /* A path ends at its first failure or skip, so one that asks has had none. */
    MODEL("_ZN7testing4Test15HasFatalFailureEv", return_zero),
    MODEL("_ZN7testing4Test18HasNonfatalFailureEv", return_zero),
    MODEL("_ZN7testing4Test9IsSkippedEv", return_zero),
    MODEL("_ZN7testing8internal35DefaultGlobalTestPartResultReporter20ReportTestPartResultERKNS_"
          "14TestPartResultE",
          refuse_unread_result),
    MODEL("_ZN7testing32ScopedFakeTestPartResultReporterC1ENS0_13InterceptModeEPNS_"
          "19TestPartResultArrayE",
          refuse_expected_failure),
    MODEL("_ZN7testing32ScopedFakeTestPartResultReporterC1EPNS_19TestPartResultArrayE",
          refuse_expected_failure),
    MODEL("_ZN7testing8internal9DeathTest6CreateEPKcNS_7MatcherIRK" STD_STRING "EES3_iPPS1_",
          refuse_death_test),
    END_OF_MODELS,
};
