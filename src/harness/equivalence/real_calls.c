#include "harness/equivalence/real_calls.h"

#include <ffi.h>
#include <string.h>

#include "explore/context.h"
#include "report/input.h"

/* What a child changes. Children of one parent place their buffers alike, so pointers compare. */
typedef struct {
    bool returned;
    uint64_t result;
    uint8_t bytes[SX_MAX_ARGUMENTS][LARGEST_BUFFER];
} call_state;

typedef struct {
    const prototype *prototype;
    sx_function function;
    sx_type result, types[SX_MAX_ARGUMENTS];
    uint64_t numbers[SX_MAX_ARGUMENTS]; /* for a buffer, its size */
    /* Aligned, as in the engine; or else such that an overrun crashes. */
    bool aligns_buffers;
    call_state state;
} concrete_call;

typedef struct {
    sx_context *cx;
    const plan *plan;
    const sx_input *input;
    int status; /* of the last child */
    bool has_status;
    concrete_call before, first, second;
} trial;

static ffi_type *passed_as(sx_type type)
{
    return type == SX_F32 ? &ffi_type_float : type == SX_F64 ? &ffi_type_double : &ffi_type_uint64;
}

static void call_in_child(void *user, void *shared)
{
    const concrete_call *call = user;
    call_state *state = shared;
    size_t count = call->prototype->count;
    uint64_t words[SX_MAX_ARGUMENTS];
    ffi_type *types[SX_MAX_ARGUMENTS];
    void *arguments[SX_MAX_ARGUMENTS];
    /* Whole words, extended by their sign, are what any integer parameter expects. */
    for (size_t i = 0; i < count; i++) {
        words[i] = call->types[i] == SX_PTR
                       ? (uintptr_t)child_guarded_copy(state->bytes[i], call->numbers[i],
                                                       call->aligns_buffers)
                       : extend_number(call->types[i], call->numbers[i]);
        types[i] = passed_as(call->types[i]);
        arguments[i] = &words[i];
    }
    ffi_cif interface;
    ffi_arg result = 0;
    if (ffi_prep_cif(&interface, FFI_DEFAULT_ABI, (unsigned)count, passed_as(call->result),
                     types) != FFI_OK)
        return;
    ffi_call(&interface, call->function, &result, arguments);
    for (size_t i = 0; i < count; i++)
        if (call->types[i] == SX_PTR)
            memcpy(state->bytes[i], (const void *)words[i], call->numbers[i]);
    state->result = call->result == SX_VOID ? 0 : extend_number(call->result, result);
    state->returned = true;
}

/* Returns whether the function returned. */
static bool perform(trial *t, concrete_call *call)
{
    call->state.returned = false;
    child_task task = {call_in_child, call, &call->state, sizeof call->state};
    t->has_status = child_run(t->cx, &task, t->input, &t->status);
    return t->has_status && call->state.returned;
}

static void fill_buffer(concrete_call *call, size_t index, input_part part)
{
    call->numbers[index] = part.size;
    memcpy(call->state.bytes[index], part.bytes, part.size);
}

/* Takes the parts in the order in which operands_make() made them, and returns their number. */
static size_t read_input(trial *t)
{
    const prototype *s = &t->plan->prototype;
    concrete_call *call = &t->before;
    size_t parts = 0;
    for (size_t i = 0; i < s->count; i++) {
        call->types[i] = s->formals[i].type;
        if (!is_buffer(&s->formals[i]))
            call->numbers[i] =
                extend_number(call->types[i], input_part_value(input_part_at(t->input, parts++)));
    }
    for (size_t i = 0; i < s->count; i++) {
        if (is_buffer(&s->formals[i]))
            fill_buffer(call, i, input_part_at(t->input, parts++));
        if (s->formals[i].role == ROLE_STRING)
            call->numbers[i] =
                strnlen((const char *)call->state.bytes[i], call->numbers[i] - 1) + 1;
    }
    return parts;
}

static void ready_second(trial *t, size_t next_part)
{
    const plan *p = t->plan;
    concrete_call *call = &t->second;
    *call = p->arrangement == UNDO_IN_PLACE ? t->first : t->before;
    call->function = p->request.second;
    call->result = plan_second_result(p);
    if (p->arrangement == UNDO_RESULT) {
        call->types[0] = p->prototype.result;
        call->numbers[0] = t->first.state.result;
    } else if (p->arrangement == UNDO_OUTPUT) {
        input_part written = {.bytes = t->first.state.bytes[p->sink],
                              .size = t->first.numbers[p->sink]};
        if (p->length != NO_ARGUMENT)
            written.size = call->numbers[p->length] = t->first.state.result;
        fill_buffer(call, p->source, written);
        fill_buffer(call, p->sink, input_part_at(t->input, next_part));
    }
}

static bool buffers_differ(tolerance t, const uint8_t *a, const uint8_t *b, uint64_t size)
{
    for (uint64_t at = 0, bytes = 0; at < size; at += bytes) {
        uint64_t first = 0, second = 0;
        bytes = element_bytes(t, at, size);
        memcpy(&first, a + at, bytes);
        memcpy(&second, b + at, bytes);
        if (!numbers_agree(bytes > 1 ? t : (tolerance){0}, first, second))
            return true;
    }
    return false;
}

static bool outcomes_differ(const trial *t)
{
    const plan *p = t->plan;
    const concrete_call *expected = p->arrangement == SIDE_BY_SIDE ? &t->first : &t->before;
    bool differ = plan_compares_results(p) &&
                  !numbers_agree(plan_tolerance(p), t->second.state.result,
                                 p->arrangement == SIDE_BY_SIDE  ? expected->state.result
                                 : p->arrangement == UNDO_RESULT ? expected->numbers[0]
                                                                 : expected->numbers[p->length]);
    for (size_t i = 0; i < p->prototype.count; i++) {
        size_t from = p->arrangement == UNDO_OUTPUT ? p->source : i;
        if (is_written(&p->prototype.formals[i]))
            differ |= t->second.numbers[i] < expected->numbers[from] ||
                      buffers_differ(p->prototype.formals[i].tolerance, t->second.state.bytes[i],
                                     expected->state.bytes[from], expected->numbers[from]);
    }
    return differ;
}

typedef enum { NO_RETURN, AGREED, DIFFERED } trial_result;

static trial_result run_trial(trial *t)
{
    const plan *p = t->plan;
    size_t next_part = read_input(t);
    if (p->request.precondition) {
        t->first = t->before;
        t->first.function = p->request.precondition;
        t->first.result = SX_U8;
        if (!perform(t, &t->first))
            return NO_RETURN;
        if (!t->first.state.result)
            return AGREED;
    }
    t->first = t->before;
    if (!perform(t, &t->first))
        return NO_RETURN;
    if (p->length != NO_ARGUMENT && t->first.state.result > t->first.numbers[p->sink])
        return DIFFERED;
    ready_second(t, next_part);
    if (!perform(t, &t->second))
        return NO_RETURN;
    return outcomes_differ(t) ? DIFFERED : AGREED;
}

confirmation confirm_by_real_calls(sx_context *cx, const plan *p, const sx_fault *fault, char *note,
                                   size_t capacity)
{
    bool is_mismatch = strcmp(fault->kind, fault_kind_name(FAULT_MISMATCH)) == 0;
    trial *t = heap_zeroed(&cx->shared.heap, 1, sizeof *t);
    if (!t)
        return CONFIRMATION_NONE;
    t->cx = cx;
    t->plan = p;
    t->input = fault->input;
    t->before.prototype = &p->prototype;
    t->before.function = p->request.first;
    t->before.result = p->prototype.result;
    t->before.aligns_buffers = is_mismatch;

    trial_result result = run_trial(t);
    confirmation found = child_judge(t->has_status ? &t->status : NULL, fault, note, capacity);
    heap_free(&cx->shared.heap, t);
    if (!is_mismatch)
        return found;
    if (result == NO_RETURN)
        return CONFIRMATION_NONE;
    snprintf(note, capacity, "real calls %s",
             result == DIFFERED ? "show the mismatch too" : "do not show this mismatch");
    return result == DIFFERED ? CONFIRMATION_PASSED : CONFIRMATION_FAILED;
}
