/* setjmp and longjmp, whose buffer is the target's business. */
#include "native/libc/call.h"
#include "native/libc/tables.h"

static void model_setjmp(machine *m)
{
    abi_fill_jump_buffer(m, machine_argument(m, 0));
    return_zero(m);
}

static void model_longjmp(machine *m)
{
    value buffer = machine_argument(m, 0), result = widened(m, int_argument(m, 1));
    abi_long_jump(m, buffer, choose(m, is_zero(m, result), constant(1), result));
}

const model_entry jump_models[] = {
    MODEL("setjmp", model_setjmp),         MODEL("_setjmp", model_setjmp),
    MODEL("__sigsetjmp", model_setjmp),    MODEL("longjmp", model_longjmp),
    MODEL("_longjmp", model_longjmp),      MODEL("siglongjmp", model_longjmp),
    MODEL("__longjmp_chk", model_longjmp), END_OF_MODELS,
};
