/* The public functions of context.h, and those of input.h and report.h that take a context. */
#include <string.h>

#include <symexe/symexe.h>

#include "api/call.h"
#include "explore/run_report.h"
#include "report/input.h"

enum { LONGEST_SETTINGS = 1 << 20 };

const char *sx_version(void) { return SYMEXE_VERSION; }

sx_context *sx_context_new(void) { return context_new(); }

void sx_context_free(sx_context *cx)
{
    if (cx && !context_refuses_reentry(cx, __func__))
        context_free(cx);
}

void sx_reset(sx_context *cx)
{
    if (cx && !context_refuses_reentry(cx, __func__))
        context_reset(cx);
}

static sx_status may_set_options(sx_context *cx, const char *name, bool has_null)
{
    if (!cx)
        return SX_ERROR_ARGUMENT;
    if (has_null)
        return context_reject(cx, name, SX_ERROR_ARGUMENT, "an argument is null");
    if (cx->subject || cx->shared.in_callback)
        return context_reject(cx, name, SX_ERROR_STATE, "options cannot change during a run");
    return SX_OK;
}

static sx_status options_changed(sx_context *cx, const char *name, sx_status status,
                                 const error_record *error)
{
    if (status != SX_OK)
        return context_reject(cx, name, status, error->message);
    context_apply_options(cx);
    return SX_OK;
}

sx_status sx_set_option(sx_context *cx, const char *name, const char *value)
{
    error_record error;
    sx_status status = may_set_options(cx, __func__, !name || !value);
    if (status != SX_OK)
        return status;
    status = options_set(&cx->shared.options, name, value, &error);
    return options_changed(cx, __func__, status, &error);
}

static sx_status set_many(sx_context *cx, const char *name, const char *source,
                          sx_status (*apply)(options *, const char *, error_record *))
{
    error_record error;
    sx_status status = may_set_options(cx, name, !source);
    if (status != SX_OK)
        return status;
    return options_changed(cx, name, apply(&cx->shared.options, source, &error), &error);
}

sx_status sx_set_options(sx_context *cx, const char *settings)
{
    if (cx && settings && strnlen(settings, LONGEST_SETTINGS + 1) > LONGEST_SETTINGS)
        return context_reject(cx, __func__, SX_ERROR_OPTION, "the settings are longer than 1 MiB");
    return set_many(cx, __func__, settings, options_set_list);
}

sx_status sx_load_options(sx_context *cx, const char *file)
{
    return set_many(cx, __func__, file, options_load);
}

const char *sx_get_option(sx_context *cx, const char *name)
{
    error_record error;
    if (!cx)
        return NULL;
    if (options_get(&cx->shared.options, name ? name : "", cx->option_text, &error) == SX_OK)
        return cx->option_text;
    context_reject(cx, __func__, error.status, error.message);
    return NULL;
}

sx_status sx_error(const sx_context *cx) { return cx ? cx->error.status : SX_ERROR_ARGUMENT; }

const char *sx_error_message(const sx_context *cx)
{
    return cx ? cx->error.message : "the context is null";
}

void sx_clear_error(sx_context *cx)
{
    if (cx)
        context_clear_error(cx);
}

void sx_fail(sx_context *cx, const char *message)
{
    if (cx)
        context_fail(cx, __func__, SX_ERROR_HOST, "%s", message ? message : "the host failed");
}

void sx_interrupt(sx_context *cx)
{
    if (cx)
        atomic_store(&cx->shared.limits.interrupted, true);
}

bool sx_clear_interrupt(sx_context *cx)
{
    if (!cx)
        return false;
    atomic_bool *pending = &cx->shared.limits.interrupted;
    /* A run under way may have acted on it already, and must not then end as if it were whole. */
    return context_is_busy(cx) ? atomic_load(pending) : atomic_exchange(pending, false);
}

sx_input *sx_input_from_bytes(sx_context *cx, const void *bytes, size_t size)
{
    call c = call_on_context(__func__, cx);
    if (!bytes && size)
        call_fail(&c, SX_ERROR_ARGUMENT, "the bytes are null");
    sx_input *input =
        call_input_size(&c, size) ? input_new(&(input_part){"", SX_VOID, bytes, size}, 1) : NULL;
    if (!input)
        call_fail(&c, SX_ERROR_MEMORY, "out of memory");
    return input;
}

sx_input *sx_input_load(sx_context *cx, const char *file)
{
    call c = call_on_context(__func__, cx);
    if (!file)
        call_fail(&c, SX_ERROR_ARGUMENT, "the file's name is null");
    if (c.failed)
        return NULL;
    error_record error;
    sx_input *input = input_read(file, &error);
    if (!input)
        call_fail(&c, error.status, "%s", error.message);
    return input;
}

const sx_report *sx_get_report(sx_context *cx)
{
    static const sx_report no_context = {.verdict = SX_INVALID,
                                         .reason = "sx_get_report: the context is null"};
    if (!cx)
        return &no_context;
    cx->call = __func__;
    return run_report_current(cx);
}
