#include "explore/results.h"

#include "explore/callback.h"
#include "explore/run.h"
#include "explore/run_report.h"
#include "path/test_case.h"
#include "report/print.h"
#include "support/clock.h"

#define PROGRESS_INTERVAL (NANOSECONDS_PER_SECOND / 4)

/* A body of the host's may look at the folder, or end the process, at any time. Compiled code that
 * the engine runs can do neither. */
static sx_status save_input(sx_context *cx, const sx_input *input, error_record *error)
{
    return cx->subject && cx->subject->abstract ? folder_queue_for_corpus(cx->folder, input, error)
                                                : folder_add_to_corpus(cx->folder, input, error);
}

void results_flush(sx_context *cx)
{
    error_record error;
    if (cx->folder && folder_flush_corpus(cx->folder, &error) != SX_OK)
        context_fail(cx, cx->call, error.status, "%s", error.message);
}

void results_deliver(sx_context *cx, sx_input *input, const char *label)
{
    error_record error;
    cx->delivering = input;
    if (cx->folder && cx->shared.options.out_corpus && save_input(cx, input, &error) != SX_OK)
        context_fail(cx, cx->call, error.status, "%s", error.message);
    if (cx->shared.options.log == LOG_PATHS) {
        writer log = writer_to_stream(stderr);
        write_format(&log, "symexe: %s\n", label);
        print_input(&log, input);
    }
    if (cx->callbacks.on_input)
        CALL_BACK(cx, cx->callbacks.on_input(input, cx->callbacks.user));
    cx->delivering = NULL;
    sx_input_free(input);
}

bool results_want_each_input(const sx_context *cx)
{
    const options *o = &cx->shared.options;
    return cx->callbacks.on_input || (cx->folder && o->out_corpus) || o->log == LOG_PATHS;
}

void results_count_finished(sx_context *cx, open_path *p)
{
    if (!path_alive(&p->core) || p->core.seeks_real_fault)
        return;
    findings_count_paths(cx->shared.findings, 1);
    if (!results_want_each_input(cx) || p->core.drive == DRIVE_SEEDED)
        return;
    sx_input *input = path_test_case(&p->core, p->core.model, TERM_TRUE);
    if (input)
        results_deliver(cx, input, "path");
}

void results_announce_fault(sx_context *cx, size_t index)
{
    findings *f = cx->shared.findings;
    if (cx->folder) {
        error_record error;
        const char *file = folder_add_fault(cx->folder, findings_fault(f, index)->input, &error);
        if (file)
            findings_set_input_file(f, index, file);
        else
            context_fail(cx, cx->call, error.status, "%s", error.message);
    }
    if (cx->shared.options.log != LOG_OFF) {
        writer log = writer_to_stream(stderr);
        write_text(&log, "symexe: ");
        print_fault(&log, findings_fault(f, index));
    }
    if (cx->callbacks.on_fault)
        CALL_BACK(cx, cx->callbacks.on_fault(findings_fault(f, index), cx->callbacks.user));
}

void results_report_progress(sx_context *cx, uint64_t now)
{
    if (now < cx->next_progress || cx->shared.in_callback)
        return;
    cx->next_progress = now + PROGRESS_INTERVAL;
    results_flush(cx);
    if (cx->callbacks.on_progress)
        CALL_BACK(cx, cx->callbacks.on_progress(run_report_current(cx), cx->callbacks.user));
}
