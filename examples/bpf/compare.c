#include "compare.h"

#include <string.h>

#include "interpret.h"

typedef struct {
    const filter *pair;
    const packet_scope *scope;
} question;

static void run_both(sx_path *path, void *user)
{
    const question *asked = user;
    symbolic_packet input = any_packet(path, asked->scope);
    sx_expr first = interpret(path, &asked->pair[0], input, asked->scope->max_loops);
    sx_expr second = interpret(path, &asked->pair[1], input, asked->scope->max_loops);
    sx_check(path, sx_eq(first, second), "mismatch", "the filters disagree");
}

static void judge_fault(const sx_fault *fault, const filter pair[2], comparison *result)
{
    if (strcmp(fault->kind, "mismatch") != 0) {
        result->reason = fault->message;
        return;
    }
    result->witness = packet_from_input(fault->input);
    if (filter_run(&pair[0], &result->witness) != filter_run(&pair[1], &result->witness))
        result->outcome = DIFFERENT;
    else
        result->reason = "pcap_offline_filter does not confirm the packet that was found";
}

comparison compare_filters(sx_context *cx, const filter pair[2], const packet_scope *scope)
{
    question asked = {.pair = pair, .scope = scope};
    sx_set_option(cx, "max-faults", "1");
    sx_verdict verdict = sx_explore(cx, run_both, &asked);

    const sx_report *report = sx_get_report(cx);
    comparison result = {.outcome = UNDECIDED, .paths = report->paths};
    if (verdict == SX_REFUTED)
        judge_fault(report->faults[0], pair, &result);
    else if (verdict != SX_PROVED)
        result.reason = report->reason;
    else
        result.outcome = EQUIVALENT;
    return result;
}

bool lengthen_witness(sx_context *cx, const filter pair[2], const packet_scope *scope,
                      comparison *difference)
{
    packet_scope longer = *scope;
    unsigned agree_from = LONGEST_PACKET + 1;
    while (difference->witness.captured_length + 1 < agree_from) {
        longer.least_length = (difference->witness.captured_length + agree_from) / 2;
        comparison probe = compare_filters(cx, pair, &longer);
        if (probe.outcome == UNDECIDED) {
            difference->reason = probe.reason;
            return false;
        }
        if (probe.outcome == DIFFERENT)
            *difference = probe;
        else
            agree_from = longer.least_length;
    }
    return true;
}
