#define SYMEXE_NO_NDEBUG_WARNING /* the macros have the names that are defined here */
#include "harness/real_run.h"

#include <errno.h>
#include <string.h>

#include <symexe/test.h>

#include "explore/run.h"

/* The context owns it, so that the host can recover from its own longjmp. */
typedef struct real_run {
    extension extension;
    heap *heap;
    seed *seed; /* NULL between calls */
    error_record misfit;
    jmp_buf left_out;
    bool returned;
    loan *loans;
    struct real_run *outer;
} real_run;

static _Thread_local real_run *current;

static void end_call(extension *self)
{
    real_run *run = (real_run *)self;
    if (current == run)
        current = run->outer;
    for (loan *last; (last = run->loans); heap_free(run->heap, last)) {
        run->loans = last->earlier;
        if (last->give_back)
            last->give_back(last);
    }
    seed_free(run->heap, run->seed);
    run->seed = NULL;
}

static void free_run(extension *self)
{
    end_call(self);
    heap_free(((real_run *)self)->heap, self);
}

static real_run *run_of(sx_context *cx)
{
    extension **slot = &cx->extensions[EXTENSION_REAL_RUN];
    real_run fresh = {.extension = {end_call, free_run}, .heap = &cx->shared.heap};
    if (!*slot)
        *slot = heap_copy(fresh.heap, &fresh, sizeof fresh);
    return (real_run *)*slot;
}

static void call_property(real_run *run, sx_property *property, void *user)
{
    run->returned = false;
    errno = 0; /* as on a path */
    if (!setjmp(run->left_out)) {
        property(user);
        run->returned = true;
    }
}

bool real_run_returned(const sx_context *cx)
{
    return ((const real_run *)cx->extensions[EXTENSION_REAL_RUN])->returned;
}

sx_status sx_run_native(sx_context *cx, sx_property *property, void *user, const sx_input *input)
{
    if (!cx)
        return SX_ERROR_ARGUMENT;
    if (!property || !input)
        return context_reject(cx, __func__, SX_ERROR_ARGUMENT,
                              property ? "the input is null" : "the property is null");
    real_run *run = run_of(cx);
    if (run && run->seed)
        return context_reject(cx, __func__, SX_ERROR_STATE,
                              "a call is under way; after leaving one by longjmp, call sx_reset()");
    if (!run || !(run->seed = seed_new(run->heap, input)))
        return context_fail(cx, __func__, SX_ERROR_MEMORY, "out of memory");

    run->misfit.status = SX_OK;
    run->outer = current;
    current = run;
    bool is_loose = input_is_loose(input);
    sx_status earlier = cx->error.status;
    host_calls outer_calls = HOST_CALLS_ENTER(&cx->host_calls);
    /* If a body makes this call, the death of its path must not jump over the end of it. */
    jmp_buf *unwind_to = cx->unwind_to;
    cx->unwind_to = NULL;
    call_property(run, property, user);
    cx->unwind_to = cx->subject ? unwind_to : NULL;
    cx->host_calls = outer_calls;
    end_call(&run->extension);
    if (context_out_of_memory(cx, __func__))
        return SX_ERROR_MEMORY;
    if (earlier == SX_OK && cx->error.status != SX_OK)
        return cx->error.status;
    if (run->misfit.status == SX_OK || is_loose)
        return SX_OK;
    return context_reject(cx, __func__, run->misfit.status, run->misfit.message);
}

dealt_bytes real_run_deal(const char *name, uint64_t least, uint64_t most)
{
    real_run *run = current;
    if (!run) {
        run_note_stray_input();
        return (dealt_bytes){NULL, 0};
    }
    error_record misfit;
    name = name && name[0] ? name : UNNAMED_INPUT;
    if (!seed_deal(run->heap, run->seed, name, least, most, &misfit) && !run->misfit.status)
        run->misfit = misfit;
    return run->heap->exhausted ? (dealt_bytes){NULL, 0} : vector_last(&run->seed->dealt);
}

loan *real_run_borrow(size_t size)
{
    loan *made = current ? heap_zeroed(current->heap, 1, sizeof *made + size) : NULL;
    if (made) {
        made->earlier = current->loans;
        current->loans = made;
    }
    return made;
}

static uint64_t any_between(const char *name, sx_type type, uint64_t least, uint64_t most)
{
    const number_type *layout = number_type_of(type);
    return dealt_number(real_run_deal(name, layout->bytes, layout->bytes), layout, least, most);
}

static uint64_t any(const char *name, sx_type type)
{
    return any_between(name, type, 0, UINT64_MAX);
}

DISTINCT bool sx_any_bool(const char *name) { return any_between(name, SX_U8, 0, 1); }
DISTINCT uint8_t sx_any_u8(const char *name) { return (uint8_t)any(name, SX_U8); }
DISTINCT uint16_t sx_any_u16(const char *name) { return (uint16_t)any(name, SX_U16); }
DISTINCT uint32_t sx_any_u32(const char *name) { return (uint32_t)any(name, SX_U32); }
DISTINCT uint64_t sx_any_u64(const char *name) { return any(name, SX_U64); }
DISTINCT int8_t sx_any_i8(const char *name) { return (int8_t)any(name, SX_I8); }
DISTINCT int16_t sx_any_i16(const char *name) { return (int16_t)any(name, SX_I16); }
DISTINCT int32_t sx_any_i32(const char *name) { return (int32_t)any(name, SX_I32); }
DISTINCT int64_t sx_any_i64(const char *name) { return (int64_t)any(name, SX_I64); }

DISTINCT float sx_any_f32(const char *name)
{
    uint32_t bits = (uint32_t)any(name, SX_F32);
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

DISTINCT double sx_any_f64(const char *name)
{
    uint64_t bits = any(name, SX_F64);
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

DISTINCT size_t sx_any_size(const char *name, size_t least, size_t most)
{
    sx_given(least <= most);
    return least <= most ? (size_t)any_between(name, SX_U64, least, most) : least;
}

DISTINCT void sx_any_bytes(const char *name, void *bytes, size_t size)
{
    dealt_bytes dealt = real_run_deal(name, size, size);
    if (size)
        memset(bytes, 0, size);
    if (dealt.size)
        memcpy(bytes, dealt.bytes, dealt.size);
}

DISTINCT void sx_given(bool condition)
{
    if (!current)
        run_note_stray_input();
    else if (!condition)
        longjmp(current->left_out, 1);
}

DISTINCT bool sx_check_expectation(bool holds, const char *text, const char *file, unsigned line)
{
    (void)text, (void)file, (void)line;
    return holds;
}

DISTINCT void sx_watch_failures(const volatile void *counter, size_t size)
{
    (void)counter, (void)size;
    sx_given(true);
}

DISTINCT const char *sx_note_ndebug(const char *name) { return name; }

/* The copy keeps the call from being optimised away, or merged with another that does nothing. */
DISTINCT void sx_end_test_stage(sx_test_stage stage)
{
    volatile sx_test_stage ended = stage;
    (void)ended;
}
