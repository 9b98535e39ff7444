/* The functions that need the native engine, in a build that has none. */
#include <symexe/symexe.h>

#include "api/call.h"

#define NO_ENGINE                                                                                  \
    "this build has no native engine, which needs x86-64 Linux, Zydis, libdw and libffi"

bool sx_has_native_engine(void) { return false; }

static sx_status reject(sx_context *cx, const char *name)
{
    return cx ? context_reject(cx, name, SX_ERROR_UNSUPPORTED, NO_ENGINE) : SX_ERROR_ARGUMENT;
}

static sx_verdict refuse_run(sx_context *cx, const char *name)
{
    if (cx)
        context_fail(cx, name, SX_ERROR_UNSUPPORTED, NO_ENGINE);
    return SX_INVALID;
}

sx_value sx_call(sx_path *handle, sx_type result, sx_function function, const sx_value *arguments,
                 size_t count)
{
    (void)result, (void)function, (void)arguments, (void)count;
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    call_fail(&c, SX_ERROR_UNSUPPORTED, NO_ENGINE);
    return (sx_value){.value = call_return(&c, TERM_NONE)};
}

sx_status sx_set_model(sx_context *cx, sx_function function, const sx_type *parameters,
                       size_t count, sx_model *stand_in, void *user)
{
    (void)function, (void)parameters, (void)count, (void)stand_in, (void)user;
    return reject(cx, __func__);
}

sx_status sx_replace(sx_context *cx, sx_function function, sx_function replacement)
{
    (void)function, (void)replacement;
    return reject(cx, __func__);
}

sx_verdict sx_prove(sx_context *cx, sx_property *property, void *user)
{
    (void)property, (void)user;
    return refuse_run(cx, __func__);
}

sx_verdict sx_replay_property(sx_context *cx, sx_property *property, void *user,
                              const sx_input *input)
{
    (void)property, (void)user, (void)input;
    return refuse_run(cx, __func__);
}

sx_verdict sx_explore_target(sx_context *cx, sx_target *code, size_t least, size_t most)
{
    (void)code, (void)least, (void)most;
    return refuse_run(cx, __func__);
}

void sx_note_covered(sx_context *cx, const void *code) { (void)cx, (void)code; }

sx_verdict sx_flip_target(sx_context *cx, sx_target *code, const uint8_t *seed, size_t size,
                          size_t most)
{
    (void)code, (void)seed, (void)size, (void)most;
    return refuse_run(cx, __func__);
}

sx_verdict sx_replay_target(sx_context *cx, sx_target *code, const sx_input *input)
{
    (void)code, (void)input;
    return refuse_run(cx, __func__);
}

sx_verdict sx_equivalent(sx_context *cx, const char *signature, sx_function a, sx_function b)
{
    (void)signature, (void)a, (void)b;
    return refuse_run(cx, __func__);
}

sx_verdict sx_inverse(sx_context *cx, const char *signature, sx_function f, sx_function undo)
{
    (void)signature, (void)f, (void)undo;
    return refuse_run(cx, __func__);
}

sx_verdict sx_compare(sx_context *cx, const sx_comparison *comparison)
{
    (void)comparison;
    return refuse_run(cx, __func__);
}

sx_verdict sx_replay_comparison(sx_context *cx, const sx_comparison *comparison,
                                const sx_input *input)
{
    (void)comparison, (void)input;
    return refuse_run(cx, __func__);
}
