/* Thread-local variables of shared objects. The loader's own code would allocate a module's block
 * on first use, which would then look like a leak, or like an allocation that may fail. */
#include "native/executor/executor.h"
#include "native/libc/call.h"
#include "native/libc/tables.h"

static uint64_t index_field(machine *m, unsigned number)
{
    value field = plus(m, machine_argument(m, 0), number * sizeof(uint64_t));
    return machine_pin(m, machine_load(m, field, sizeof(uint64_t)),
                       "the index of a thread-local variable was pinned");
}

static void model_tls_get_addr(machine *m)
{
    uint64_t module_id = index_field(m, 0), offset = index_field(m, 1);
    uint64_t address = image_thread_local(executor_of(m)->engine->image, module_id, offset);
    if (!address)
        machine_give_up(m, "a thread-local variable belongs to no loaded module");
    machine_set_result(m, constant(address));
}

const model_entry thread_local_models[] = {
    MODEL("__tls_get_addr", model_tls_get_addr),
    END_OF_MODELS,
};
