/* The public functions of equivalence.h.
 *
 * The body is a chain of models at addresses that hold no code. Each calls one of the user's
 * functions with the next as its return address, so a fork anywhere resumes from a snapshot. */
#include "explore/run.h"
#include "harness/context_engine.h"
#include "harness/equivalence/isolation.h"
#include "harness/equivalence/mismatch.h"
#include "harness/equivalence/real_calls.h"
#include "harness/models.h"
#include "native/layout.h"
#include "path/decide.h"
#include "support/structure.h"
#include TARGET_HEADER

typedef enum { START, AFTER_PRECONDITION, AFTER_FIRST, AFTER_SECOND, STAGE_COUNT } stage;

_Static_assert(RETURN_TO_ENGINE + STAGE_COUNT < FIRST_STUB, "the stages need addresses");

typedef struct {
    subject subject;
    plan plan;
    operands *operands;
    bool *compared; /* whether the running path has reached the last stage */
} comparison_run;

static uint64_t address_of(stage s) { return RETURN_TO_ENGINE + 1 + s; }

static void run_comparison(const subject *self, path *p)
{
    const comparison_run *run = (const comparison_run *)self;
    engine *e = context_engine(context_of(p->shared));
    *run->compared = false;
    if (e)
        engine_run(e, p, address_of(START), NULL, NULL);
    if (*run->compared || !(path_alive(p) || p->ended_early))
        return;
    p->ended_early = false;
    p->alive = true;
    path_give_up(p, "a function ends the process, so there is nothing to compare");
}

static const comparison_run *run_of(machine *m)
{
    const subject *s = context_of(m->path->shared)->subject;
    if (!s || s->run != run_comparison)
        machine_give_up(m, "the code jumps to an address of the engine's own");
    return (const comparison_run *)s;
}

/* Floats have registers of their own. `first_type` is that of the first argument. */
static void call_with(machine *m, sx_function function, sx_type first_type, const value *arguments,
                      stage next)
{
    const prototype *s = &run_of(m)->plan.prototype;
    value words[SX_MAX_ARGUMENTS] = {0}, floats[SX_MAX_ARGUMENTS];
    unsigned word_count = 0, float_count = 0;
    for (size_t i = 0; i < s->count; i++) {
        if (is_float_type(i ? s->formals[i].type : first_type))
            floats[float_count++] = arguments[i];
        else
            words[word_count++] = arguments[i];
    }
    if (float_count > ABI_FLOAT_ARGUMENTS)
        machine_give_up(m, "the second function takes more than %d floats", ABI_FLOAT_ARGUMENTS);
    isolation_call(m, function, words, word_count, address_of(next));
    for (unsigned i = 0; i < float_count; i++)
        abi_pass_float(m, i, floats[i]);
}

static void call_with_inputs(machine *m, sx_function function, stage next)
{
    const comparison_run *run = run_of(m);
    value arguments[SX_MAX_ARGUMENTS];
    operands_for_first(m, run->operands, arguments);
    call_with(m, function, run->plan.prototype.formals[0].type, arguments, next);
}

static void start(machine *m)
{
    const comparison_run *run = run_of(m);
    const prototype *s = &run->plan.prototype;
    operands_make(m, run->operands);
    for (size_t i = 0; i < s->count; i++)
        if (is_buffer(&s->formals[i]))
            path_note_assumption(m->path, "buffers are aligned, not null, and do not overlap");
    if (run->plan.request.precondition)
        call_with_inputs(m, run->plan.request.precondition, AFTER_PRECONDITION);
    else
        call_with_inputs(m, run->plan.request.first, AFTER_FIRST);
}

static void after_precondition(machine *m)
{
    value result = value_extract(m->pool, machine_result(m), 0, 8);
    isolation_undo(m, constant(0));
    machine_assume(m, value_binary(m->pool, OP_ULT, 8, constant(0), result));
    call_with_inputs(m, run_of(m)->plan.request.first, AFTER_FIRST);
}

static void leave_out(machine *m, term condition, const char *reason)
{
    if (condition != TERM_FALSE)
        path_restrict(m->path, term_not(m->pool, condition), reason);
    machine_assume(m, constant(path_alive(m->path)));
}

/* Ends the call that has just returned, and gives its result. `is_changed` becomes the condition
 * that this points into a variable which the call changed. */
static term end_call(machine *m, sx_type type, sx_function function, term *is_changed)
{
    value result = type == SX_VOID       ? constant(0)
                   : is_float_type(type) ? abi_float_result(m)
                                         : machine_result(m);
    bool is_pointer = type == SX_PTR && plan_compares_results(&run_of(m)->plan);
    isolation_blame(m, function);
    if (is_pointer)
        leave_out(m, isolation_in_stack(m, result), "the result points into the stack");
    isolation_blame(m, NULL);
    *is_changed =
        isolation_note_effects(m, value_term(m->pool, is_pointer ? result : constant(0), 64));
    isolation_undo(m, result);
    term word = value_term(m->pool, result, 64);
    return type == SX_VOID ? word : operands_extend(m->pool, type, word);
}

static void after_first(machine *m)
{
    const comparison_run *run = run_of(m);
    const plan *p = &run->plan;
    term is_changed, result = end_call(m, p->prototype.result, p->request.first, &is_changed);
    operands_save(m, run->operands, result, is_changed);
    if (p->length != NO_ARGUMENT)
        check_returned_length(m, run->operands);
    value arguments[SX_MAX_ARGUMENTS];
    operands_for_second(m, run->operands, arguments);
    sx_type first_type =
        p->arrangement == UNDO_RESULT ? p->prototype.result : p->prototype.formals[0].type;
    call_with(m, p->request.second, first_type, arguments, AFTER_SECOND);
}

static void after_second(machine *m)
{
    const comparison_run *run = run_of(m);
    const plan *p = &run->plan;
    const operands *o = run->operands;
    term is_changed, result = end_call(m, plan_second_result(p), p->request.second, &is_changed);
    if (p->prototype.result == SX_PTR && plan_compares_results(p)) {
        term first = operands_number(m, o, FIRST_RESULT);
        isolation_blame(m, p->request.second);
        leave_out(m,
                  term_and(m->pool, isolation_in_new_object(m, first, o->first_new),
                           isolation_in_new_object(m, result, o->first_new)),
                  "both results point into new heap blocks, which are not compared");
        term first_is_changed =
            term_extract(m->pool, operands_number(m, o, FIRST_IS_CHANGED), 0, 1);
        leave_out(m,
                  term_and(m->pool, term_eq(m->pool, first, result),
                           term_or(m->pool, first_is_changed, is_changed)),
                  "both results point into one buffer that was written, and is not compared");
    }
    check_agreement(m, o, result);
    *run->compared = true;
    machine_finish(m);
}

bool add_comparison_models(engine *e)
{
    static function_model *const stages[STAGE_COUNT] = {start, after_precondition, after_first,
                                                        after_second};
    bool added = true;
    for (stage s = START; added && s < STAGE_COUNT; s++)
        added = engine_set_model(e, address_of(s),
                                 &(model_entry){"the comparison", stages[s], NULL}, NULL);
    return added;
}

static confirmation confirm_natively(const subject *self, const path *p, const sx_fault *fault,
                                     char *note, size_t capacity)
{
    if (!child_can_repeat(p, note, capacity))
        return CONFIRMATION_NONE;
    return confirm_by_real_calls(context_of(p->shared), &((const comparison_run *)self)->plan,
                                 fault, note, capacity);
}

static bool is_complete(const sx_comparison *request, error_record *error)
{
    const char *cause = NULL;
    if (!request || !structure_size_is_set(request->size, sizeof *request))
        cause = "the comparison is null, or its size is not set";
    else if (request->relation != SX_EQUIVALENT && request->relation != SX_INVERSE)
        cause = "the relation is neither SX_EQUIVALENT nor SX_INVERSE";
    else if (!request->signature)
        cause = "the signature is null";
    else if (!request->first || !request->second)
        cause = "a function is null";
    else if (structure_sets_newer_field(request, request->size, sizeof *request))
        cause = "the comparison sets a field that this version does not know";
    if (cause)
        error_set(error, SX_ERROR_ARGUMENT, "%s", cause);
    return !cause;
}

/* `input` points at the one input to run, or is NULL for all. */
static sx_verdict compare(sx_context *cx, const char *call, const sx_comparison *request,
                          const sx_input *const *input)
{
    if (!cx)
        return SX_INVALID;
    bool compared = false;
    comparison_run run = {.subject = {.run = run_comparison,
                                      .confirm_natively = confirm_natively,
                                      .always_confirms_natively = true,
                                      .checks_own_leaks = true,
                                      .merges = true},
                          .operands = &(operands){.plan = &run.plan},
                          .compared = &compared};
    error_record error;
    if (!is_complete(request, &error) || !plan_make(request, &run.plan, &error)) {
        context_fail(cx, call, error.status, "%s", error.message);
        return SX_INVALID;
    }
    return input ? run_input(cx, call, &run.subject, *input)
                 : run_all_paths(cx, call, &run.subject);
}

sx_verdict sx_compare(sx_context *cx, const sx_comparison *comparison)
{
    return compare(cx, __func__, comparison, NULL);
}

sx_verdict sx_replay_comparison(sx_context *cx, const sx_comparison *comparison,
                                const sx_input *input)
{
    return compare(cx, __func__, comparison, &input);
}

sx_verdict sx_equivalent(sx_context *cx, const char *signature, sx_function a, sx_function b)
{
    sx_comparison request = {sizeof request, SX_EQUIVALENT, signature, a, b, NULL};
    return compare(cx, __func__, &request, NULL);
}

sx_verdict sx_inverse(sx_context *cx, const char *signature, sx_function f, sx_function undo)
{
    sx_comparison request = {sizeof request, SX_INVERSE, signature, f, undo, NULL};
    return compare(cx, __func__, &request, NULL);
}
