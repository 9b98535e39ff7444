/* Those of KLEE's functions that ask the engine. The rest are plain C, in libsymexe-harnesses. */
#include "harness/models.h"
#include "native/executor/snapshot.h"
#include "native/libc/call.h"
#include "path/inputs.h"
#include "path/seed.h"

/* A replay runs on constants, and must go the way that the search went. So the answer is kept as an
 * input. A guess cannot know it, and ends here. */
static void is_symbolic(machine *m)
{
    bool follows_input = m->path->drive == DRIVE_CONCRETE;
    machine_assume(m, constant(!follows_input || !seed_is_guess(m->path->seed)));
    uint64_t truth = !is_constant(abi_argument(m, 0));
    term kept = path_symbol_between(prepare_question(executor_of(m)), "klee_is_symbolic", SX_U8,
                                    follows_input ? 0 : truth, follows_input ? 1 : truth);
    stop_if_dead(executor_of(m));
    machine_set_result(m, follows_input ? widened(m, value_of(m->pool, kept)) : constant(truth));
}

static void get_value(machine *m)
{
    value x = abi_argument(m, 0);
    if (!is_constant(x))
        x = constant(machine_pin(m, x, "klee_get_value chose one value of several"));
    machine_set_result(m, x);
}

static void check_memory_access(machine *m)
{
    machine_check_access(m, machine_argument(m, 0), abi_argument(m, 1), USE_READ);
}

static void refuse(machine *m) { machine_give_up(m, "%s is not supported", machine_model_name(m)); }

const model_entry klee_models[] = {
    MODEL("klee_is_symbolic", is_symbolic),
    MODEL("klee_get_value_i64", get_value),
    MODEL("klee_get_obj_size", tell_object_size),
    MODEL("klee_check_memory_access", check_memory_access),
    MODEL("klee_define_fixed_object", refuse),
    MODEL("klee_alias_function", refuse),
    END_OF_MODELS,
};
