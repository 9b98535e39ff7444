/* The public functions of property.h and fuzz.h that make a compiled function the whole body. */
#include <symexe/fuzz.h>
#include <symexe/property.h>

#include "explore/run.h"
#include "harness/child.h"
#include "harness/context_engine.h"
#include "harness/flip/flip.h"
#include "harness/models.h"
#include "native/loops/loops.h"
#include "native/machine/traced.h"
#include "native/target.h"
#include "path/inputs.h"
#include "report/input.h"
#include "support/digest.h"
#include "support/size_limits.h"

typedef struct {
    subject subject;
    entry_point function;
} compiled_body;

static size_t make_arguments(machine *m, value arguments[MOST_ARGUMENTS], void *user)
{
    const entry_point *function = user;
    if (!function->is_target) {
        arguments[0] = constant((uintptr_t)function->user);
        return 1;
    }
    machine_expect_result(m, 32);
    path *p = m->path;
    tagged data = path_input_object(p, TARGET_INPUT, function->least, function->most);
    machine_assume(m, constant(path_alive(p)));
    const memory *objects = &p->now.memory;
    arguments[0] = value_of_tagged(m->pool, data);
    arguments[1] = value_of(m->pool, memory_object(objects, memory_object_count(objects))->size);
    if (is_traced(m))
        traced_note_size(m, arguments[0], arguments[1]);
    return 2;
}

static void run_compiled(const subject *self, path *p)
{
    entry_point function = ((const compiled_body *)self)->function;
    engine *e = context_engine(context_of(p->shared));
    if (!e)
        return;
    if (function.is_target)
        path_fix_world_for_data(p);
    engine_observe(e, observe_model,
                   function.is_target ? observe_end_of_target : observe_end_of_property);
    engine_run(e, p, (uintptr_t)function.code, make_arguments, &function);
}

static void run_guided(const subject *self, path *p)
{
    if (p->drive == DRIVE_SEEDED)
        flip_run(self, p, (uintptr_t)((const compiled_body *)self)->function.code, run_compiled);
    else
        run_compiled(self, p);
}

static confirmation confirm_natively(const subject *self, const path *p, const sx_fault *fault,
                                     char *note, size_t capacity)
{
    sx_context *cx = context_of(p->shared);
    if (!child_can_repeat(p, note, capacity))
        return CONFIRMATION_NONE;
    return child_confirm(cx, &((const compiled_body *)self)->function, fault, note, capacity);
}

typedef enum { ALL_PATHS, ONE_INPUT, ONE_SEED } coverage;

static uint64_t variant_of(entry_point function)
{
    uint64_t digest = digest_add_text(EMPTY_DIGEST, function.is_target ? "target" : "property");
    return digest_add_number(digest_add_number(digest, function.least), function.most);
}

static sx_verdict run(sx_context *cx, const char *call, entry_point function, coverage wanted,
                      const sx_input *input)
{
    if (!cx)
        return SX_INVALID;
    if (!function.code)
        context_fail(cx, call, SX_ERROR_ARGUMENT, "the function is null");
    if (function.least > function.most)
        context_fail(cx, call, SX_ERROR_ARGUMENT, "the least size, %zu, is above the most, %zu",
                     function.least, function.most);
    if (wanted == ALL_PATHS && function.most > LARGEST_INPUT)
        context_fail(cx, call, SX_ERROR_ARGUMENT, "the size is above the limit of 1 GiB");
    compiled_body body = {.function = function};
    body.subject = (subject){.run = wanted == ONE_SEED ? run_guided : run_compiled,
                             .confirm_natively = confirm_natively,
                             .code = (uintptr_t)function.code,
                             .variant = variant_of(function),
                             .modes = host_float_mode(),
                             .raw_inputs = function.is_target,
                             .checks_own_leaks = true,
                             .merges = true,
                             .abstract = loops_new};
    if (wanted == ONE_SEED)
        return run_seed(cx, call, &body.subject, input);
    if (wanted == ONE_INPUT)
        return run_input(cx, call, &body.subject, input);
    sx_verdict verdict = run_all_paths(cx, call, &body.subject);
    const engine *e =
        verdict == SX_PROVED && cx->shared.obligations.count ? context_engine(cx) : NULL;
    if (e)
        remember_proved_contracts(cx, e);
    return verdict;
}

static entry_point property_call(sx_property *property, void *user)
{
    return (entry_point){.code = (sx_function)property, .user = user};
}

static entry_point target_call(sx_target *code, size_t least, size_t most)
{
    return (entry_point){
        .code = (sx_function)code, .is_target = true, .least = least, .most = most};
}

sx_verdict sx_prove(sx_context *cx, sx_property *property, void *user)
{
    return run(cx, __func__, property_call(property, user), ALL_PATHS, NULL);
}

sx_verdict sx_replay_property(sx_context *cx, sx_property *property, void *user,
                              const sx_input *input)
{
    return run(cx, __func__, property_call(property, user), ONE_INPUT, input);
}

sx_verdict sx_explore_target(sx_context *cx, sx_target *code, size_t least, size_t most)
{
    return run(cx, __func__, target_call(code, least, most), ALL_PATHS, NULL);
}

sx_verdict sx_replay_target(sx_context *cx, sx_target *code, const sx_input *input)
{
    return run(cx, __func__, target_call(code, 0, SIZE_MAX), ONE_INPUT, input);
}

/* On failure it records the error and returns NULL. */
static sx_input *flip_seed(sx_context *cx, const char *call, const uint8_t *bytes, size_t size)
{
    if (!bytes && size) {
        context_fail(cx, call, SX_ERROR_ARGUMENT, "the seed is null");
        return NULL;
    }
    sx_input *input = input_new(&(input_part){TARGET_INPUT, SX_VOID, bytes, size}, 1);
    if (input)
        input_set_loose(input);
    cx->shared.heap.exhausted |= !input;
    context_out_of_memory(cx, call);
    return input;
}

void sx_note_covered(sx_context *cx, const void *code)
{
    if (!cx)
        return;
    flip_note_covered(cx, (uintptr_t)code);
    context_out_of_memory(cx, __func__);
}

sx_verdict sx_flip_target(sx_context *cx, sx_target *code, const uint8_t *seed, size_t size,
                          size_t most)
{
    /* A run that is under way may own `flip_seed`. */
    if (!cx || run_refuses_busy_context(cx, __func__))
        return SX_INVALID;
    most = most < LARGEST_INPUT ? most : LARGEST_INPUT;
    cx->flip_seed = flip_seed(cx, __func__, seed, size < most ? size : most);
    sx_verdict verdict = run(cx, __func__, target_call(code, 0, most), ONE_SEED, cx->flip_seed);
    sx_input_free(cx->flip_seed);
    cx->flip_seed = NULL;
    return verdict;
}
