/* Runs each program on every input, under AddressSanitizer and UBSan's bounds checks, and writes
 * its truth to standard output. The first goes on after a report, and the second traps. */
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "program.h"

static sigjmp_buf escape;
static volatile fault_class seen;

const char *__asan_default_options(void)
{
    return "halt_on_error=0:suppress_equal_pcs=0:detect_stack_use_after_return=1:detect_leaks=0:"
           "symbolize=0:print_legend=0:print_summary=0:malloc_context_size=0:"
           "fast_unwind_on_fatal=1:max_uar_stack_size_log=16";
}

static void note_report(const char *text)
{
    if (!seen)
        seen = strstr(text, "stack-use-after-") ? USE_AFTER_END : OVERRUN;
}

static void leave_program(int signal)
{
    (void)signal;
    if (!seen)
        seen = OVERRUN;
    siglongjmp(escape, 1);
}

static void run_once(const program *p, uint32_t input, truth *out)
{
    seen = NO_FAULT;
    if (!sigsetjmp(escape, 1))
        out->results[input] = p->run(input);
    out->faults[input] = seen;
}

int main(void)
{
    __asan_set_error_report_callback(note_report);
    sigaction(SIGILL, &(struct sigaction){.sa_handler = leave_program}, NULL);
    for (const program *p = generated.programs; p->run; p++) {
        static truth found;
        for (uint32_t input = 0; input < INPUT_COUNT; input++)
            run_once(p, input, &found);
        if (fwrite(&found, sizeof found, 1, stdout) != 1)
            return 1;
    }
    return 0;
}
