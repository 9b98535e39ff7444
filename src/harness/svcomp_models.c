/* In SV-COMP's programs a call of reach_error() is the fault, whatever its body does, and
 * assume_abort_if_not() leaves inputs out by calling abort(). */
#include <string.h>

#include "harness/models.h"

#define ASSUMING_FUNCTION "assume_abort_if_not"

static void reach_error(machine *m)
{
    machine_fault(m, FAULT_ASSERTION, "reach_error() was called");
}

static void assume_nonzero(machine *m)
{
    value condition = value_extract(m->pool, machine_argument(m, 0), 0, 32);
    machine_assume(m, value_binary(m->pool, OP_ULT, 32, constant(0), condition));
}

/* The compiler may have inlined the assuming function. */
static void abort_or_assume(machine *m)
{
    sx_frame caller;
    if (path_frames(m->path, &caller, 1) && caller.function &&
        strcmp(caller.function, ASSUMING_FUNCTION) == 0)
        machine_assume(m, constant(false));
    machine_fault(m, FAULT_ABORT, "abort() was called");
}

const model_entry svcomp_models[] = {
    {"reach_error", reach_error, NULL},
    {"__VERIFIER_error", reach_error, NULL},
    {ASSUMING_FUNCTION, assume_nonzero, NULL},
    {"abort", abort_or_assume, NULL},
    {NULL, NULL, NULL},
};
