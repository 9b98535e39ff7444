#include "paths.h"

#include "interpret.h"

typedef struct {
    const filter *code;
    const packet_scope *scope;
    packet_sink *sink;
    void *user;
    bool accepted; /* of the latest path */
    path_census census;
} listing;

static void run_filter(sx_path *path, void *user)
{
    listing *list = user;
    symbolic_packet input = any_packet(path, list->scope);
    sx_expr result = interpret(path, list->code, input, list->scope->max_loops);
    list->accepted = sx_branch(path, sx_ne(result, sx_lit(0)));
}

static void record_packet(const sx_input *input, void *user)
{
    listing *list = user;
    packet found = packet_from_input(input);
    list->census.accepted += list->accepted;
    list->census.rejected += !list->accepted;
    list->census.disputed += list->accepted != (filter_run(list->code, &found) != 0);
    if (list->sink)
        list->sink(&found, list->user);
}

path_census list_paths(sx_context *cx, const filter *code, const packet_scope *scope,
                       packet_sink *sink, void *user)
{
    listing list = {.code = code, .scope = scope, .sink = sink, .user = user};
    sx_callbacks callbacks = {.size = sizeof callbacks, .user = &list, .on_input = record_packet};
    sx_set_callbacks(cx, &callbacks);
    sx_verdict verdict = sx_explore(cx, run_filter, &list);
    sx_set_callbacks(cx, NULL);

    const sx_report *report = sx_get_report(cx);
    if (verdict != SX_PROVED)
        list.census.gap = verdict == SX_REFUTED ? report->faults[0]->message : report->reason;
    return list.census;
}
