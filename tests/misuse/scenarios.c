#include "misuse/scenarios.h"

#include <string.h>

#include "misuse/subjects.h"
#include "support/vector.h"

/* Every path is needed for the proof, and every answer of the solver for a path. */
static void sort_two_bytes(sx_path *path, void *user)
{
    (void)user;
    sx_ptr bytes = sx_symbolic_buffer(path, "bytes", 2, 4), second = sx_ptr_add(bytes, sx_lit(1));
    sx_ptr slots = sx_alloc(path, "slots", sx_lit(16));
    sx_expr a = sx_load(path, bytes, SX_U8), b = sx_load(path, second, SX_U8);
    sx_expr swapped = sx_mul(sx_zext(sx_ugt(a, b), 64), sx_lit(8));
    sx_store_ptr(path, sx_ptr_add(slots, swapped), bytes);
    sx_store_ptr(path, sx_ptr_add(slots, sx_xor(swapped, sx_lit(8))), second);
    sx_expr least = sx_load(path, sx_load_ptr(path, slots), SX_U8);
    if (sx_branch(path, sx_eq(a, b)))
        sx_assert(path, sx_eq(least, b), "either");
    else
        sx_assert(path, sx_and(sx_ule(least, a), sx_ule(least, b)), "the least");
    sx_free(path, slots);
}

/* It has one fault, at the end of one of its four paths. */
static void hide_a_fault(sx_path *path, void *user)
{
    (void)user;
    SX_HERE(path);
    sx_expr key = sx_symbol(path, "key", SX_U16_BE);
    sx_ptr table = sx_alloc_copy(path, "table", "abc", 3);
    bool is_odd = sx_branch(path, sx_trunc(key, 1));
    if (sx_branch(path, sx_ugt(key, sx_lit(500))) && is_odd)
        sx_load(path, sx_ptr_add(table, sx_zext(sx_extract(key, 1, 2), 64)), SX_U8);
}

/* No shortcut finds the factors. */
static void factor(sx_path *path, void *user)
{
    (void)user;
    sx_expr a = sx_zext(sx_symbol(path, "a", SX_U8), 16), b = sx_symbol(path, "b", SX_U8);
    sx_assert(path, sx_ne(sx_mul(a, sx_zext(b, 16)), sx_lit(INT64_C(251) * 241)), NULL);
}

static sx_verdict prove_in_memory(sx_context *cx) { return sx_explore(cx, sort_two_bytes, NULL); }
static sx_verdict find_a_fault(sx_context *cx) { return sx_explore(cx, hide_a_fault, NULL); }
static sx_verdict ask_a_back_end(sx_context *cx) { return sx_explore(cx, factor, NULL); }

static sx_verdict drive_manually(sx_context *cx)
{
    sx_path *path = sx_path_new(cx);
    sx_expr x = sx_symbol(path, "x", SX_U8);
    sx_sides sides = sx_fork(path, sx_ult(x, sx_lit(9)));
    sx_schedule(sides.if_true);
    sx_schedule(sides.if_false);
    while ((path = sx_next_path(cx))) {
        sx_assert(path, sx_ne(sx_and(x, sx_lit(3)), sx_lit(4)), NULL);
        sx_path_finish(path);
    }
    return sx_get_report(cx)->verdict;
}

/* A call that returns its status records nothing, and the host must pass that on. */
static bool succeeded(sx_context *cx, sx_status status)
{
    if (status != SX_OK)
        sx_fail(cx, status == SX_ERROR_MEMORY ? "out of memory" : "another status");
    return status == SX_OK;
}

static sx_verdict save_load_and_replay(sx_context *cx)
{
    FILE *file = fopen("options", "w");
    bool written = file && fputs("search = bfs\nlabel = \"a b\"\n", file) >= 0;
    if (!file || fclose(file) != 0 || !written)
        succeeded(cx, SX_ERROR_MEMORY);
    if (!succeeded(cx, sx_load_options(cx, "options")) || find_a_fault(cx) != SX_REFUTED ||
        !succeeded(cx, sx_input_save(sx_get_report(cx)->faults[0]->input, "fault.ktest")))
        return sx_get_report(cx)->verdict;
    sx_input *input = sx_input_load(cx, "fault.ktest");
    sx_verdict verdict = sx_replay(cx, hide_a_fault, NULL, input);
    sx_input_free(input);
    return verdict;
}

static sx_verdict split_and_merge(sx_context *cx, sx_body *body)
{
    static const char *const steps[] = {"shard= split=2 out=split",
                                        "split=0 shard=split/shards/0001.shard out=one",
                                        "shard=split/shards/0002.shard out=two"};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (!succeeded(cx, sx_set_options(cx, steps[i])) ||
            sx_explore(cx, body, NULL) == SX_INVALID)
            return SX_INVALID;
    succeeded(cx, sx_set_options(cx, "shard= out=all"));
    return sx_merge_shards(cx, (const char *[]){"split", "one", "two"}, 3);
}

static sx_verdict merge_a_fault(sx_context *cx) { return split_and_merge(cx, hide_a_fault); }

static sx_verdict stop_and_resume(sx_context *cx)
{
    succeeded(cx, sx_set_options(cx, "resume= out=stopped max-paths=1"));
    find_a_fault(cx);
    succeeded(cx, sx_set_options(cx, "resume=stopped out= max-paths=unlimited"));
    return find_a_fault(cx);
}

static sx_verdict run_as_a_test(sx_context *cx)
{
    const char *message;
    sx_test test = {sizeof test, "hidden", hide_a_fault, .options = "search=bfs"};
    if (sx_run_test(cx, &test, &message) != SX_TEST_FAILED || !message[0])
        return SX_PROVED;
    if (strstr(message, "out of memory") && sx_error(cx) == SX_OK)
        succeeded(cx, SX_ERROR_MEMORY);
    return sx_get_report(cx)->verdict;
}

static sx_value return_second(sx_path *path, const sx_value *arguments, void *user)
{
    (void)path, (void)user;
    return arguments[1];
}

static void call_compiled_code(sx_path *path, void *user)
{
    (void)user;
    sx_value bytes = {.pointer = sx_symbolic_bytes(path, "bytes", 2)};
    sx_ptr second = sx_call(path, SX_PTR, (sx_function)poke, &bytes, 1).pointer;
    sx_value pair[] = {{.value = sx_lit(1)}, {.value = sx_load(path, second, SX_U8)}};
    sx_expr chosen = sx_call(path, SX_U8, (sx_function)larger_of, pair, 2).value;
    sx_assert(path, sx_eq(chosen, pair[1].value), "the model ran");
}

static sx_verdict call_with_a_model(sx_context *cx)
{
    sx_set_model(cx, (sx_function)larger_of, (sx_type[]){SX_U8, SX_U8}, 2, return_second, NULL);
    return sx_explore(cx, call_compiled_code, NULL);
}

static sx_verdict refute_a_property(sx_context *cx) { return sx_prove(cx, format_a_name, NULL); }

static sx_verdict prove_equivalence(sx_context *cx)
{
    return sx_equivalent(cx, "u64(u64 a=0..9, u64 b=0..9)", (sx_function)smaller_of,
                         (sx_function)smaller_by_mask);
}

static sx_verdict find_a_mismatch(sx_context *cx)
{
    return sx_equivalent(cx, "u64(u64, u64)", (sx_function)smaller_of, (sx_function)larger_of);
}

static sx_verdict solve_for_a_fuzzer(sx_context *cx)
{
    return sx_flip_target(cx, parse_header, (const uint8_t *)"HI", 2, 8);
}

const scenario scenarios[] = {
    {"a proof about memory and pointers", prove_in_memory, "check.leak=fault", SX_PROVED, false},
    {"a fault, with an output folder", find_a_fault, "out=results", SX_REFUTED, false},
    {"the back end", ask_a_back_end, "solver.stages=none", SX_REFUTED, false},
    {"manual paths", drive_manually, "search=random", SX_PROVED, false},
    {"options and inputs in files", save_load_and_replay, "", SX_REFUTED, false},
    {"shards and their merging", merge_a_fault, "", SX_REFUTED, false},
    {"resuming", stop_and_resume, "", SX_REFUTED, false},
    {"a unit test", run_as_a_test, "", SX_REFUTED, false},
    {"a native call and a model", call_with_a_model, "", SX_PROVED, true},
    {"a property", refute_a_property, "", SX_REFUTED, true},
    {"equivalence", prove_equivalence, "", SX_PROVED, true},
    {"a mismatch, confirmed by real calls", find_a_mismatch, "", SX_REFUTED, true},
    {"a fuzzer's seed", solve_for_a_fuzzer, "flip.time=unlimited flip.timeout=30s", SX_REFUTED,
     true},
};

const size_t scenario_count = COUNT_OF(scenarios);

summary summary_of(sx_context *cx, sx_verdict verdict)
{
    const sx_report *report = sx_get_report(cx);
    const sx_fault *fault = report->fault_count ? report->faults[0] : NULL;
    summary s;
    snprintf(s.text, sizeof s.text, "%s, %u paths, %zu gaps, %zu faults: %s at line %u%s",
             sx_verdict_name(verdict), (unsigned)report->paths, report->gap_count,
             report->fault_count, fault ? fault->kind : "none", fault ? fault->line : 0,
             fault && fault->confirmed ? ", confirmed" : "");
    return s;
}
